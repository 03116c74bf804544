import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { foredraft } from '../support/command-line';
import { folderWith, writeFiles } from '../support/files';
import { REAL_HOME, SMOLLM2 } from '../support/models';

const real = (args, input?) => foredraft([...args, '--model', SMOLLM2], { env: { FOREDRAFT_HOME: REAL_HOME }, input });
const OLD = '# 😀\ndef add_up(rows):\n    count = 0\n    for row in rows:\n        count += row\n    return count\n';
const NOW = OLD.replace('count', 'total');
const made = (text, { start, end, text: own }) => text.slice(0, start) + own + text.slice(end);

test('edit answers each line, with offsets in the text as it was sent', async () => {
  const saved = [(text) => text, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`];
  const requests = [...saved, saved[0]].map((save) => ({ path: 'a.py', versions: [OLD, NOW].map(save) }));
  const imported = { path: 'a.py', versions: ['import os\r\n', 'import os\r\nprint(json.dumps(1))\r\n'] };
  const mixed = { path: 'a.py', versions: imported.versions.map((text) => `# a\n${text}`) };
  const called = {
    path: 'a.py',
    versions: ['', ', mode'].map((more) => `def load(path${more}):\n    pass\n\nload("a")\n`),
  };
  const bad = [{ versions: [] }, { versions: ['a'], cursor: 2 }];
  const { lines, status } = await real(
    ['edit', '--stdin'],
    [...requests, imported, mixed, { versions: [OLD] }, ...bad, called],
  );
  for (const [index, save] of saved.entries()) {
    const start = save(NOW).indexOf('count');
    expect(lines[index]).toEqual({
      outcome: 'suggested',
      edit: { start, end: start + 5, text: 'total' },
      confidence: lines[2].confidence,
      stats: expect.objectContaining({ passes: expect.any(Number) }),
    });
  }
  expect([lines[0].stats.passes, lines.at(-1).stats.passes > 0]).toEqual([0, true]);
  expect(made(called.versions[1], lines.pop().edit)).toContain('load("a", mode)');
  expect(made(imported.versions[1], lines[3].edit)).toBe('import os\r\nimport json\r\nprint(json.dumps(1))\r\n');
  expect(lines[4].edit.text).toBe('\r\nimport json');
  expect(lines.slice(5)).toEqual([
    { outcome: 'none', reason: expect.stringContaining('no change') },
    { outcome: 'error', message: expect.stringContaining('versions') },
    { outcome: 'error', message: expect.stringContaining('"cursor" is 2') },
  ]);
  expect(status).toBe(0);
});

test("the benchmark of edits replays a git history and both kinds of public case, and names a folder's fault", async () => {
  const ALL = OLD.replaceAll('count', 'total');
  const history = folderWith();
  const git = (...args) =>
    execFileSync('git', ['-C', history, '-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args]);
  git('init', '-q');
  for (const text of [OLD, ALL]) {
    writeFiles(history, { 'a.py': text });
    git('add', '.');
    git('commit', '-qm', 'Change');
  }
  const cases = folderWith({
    [`x-${'0'.repeat(40)}.json`]: JSON.stringify({ commit_snapshots: { 'a.py': [{ before: [OLD], after: [ALL] }] } }),
    'a.txtar': 'About.\nid: suppress-a\nfile: a.py\nrow: 3\n-- buffer.txt --\n' + OLD,
  });
  const { rows } = JSON.parse((await real(['bench', '--edits', '--json', history, cases])).stdout);
  expect(rows.filter(({ tasks, mode }) => /^(changes|suppress)$/.test(tasks) && mode === 'next edit')).toMatchObject([
    { tasks: 'changes', count: 6, shown: 4, right: 4 },
    { tasks: 'suppress', count: 1, shown: 0 },
  ]);
  expect(await real(['bench', '--edits', folderWith()])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a git repository'),
  });
});
