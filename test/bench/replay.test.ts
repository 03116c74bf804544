import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changeOf } from '../../extension/bench/changes';
import { BenchEditor } from '../../extension/bench/editor';
import { withFolderBefore } from '../../extension/bench/git';
import { commitsOf } from '../../extension/bench/passages';
import { startPassage, typePassage } from '../../extension/bench/typist';
import { foredraft } from '../support/command-line';
import { folderWith, writeFiles } from '../support/files';
import { REAL_HOME, SMOLLM2 } from '../support/models';

/** Types the change with an engine that suggests `suggestions[text before the cursor]`, and gives the tally and what it saw. */
async function typed(before, after, suggestions = {}, edit = undefined) {
  const asked = [];
  const editor = new BenchEditor({
    ...{ open() {}, edit() {}, async idle() {} },
    predictEdit: async () => edit,
    async complete({ place: { position } }) {
      asked.push(editor.lines[position.line].slice(0, position.character));
      const insertText = suggestions[asked.at(-1)];
      return insertText ? { outcome: 'suggested', insertText, replace: { before: 0, after: 0 } } : { outcome: 'empty' };
    },
  });
  const change = changeOf('a.py', before.split('\n'), after.split('\n'));
  const passage = { ...change, first: 0, lineCounts: change.hunks.map(({ newLines }) => newLines.length) };
  startPassage(editor, 'a.py', passage);
  const tally = await typePassage(editor, passage);
  expect(editor.lines.join('\n')).toBe(after);
  return { ...tally, asked };
}

test('without suggestions nothing is saved, and the typist looks after a first letter, a word and a sign', async () => {
  expect(await typed('if a:', 'if a:\n    load(x)\n    y')).toMatchObject({
    ...{ lines: 2, plainKeys: 10, keys: 10, shown: 0 },
    asked: ['', 'l', 'load', 'load(', 'load(x', 'load(x)', '', 'y'].map((text) => `    ${text}`),
  });
});

test('Tab is a key, and is pressed only where all that is shown is right', async () => {
  const suggestions = { '': 'load(y)', l: 'oad(y)', 'load(': 'x)\nend', 'load(x)': 'never asked' };
  expect(await typed('start', 'start\nload(x)\nend', suggestions)).toMatchObject({
    ...{ plainKeys: 12, keys: 7 },
    ...{ shown: 2, right: 1, rightCharacters: 6, wrongCharacters: 7 },
  });
});

test('a suggestion that runs past the change is wrong, and so is one after its end', async () => {
  expect(await typed('start', 'start\nab', { '': 'ab\nmore', ab: '()' })).toMatchObject({ shown: 2, right: 0 });
});

test('of a like line only the difference is typed, and a right next edit takes one key', async () => {
  const [before, after] = ['old', 'fresh'].map((name) => `load(path, ${name})\n\nsave(path, ${name})`);
  const edit = { path: 'a.py', line: 2, oldLines: ['save(path, old)'], newLines: ['save(path, fresh)'] };
  expect(await typed(before, after, {}, edit)).toMatchObject({ plainKeys: 12, keys: 7, editsShown: 1, editsRight: 1 });
});

const lines = (count) => Array.from({ length: count }, (_, i) => `value_${i} = compute(${i})\n`).join('');
function repository() {
  const folder = folderWith();
  const git = (...args) => execFileSync('git', ['-C', folder, '-c', 'user.name=a', '-c', 'user.email=a@b', ...args]);
  git('init', '-q');
  for (const files of [{ 'src/ä.py': lines(8) }, { 'src/ä.py': lines(12), 'src/later.py': 'unseen = 1\n' }]) {
    writeFiles(folder, files);
    git('add', '.');
    git('commit', '-qm', 'change');
  }
  return { folder, status: () => git('status', '--porcelain').toString() };
}

test.each(['', 'src'])(
  'a commit is typed in a copy of %j as it was before, and the repository stays as it is',
  async (part) => {
    const { folder, status } = repository();
    const [{ id, passages }] = commitsOf(join(folder, part), 10);
    await withFolderBefore(join(folder, part), id, async (copy) => {
      expect(readdirSync(join(copy, part ? '' : 'src'))).toEqual(['ä.py']);
      expect(readFileSync(join(copy, passages[0].path), 'utf8')).toBe(lines(8));
    });
    expect(status()).toBe('');
  },
);

test('the replay measures a real model beside another release, and draws a chart', async () => {
  const chart = join(folderWith(), 'chart.svg');
  const flags = ['--replay', '--json', '--model', SMOLLM2, '--beside', 'dist/cli.js', '--chart', chart];
  const { stdout } = await foredraft(['bench', repository().folder, ...flags], { env: { FOREDRAFT_HOME: REAL_HOME } });
  const { rows, ratios } = JSON.parse(stdout);
  expect(rows.map(({ release, lines, saved }) => [release, lines, saved.value > 0.5])).toEqual([
    ['this release', 4, true],
    ['other release', 4, true],
  ]);
  expect(ratios.saved.value).toBeGreaterThan(0.5);
  expect(readFileSync(chart, 'utf8')).toContain('Keystrokes saved');
});

test('a folder without a history is refused', async () => {
  const { status, stderr } = await foredraft(['bench', folderWith({ 'a.py': '' }), '--replay', '--model', SMOLLM2], {
    env: { FOREDRAFT_HOME: REAL_HOME },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining('Cannot read changes')]);
});
