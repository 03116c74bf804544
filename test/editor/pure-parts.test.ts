import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dashboardBody } from '../../extension/editor/dashboard-page';
import { isSource, textAround } from '../../extension/editor/documents';
import { explain } from '../../extension/editor/explanation';
import { History } from '../../extension/editor/history';
import { optionsSchema } from '../../extension/engine/options';

const stats = (passes, drafted, accepted) => ({ passes, decodeMs: 100, byDrafter: { context: { drafted, accepted } } });
const memento = (stored = {}) => ({
  get: (key) => stored[key],
  update: async (key, value) => void (stored[key] = value),
});

function document(lineCount, lineAt, scheme = 'file', languageId = 'python') {
  const own = {
    lineCount,
    languageId,
    linesRead: 0,
    uri: { scheme, fsPath: '/a' },
    lineAt: (line) => (own.linesRead++, { text: lineAt(line) }),
  };
  return own;
}

test('figures are sums over recent suggestions, survive a restart, and can be reset', async () => {
  const storage = memento();
  const history = new History(storage);
  history.add(stats(2, 10, 6), 300);
  history.add(stats(3, 0, 0), 100);
  expect(history.recent).toMatchObject({
    generations: 2,
    drafted: 10,
    accepted: 6,
    tokensPerPass: 2.2,
    tokensPerSecond: 55,
  });
  await history.save();
  expect(new History(storage).all).toEqual(history.all);
  await history.reset();
  expect(new History(storage).all.entries).toEqual([]);
});

test("windows add to each other's figures, and do not undo a reset", async () => {
  const storage = memento();
  const [one, two] = [new History(storage), new History(storage)];
  for (const history of [one, two]) history.count('shown');
  for (const history of [one, two]) await history.save();
  expect(one.all.shown).toBe(2);
  await one.reset();
  await two.save();
  expect(two.all.shown).toBe(0);
});

test('the dashboard shows code as text, marks refused drafts, and keeps the two acceptances apart', () => {
  const history = new History(memento());
  history.add(stats(2, 10, 6), 300);
  const trace = [
    [
      { text: '<img src=x>', drafter: 'context', probability: 1 },
      { text: 'no', drafter: 'model' },
    ],
  ];
  const body = dashboardBody({ entries: history.all.entries, shown: 4, taken: 1, trace, explanation: '<b>' });
  expect(body).not.toMatch(/<img|<p><b>/);
  expect(body).toMatch(/<del class="token model"[^>]*>no</);
  expect(body).toMatch(/Draft tokens the model accepted<\/dt><dd><b>60%[^]*Suggestions you accepted<\/dt><dd><b>25%/);
});

test('an explanation says why nothing was shown', () => {
  expect(explain({ skipped: 'text is selected' })).toBe('Nothing was shown: text is selected.');
  expect(explain({ outcome: { outcome: 'excluded', reason: 'files of this kind hold secrets' }, latencyMs: 1 })).toBe(
    'Nothing was shown: the file is excluded, since files of this kind hold secrets.',
  );
});

test('only a bounded part of a huge document is copied', () => {
  const tall = document(1_000_000, (line) => `line ${line}`);
  const { prefix, suffix, firstLine } = textAround(tall, { line: 500_000, character: 2 }, []);
  expect(prefix).toMatch(new RegExp(`^line ${firstLine}\n[^]*\nli$`));
  expect(suffix).toMatch(/^ne 500000\nline 500001\n/);
  expect(tall.linesRead).toBeLessThan(1000);
  const long = 'x'.repeat(1_000_000);
  expect(
    JSON.stringify(
      textAround(
        document(3, () => long),
        { line: 1, character: 500_000 },
        [],
      ),
    ).length,
  ).toBeLessThan(140_000);
});

test("a notebook's earlier code cells come before the cursor's", () => {
  const cells = [['a = 1'], ['# Title', 'markdown'], ['b = 2'], ['c = '], ['later']].map(([text, language]) =>
    document(1, () => text, 'vscode-notebook-cell', language),
  );
  const notebook = { getCells: () => cells.map((cell) => ({ document: cell })) };
  expect(textAround(cells[3], { line: 0, character: 4 }, [notebook]).prefix).toBe('a = 1\n\nb = 2\n\nc = ');
});

test('diffs, output panels and commit boxes are not source', () => {
  expect(['file', 'untitled', 'git', 'output', 'vscode-scm'].map((scheme) => isSource({ uri: { scheme } }))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test('every engine option is a setting with the same default, none that names a model can come from a repository, and no key is bound', () => {
  const { contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
  const settings = Object.assign({}, ...contributes.configuration.map(({ properties }) => properties));
  const defaults = optionsSchema.parse({});
  for (const key of Object.keys(optionsSchema.shape))
    expect(settings[`foredraft.${key}`].default, key).toEqual(defaults[key] ?? null);
  for (const key of [
    'model',
    'draftModel',
    'weights',
    'draftWeights',
    'device',
    'datastore',
    ...Object.keys(defaults).filter((name) => name.startsWith('server')),
  ])
    expect(settings[`foredraft.${key}`].scope).toBe('machine');
  expect(contributes.keybindings).toBeUndefined();
});
