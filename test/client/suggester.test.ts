import { expect, test, vi } from 'vitest';
import { Suggester } from '../../extension/client/suggester';
import { OpenDocuments } from '../../extension/daemon/open-documents';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { explain } from '../../extension/editor/status/explanation';
import { editorPlace, openedPlace } from '../support/documents';
import { completerOn, scriptedGenerator, typingOn } from '../support/scripted';

function suggesterOn(script, trigger = 'automatic') {
  const generator = scriptedGenerator(script);
  const typing = typingOn(completerOn(generator));
  const documents = new OpenDocuments(new Workspace());
  const complete = vi.fn(({ place, trigger }, signal) => {
    const { document } = openedPlace(documents, `${place.document.text}▌`);
    return typing.complete(documents.cursorAt({ ...place, document }), trigger, 0, signal);
  });
  const state = {
    ...{ settings: { trigger, minDelayMs: 0 }, working: 0, whyOff() {}, changed() {}, log: { info() {} } },
    supervisor: { state: { kind: 'ready' }, wake: vi.fn(), complete },
    history: { add() {}, count: vi.fn() },
  };
  const suggester = new Suggester(state);
  const ask = async (place, more = {}, signal = new AbortController().signal) =>
    (await suggester.suggest({ ...place, isInvoked: false, ...more }, signal)).map(({ insertText }) => insertText);
  return { generator, state, suggester, ask, explanation: () => explain(state.lastAttempt).join(' ') };
}

test.each([
  ['text is selected', ({ place }) => (place.selection = 'text')],
  ['several cursors', ({ place }) => (place.selection = 'several cursors')],
  ['an undo', ({ place, suggester }) => suggester.onEdit(place.document, true)],
  ['was dismissed', ({ place, ask }) => ask(place)],
])('nothing comes unasked, and something on request: %s', async (reason, prepare) => {
  const { suggester, ask, explanation } = suggesterOn('one\n');
  const place = editorPlace('x = ▌');
  await prepare({ place, suggester, ask });
  expect(await ask(place)).toEqual([]);
  expect(explanation()).toContain(reason);
  expect(await ask(place, { isInvoked: true })).toEqual(['one']);
});

test('in manual mode only a request runs the model, and its suggestion stays while it is typed', async () => {
  const { generator, state, ask } = suggesterOn('one\n', 'manual');
  expect(await ask(editorPlace('x =▌'))).toEqual([]);
  expect(state.supervisor.wake).not.toHaveBeenCalled();
  expect(await ask(editorPlace('x = ▌'), { isInvoked: true })).toEqual(['one']);
  expect(await ask(editorPlace('x = o▌'))).toEqual(['ne']);
  for (const document of ['x = ox▌', 'x = oxe▌']) expect(await ask(editorPlace(document))).toEqual([]);
  expect([generator.prompts.length, state.supervisor.complete.mock.calls.length]).toEqual([1, 3]);
  expect(state.history.count.mock.calls).toEqual([['shown']]);
});

test('in manual mode a dismissed suggestion does not come back', async () => {
  const { ask } = suggesterOn('one\n', 'manual');
  const place = editorPlace('x = ▌');
  await ask(place, { isInvoked: true });
  expect([await ask(place), await ask(editorPlace('x = o▌'))]).toEqual([[], []]);
});

test('in manual mode typing does not load an unloaded model', async () => {
  const { state, ask } = suggesterOn('one\n', 'manual');
  await ask(editorPlace('x = ▌'), { isInvoked: true });
  state.supervisor = { state: { kind: 'unloaded' }, wake: vi.fn() };
  expect(await ask(editorPlace('x = o▌'))).toEqual([]);
  expect(state.supervisor.wake).not.toHaveBeenCalled();
});

test('after Tab the accepted suggestion is the one that is explained', async () => {
  const { ask, explanation } = suggesterOn('one\n');
  await ask(editorPlace('x = ▌'));
  expect(await ask(editorPlace('x = one▌'))).toEqual([]);
  expect(explanation()).toContain('A suggestion was offered');
});

test.each(['before', 'after'])(
  'so it is when Tab is heard %s a request that shows nothing, until the next edit',
  async (order) => {
    const { state, suggester, ask, explanation } = suggesterOn('one\n');
    await ask(editorPlace('x = ▌'));
    const place = editorPlace('x = one▌');
    state.supervisor.complete.mockResolvedValue({ outcome: 'unsure' });
    suggester.onEdit(place.document, false);
    if (order === 'before') suggester.onAcceptance(3);
    await ask(place);
    if (order === 'after') suggester.onAcceptance(3);
    expect(explanation()).toContain('A suggestion was offered');
    expect(state.history.count.mock.calls).toEqual([['shown'], ['taken', 3]]);
    const next = editorPlace('x = one ▌');
    suggester.onEdit(next.document, false);
    await ask(next);
    expect(explanation()).toContain('sure of too little');
  },
);

test('a move over the closer that a suggestion starts with has the rest asked for, and no other move does', async () => {
  const { state, suggester, ask } = suggesterOn('a).strip()\n');
  const moved = (place, by) => ({ ...place, position: { line: 0, character: place.position.character + by } });
  const start = editorPlace('x = f(▌)');
  await ask(start);
  expect(suggester.onMove(moved(start, 1), 'x = f()')).toBe(false);
  const place = editorPlace('x = f(a▌)');
  expect(await ask(place)).toEqual([').strip()']);
  expect([-1, 0, 1].map((by) => suggester.onMove(moved(place, by), 'x = f(a)'))).toEqual([false, false, true]);
  state.supervisor.complete.mockResolvedValue({ outcome: 'empty' });
  await ask(moved(place, 1), { isInvoked: true });
  expect(state.supervisor.complete.mock.lastCall[0].trigger).toBe('automatic');
});

test('a suggestion that the editor could not show is not said to have been shown', async () => {
  const { state, ask, explanation } = suggesterOn(').then(g)\n');
  await ask(editorPlace('y▌'), {}, AbortSignal.abort());
  expect(explanation()).toContain('came first');
  const entry = { start: { line: 0, character: 2 }, text: 'arg', replaced: 1, lineAfter: ')' };
  const other = suggesterOn('s).x\n');
  expect(await other.ask(editorPlace('f(a▌)'), { entry })).toEqual([]);
  expect(other.explanation()).toContain('suggest widget');
  for (const { history } of [state, other.state]) expect(history.count).not.toHaveBeenCalled();
});
