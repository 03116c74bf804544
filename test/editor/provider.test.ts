import { expect, test, vi } from 'vitest';
import { isSource } from '../../extension/editor/documents';
import { providerFor } from '../../extension/editor/provider';
import { InlineCompletionTriggerKind, Position, Range, window, workspace } from '../support/stand-in-editor';

vi.mock('vscode', () => import('../support/stand-in-editor'));

function documentWith(text, scheme = 'file', languageId = 'python') {
  return { uri: { scheme, fsPath: `/${text}` }, languageId, version: 1, lineAt: () => ({ text }) };
}

/** What the suggester is asked, and the items that its suggestion becomes. */
async function provide(document, context = {}, hasJustEdited = false, insertion?) {
  const suggest = vi.fn(async () => [{ insertText: 'a\r\nb)', replace: { before: 0, after: 1 } }]);
  const token = { onCancellationRequested: () => ({ dispose() {} }) };
  const setTabRival = vi.fn();
  const items = await providerFor(
    { suggest },
    { setTabRival, hasJustEdited: () => hasJustEdited, takeInsertionAt: () => insertion },
  ).provideInlineCompletionItems(document, new Position(0, 3), context, token);
  return { ask: suggest.mock.calls[0]?.[0], items, tabRival: setTabRival.mock.lastCall[0] };
}

test('an item leaves the closers that it ends in to the editor, and has line feeds', async () => {
  const { ask, items } = await provide(documentWith('f(a)'), { triggerKind: InlineCompletionTriggerKind.Invoke });
  expect(ask).toMatchObject({ isInvoked: true, position: { line: 0, character: 3 }, cellsAbove: [] });
  expect(items).toMatchObject([{ insertText: 'a\nb', range: { start: { character: 3 }, end: { character: 3 } } }]);
});

test('a next edit is told when ghost text has the Tab key', async () => {
  expect((await provide(documentWith('f(a)'))).tabRival).toBe('ghostText');
  expect((await provide(documentWith('f(a)'), {}, true)).tabRival).toBeUndefined();
});

test('an item covers a closer that it writes on past', async () => {
  const { items } = await provide(documentWith('f(a]'));
  expect(items).toMatchObject([{ insertText: 'a\nb)', range: { start: { character: 3 }, end: { character: 4 } } }]);
});

test('after Tab has made a next edit, ghost text comes only on request', async () => {
  expect((await provide(documentWith('f(a)'), {}, true)).items).toEqual([]);
  const { items } = await provide(documentWith('f(a)'), { triggerKind: InlineCompletionTriggerKind.Invoke }, true);
  expect(items).toHaveLength(1);
});

test("beside the suggest widget an item has the entry's range and starts with its text", async () => {
  const range = new Range(new Position(0, 2), new Position(0, 3));
  const { ask, items } = await provide(documentWith('f(a)'), { selectedCompletionInfo: { range, text: 'arg' } });
  expect(ask.entry).toEqual({ start: { line: 0, character: 2 }, text: 'arg', replaced: 1, lineAfter: ')' });
  expect(items).toMatchObject([{ insertText: 'arga\nb)', range }]);
});

test.each([
  [1, true, undefined],
  [1, false, 'text'],
  [2, true, 'several cursors'],
])('%i selections that are empty (%s) count as %s', async (count, isEmpty, expected) => {
  const document = documentWith('f(a)');
  window.activeTextEditor = { document, selection: { isEmpty }, selections: new Array(count) };
  expect((await provide(document)).ask.selection).toBe(expected);
});

test("a notebook's cell is asked about with the earlier cells of its language, and none is context", async () => {
  const cells = [['a'], ['title', 'markdown'], ['b'], ['own'], ['later']].map(([text, language]) =>
    documentWith(text, 'vscode-notebook-cell', language),
  );
  workspace.notebookDocuments = [{ getCells: () => cells.map((document) => ({ document })) }];
  const { cellsAbove } = (await provide(cells[3])).ask;
  expect(cellsAbove.map(({ path, isContext }) => [path, isContext])).toEqual([
    ['/a', false],
    ['/b', false],
  ]);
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

test('a next edit that only inserts at the cursor is the ghost text', async () => {
  const { ask, items } = await provide(documentWith('f(a)'), {}, true, ', b');
  expect(ask).toBeUndefined();
  expect(items).toMatchObject([{ insertText: ', b', range: { start: { character: 3 }, end: { character: 3 } } }]);
});
