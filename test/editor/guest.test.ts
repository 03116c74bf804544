// What the extension does, and leaves undone, while nobody asks for a suggestion.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Advice } from '../../extension/editor/advice';
import { IdleWork } from '../../extension/editor/idle';
import { OpenDocuments } from '../../extension/editor/open-documents';
import { edit, updateSetting, window } from '../support/stand-in-editor';

vi.mock('vscode', () => import('../support/stand-in-editor'));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers().resetAllMocks());

function sessionWith({ settings = {}, state = {}, recent = {}, off } = {}) {
  const stored = new Map();
  return {
    ...{ working: 0, whyOff: () => off, changed() {}, history: { recent, save() {} } },
    settings: {
      trigger: 'automatic',
      readAhead: true,
      unloadAfterMinutes: 30,
      minDelayMs: 0,
      options: {},
      ...settings,
    },
    supervisor: { state: { kind: 'ready', ...state }, idle: vi.fn(async () => {}), unload: vi.fn() },
    context: { globalState: { get: (key) => stored.get(key), update: (key, value) => stored.set(key, value) } },
  };
}

test.each([
  ['once in a quiet window', {}, true, 1],
  ['never in an unfocused window', {}, false, 0],
  ['never in manual mode', { settings: { trigger: 'manual' } }, true, 0],
  ['never where it is turned off', { off: 'off' }, true, 0],
])('idle work is done %s, and after the unload no timer is left', (_, changes, focused, runs) => {
  const session = sessionWith(changes);
  window.state.focused = focused;
  edit('x = ▌');
  new IdleWork(session).restart();
  vi.advanceTimersByTime(30 * 60_000);
  expect(session.supervisor.idle).toHaveBeenCalledTimes(runs);
  expect([session.supervisor.unload.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});

const SLOW = { state: { name: 'qwen-1.5b' }, recent: { generations: 20, medianLatencyMs: 2500 } };

test.each([
  ['Use qwen-0.5b', [['model', 'qwen-0.5b', 1]]],
  ['Keep qwen-1.5b', []],
  [undefined, []],
])('slow suggestions bring one offer of a smaller model, answered with %s', async (answer, writes) => {
  window.showInformationMessage.mockResolvedValue(answer);
  const session = sessionWith(SLOW);
  for (const advice of [new Advice(session), new Advice(session)]) advice.consider();
  await vi.runAllTimersAsync();
  expect(window.showInformationMessage.mock.calls).toEqual([
    [expect.stringContaining('2.5 s'), 'Use qwen-0.5b', 'Keep qwen-1.5b'],
  ]);
  expect(updateSetting.mock.calls).toEqual(writes);
});

test.each([
  ['few suggestions', { recent: { generations: 19, medianLatencyMs: 9000 } }],
  ['quick ones', { recent: { generations: 50, medianLatencyMs: 1900 } }],
  ["the user's own delay", { settings: { minDelayMs: 2000 } }],
  ["a family's smallest model", { state: { name: 'smollm2-360m' } }],
  ['a model that is no preset', { state: { name: 'owner/own' } }],
  ['a server', { state: { name: 'qwen-1.5b', server: {} } }],
])('there is no offer for %s', (_, changes) => {
  new Advice(sessionWith({ ...SLOW, ...changes })).consider();
  expect(window.showInformationMessage).not.toHaveBeenCalled();
});

test('open documents are copied one at a time, once for each version, and withdrawn when closed or too large', () => {
  const sent = [];
  const documents = new OpenDocuments(
    ({ path, text }) => sent.push([path, text]),
    () => true,
  );
  const [a, b] = ['a', 'b'].map((name) => ({
    ...{ uri: { fsPath: name }, version: 1, lineCount: 1, offsetAt: () => 1, lineAt: () => ({ range: {} }) },
    getText() {
      return name + this.version;
    },
  }));
  const send = (...changed) => (changed.forEach((one) => documents.add(one)), vi.runAllTimers(), sent.splice(0));
  for (const document of [a, b, a]) documents.add(document);
  vi.advanceTimersToNextTimer();
  expect(sent.splice(0)).toEqual([['a', 'a1']]);
  expect(send(a)).toEqual([['b', 'b1']]);
  expect(send(Object.assign(a, { version: 2 }), b)).toEqual([['a', 'a2']]);
  expect(send(Object.assign(a, { isClosed: true }), Object.assign(b, { lineCount: 1e6 }))).toEqual([
    ['a', undefined],
    ['b', undefined],
  ]);
});
