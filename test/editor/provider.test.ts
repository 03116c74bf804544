import { expect, test, vi } from 'vitest';
import { cursorOf } from '../../extension/completion/cursor';
import { Turns } from '../../extension/completion/turns';
import { Typing } from '../../extension/completion/typing';
import { explain } from '../../extension/editor/explanation';
import { Provider } from '../../extension/editor/provider';
import { completerOn, scriptedGenerator } from '../support/scripted';
import {
  edit,
  InlineCompletionTriggerKind,
  Position,
  Range,
  TextDocumentChangeReason,
} from '../support/stand-in-editor';

vi.mock('vscode', () => import('../support/stand-in-editor'));

function providerOn(script, trigger = 'automatic') {
  const generator = scriptedGenerator(script);
  const typing = new Typing(completerOn(generator), new Turns(), { budgetMs: 60_000, reuse: true });
  const complete = vi.fn(({ request }, signal) => typing.complete(cursorOf(request), request.trigger, 0, signal));
  const session = {
    ...{ settings: { trigger, minDelayMs: 0 }, working: 0, whyOff() {}, changed() {}, log: { info() {} } },
    supervisor: { state: { kind: 'ready' }, wake: vi.fn(), complete },
    history: { add() {}, count: vi.fn() },
  };
  const provider = new Provider(session);
  async function ask(editor, { kind = 'Automatic', selected, isCancellationRequested = false } = {}) {
    const token = { isCancellationRequested, onCancellationRequested: () => ({ dispose() {} }) };
    const context = { triggerKind: InlineCompletionTriggerKind[kind], selectedCompletionInfo: selected };
    const items = await provider.provideInlineCompletionItems(editor.document, editor.selection.active, context, token);
    return items.map(({ insertText }) => insertText);
  }
  return { generator, session, provider, ask, explanation: () => explain(session.lastAttempt) };
}

test.each([
  ['text is selected', ({ editor }) => (editor.selection.isEmpty = false)],
  ['several cursors', ({ editor }) => editor.selections.push(editor.selection)],
  ['an undo', ({ editor, provider }) => provider.hearEdit({ ...editor, reason: TextDocumentChangeReason.Undo })],
  ['was dismissed', ({ editor, ask }) => ask(editor)],
])('nothing comes unasked, and something on request: %s', async (reason, prepare) => {
  const { provider, ask, explanation } = providerOn('one\n');
  const editor = edit('x = ▌');
  await prepare({ editor, provider, ask });
  expect(await ask(editor)).toEqual([]);
  expect(explanation()).toContain(reason);
  expect(await ask(editor, { kind: 'Invoke' })).toEqual(['one']);
});

test('in manual mode only a request runs the model, and its suggestion stays while it is typed', async () => {
  const { generator, session, ask } = providerOn('one\n', 'manual');
  expect(await ask(edit('x =▌'))).toEqual([]);
  expect(session.supervisor.wake).not.toHaveBeenCalled();
  expect(await ask(edit('x = ▌'), { kind: 'Invoke' })).toEqual(['one']);
  expect(await ask(edit('x = o▌'))).toEqual(['ne']);
  for (const document of ['x = ox▌', 'x = oxe▌']) expect(await ask(edit(document))).toEqual([]);
  expect([generator.prompts.length, session.supervisor.complete.mock.calls.length]).toEqual([1, 3]);
  expect(session.history.count.mock.calls).toEqual([['shown']]);
});

test('in manual mode a dismissed suggestion does not come back', async () => {
  const { ask } = providerOn('one\n', 'manual');
  const editor = edit('x = ▌');
  await ask(editor, { kind: 'Invoke' });
  expect([await ask(editor), await ask(edit('x = o▌'))]).toEqual([[], []]);
});

test('in manual mode typing does not load an unloaded model', async () => {
  const { session, ask } = providerOn('one\n', 'manual');
  await ask(edit('x = ▌'), { kind: 'Invoke' });
  session.supervisor = { state: { kind: 'unloaded' }, wake: vi.fn() };
  expect(await ask(edit('x = o▌'))).toEqual([]);
  expect(session.supervisor.wake).not.toHaveBeenCalled();
});

test('after Tab the accepted suggestion is the one that is explained', async () => {
  const { ask, explanation } = providerOn('one\n');
  await ask(edit('x = ▌'));
  expect(await ask(edit('x = one▌'))).toEqual([]);
  expect(explanation()).toContain('A suggestion was offered');
});

test('a suggestion that the editor could not show is not said to have been shown', async () => {
  const { session, ask, explanation } = providerOn(').then(g)\n');
  await ask(edit('y▌'), { isCancellationRequested: true });
  expect(explanation()).toContain('came first');
  const selected = { range: new Range(new Position(0, 2), new Position(0, 3)), text: 'arg' };
  const other = providerOn('s).x\n');
  expect(await other.ask(edit('f(a▌)'), { selected })).toEqual([]);
  expect(other.explanation()).toContain('suggest widget');
  for (const { history } of [session, other.session]) expect(history.count).not.toHaveBeenCalled();
});
