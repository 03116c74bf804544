import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { casesIn, CODE_FILES, humanEvalCases } from '../../extension/bench/cases';
import { hunksMadeBy, isAuthors } from '../../extension/bench/authors-edits';
import { rowOf } from '../../extension/bench/quality';
import { loopStart, matchedShare } from '../../extension/bench/speed';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, REAL_HOME, SMOLLM2 } from '../support/models';

const lines = (count) => Array.from({ length: count }, (_, i) => `v${i} = f(${i})\n`).join('');
const task = { task_id: 'T/0', prompt: 'def add(a, b):\n', canonical_solution: '    return a + b\n', suffix: '' };
const repository = () => folderWith({ 'a.py': lines(60), 'b.py': lines(40), 'tasks.jsonl': JSON.stringify(task) });

test('the text to be predicted is not in the case, and cases are the same each time', () => {
  const folder = repository();
  const workspace = new Workspace();
  workspace.setFolders([folder], []);
  const pick = () => casesIn(workspace, folder, { count: 5, extensions: CODE_FILES, hiddenLines: 3 });
  expect(pick()).toEqual(pick());
  expect(pick()).toHaveLength(5);
  for (const { cursor, truth } of pick()) {
    expect(truth).toBe(`v${cursor.line} = f(${cursor.line})`);
    expect(JSON.stringify(cursor)).not.toMatch(new RegExp(`v(${cursor.line}|${cursor.line + 2}) `));
  }
  expect(humanEvalCases(join(folder, 'tasks.jsonl'), 9)).toMatchObject([
    { cursor: { lineBefore: '    ' }, truth: 'return a + b' },
  ]);
});

test('output is cut where it starts to loop', () => {
  expect([loopStart('a\nb\nc\nb\nc\nb'), loopStart('a\n}\n}\nb'), loopStart('a\nb\nc')]).toEqual([
    5,
    undefined,
    undefined,
  ]);
});

test('a token continues a match if it has followed the same two before', () => {
  expect([matchedShare([1, 2, 3, 4, 1, 2, 3, 4], 2), matchedShare([1, 2, 3, 4, 1, 2, 3, 9], 4)]).toEqual([1, 0.25]);
});

test('the serving benchmark sets batches against turns, and float32 answers never differ', async () => {
  const folder = folderWith({ 'a.py': lines(400), 'b.py': lines(300) });
  const { rows } = JSON.parse(
    (await foredraft(['bench', folder, '--serving', '--json', '--model', checkpoint(), '--weights', 'float32'])).stdout,
  );
  expect(rows.filter(({ clients }) => clients === 8).map(({ mode }) => mode)).toEqual([
    'plain',
    'speculation',
    'in turns',
  ]);
  expect(rows.map(({ requests, differing }) => [requests >= 16, differing])).toEqual(new Array(11).fill([true, 0]));
});

test('the speed benchmark takes chosen workloads and modes, and names one that it lacks', async () => {
  const bench = (modes) =>
    foredraft([
      'bench',
      repository(),
      '--json',
      '--cursors',
      '1',
      '--model',
      checkpoint(),
      '--workloads',
      'lines',
      '--modes',
      modes,
    ]);
  const { rows } = JSON.parse((await bench('without-recycle')).stdout);
  expect(rows.map(({ workload, mode }) => `${workload} ${mode}`)).toEqual(['lines plain', 'lines without-recycle']);
  expect(await bench('medusa')).toMatchObject({ status: 2, stderr: expect.stringContaining('no mode "medusa"') });
});

test('the speed benchmark reports each mode against plain decoding, as JSON and a chart', async () => {
  const folder = repository();
  const chart = join(folder, 'chart.svg');
  const flags = [
    '--model',
    checkpoint(),
    '--draft-model',
    checkpoint(),
    '--draft-weights',
    'int4',
    '--humaneval',
    join(folder, 'tasks.jsonl'),
  ];
  const { rows } = JSON.parse(
    (await foredraft(['bench', folder, '--json', '--cursors', '2', '--chart', chart, ...flags])).stdout,
  );
  expect(rows.filter(({ workload }) => workload === 'blocks').map(({ mode }) => mode)).toEqual([
    'plain',
    'context',
    'workspace',
    'recycle',
    'model',
    'all',
    'branches',
    'chains',
  ]);
  // A request counts as editing only if the model copies. With random weights that depends on the folder's random name.
  const workloads = new Set(rows.map(({ workload }) => workload).filter((workload) => workload !== 'editing'));
  expect([...workloads].join()).toBe('lines,blocks,humaneval,prose,hot,short,cold');
  for (const row of rows) expect(row.equal).toBe(row.requests);
  for (const row of rows.filter(({ mode }) => mode === 'plain'))
    expect(row).toMatchObject({ speedUp: 1, tokensPerPass: 1 });
  expect(readFileSync(chart, 'utf8')).toMatch(/^<svg[^]*blocks: all/);
});

test('a hidden suggestion scores nothing overall, is left out of the shown ones, and can lose a case', () => {
  const trials = (...lines) => lines.map((line) => ({ line, truth: 'abcd' }));
  const row = rowOf('t', 'm', trials('abcd', 'abcd', 'abxx', undefined), trials('abcd', 'x', 'abcd', 'abcd'));
  expect(row).toMatchObject({ shown: 3, exact: 2, editSimilarity: 2.5 / 4, shownSimilarity: 2.5 / 3, won: 1, lost: 2 });
});

test.each([
  [[0, 'f(x)', 'g(x)'], true],
  [[0, 'f(x)', 'g(y)'], false],
  [[0, '', 'g(x)'], false],
  [[1, '', 'hushed_up()'], true],
  [[0, 'f(x)', ''], false],
  [[2, 'f(x)', 'g(x)'], false],
])("the edit %j is the author's: %s", ([line, old, now], expected) => {
  const pending = [{ line: 0, oldLines: ['f(x)', 'f(y)'], newLines: ['g(x)', 'hushed_up()', 'g(y)'] }];
  const edit = { line, oldLines: old ? [old] : [], newLines: now ? [now] : [] };
  expect(isAuthors(edit, pending, ['f(x)', 'f(y)', 'f(x)'])).toBe(expected);
});

test('an edit makes the hunks that leave the same text, wherever the diff put them', () => {
  const lines = ['a', '}', 'b', 'c'];
  const pending = [
    { line: 1, oldLines: [], newLines: ['}', 'new'] },
    { line: 4, oldLines: ['b'], newLines: ['B'] },
    { line: 5, oldLines: ['c'], newLines: ['C'] },
  ];
  expect(hunksMadeBy({ line: 2, oldLines: [], newLines: ['new', '}'] }, pending, lines)).toEqual([0]);
  expect(hunksMadeBy({ line: 2, oldLines: ['b', 'c'], newLines: ['B', 'C'] }, pending, lines)).toEqual([1, 2]);
  expect(hunksMadeBy({ line: 2, oldLines: ['b', 'c'], newLines: ['B', 'D'] }, pending, lines)).toEqual([]);
});

test('the quality benchmark scores a real model', async () => {
  const folder = repository();
  const args = [
    'bench',
    folder,
    '--quality',
    '--json',
    '--cursors',
    '2',
    '--model',
    SMOLLM2,
    '--humaneval',
    join(folder, 'tasks.jsonl'),
  ];
  const { rows } = JSON.parse((await foredraft(args, { env: { FOREDRAFT_HOME: REAL_HOME } })).stdout);
  expect(rows.filter(({ mode }) => mode === 'pipeline')).toMatchObject([
    { tasks: 'humaneval', count: 1, exact: 1, editSimilarity: 1 },
    { tasks: 'repositories', count: 2, exact: 2 },
  ]);
});

test('the speed benchmark counts its steps once, and says what each workload is', async () => {
  const flags = ['--cursors', '2', '--model', checkpoint(), '--workloads', 'short,hot,prose', '--modes', 'all'];
  const { stdout, stderr } = await foredraft(['bench', repository(), ...flags]);
  expect(stderr.match(/step \d+ of \d+/g)).toEqual([1, 2, 3, 4, 5, 6].map((step) => `step ${step} of 6`));
  expect(stdout).toContain('\nshort: only three tokens\n');
});

test('a folder without code is refused', async () => {
  expect(await foredraft(['bench', folderWith(), '--model', checkpoint()])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no source file'),
  });
});
