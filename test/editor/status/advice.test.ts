import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Advice } from '../../../extension/editor/status/advice';
import { window } from '../../support/stand-in-editor';

vi.mock('vscode', () => import('../../support/stand-in-editor'));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers().resetAllMocks());

function sessionWith({ settings = {}, state = {}, recent = {} }) {
  const stored = new Map();
  return {
    ...{ whyOff() {}, history: { recent }, settings: { minDelayMs: 0, options: {}, ...settings } },
    supervisor: { state: { kind: 'ready', drafters: [], ...state } },
    context: { globalState: { get: (key) => stored.get(key), update: (key, value) => stored.set(key, value) } },
  };
}

const SLOW = { state: { name: 'qwen-1.5b' }, recent: { generations: 20, medianLatencyMs: 2500 } };

test.each([
  ['Use qwen-0.5b', [['model', 'qwen-0.5b']]],
  ['Keep qwen-1.5b', []],
  [undefined, []],
])('slow suggestions bring one offer of a smaller model, answered with %s', async (answer, writes) => {
  window.showInformationMessage.mockResolvedValue(answer);
  const [session, choose] = [sessionWith(SLOW), vi.fn()];
  for (const advice of [new Advice(session, { choose }), new Advice(session, { choose })]) advice.consider();
  await vi.runAllTimersAsync();
  expect(window.showInformationMessage.mock.calls).toEqual([
    [expect.stringContaining('2.5 s'), 'Use qwen-0.5b', 'Keep qwen-1.5b'],
  ]);
  expect(choose.mock.calls).toEqual(writes);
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
