import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { IdleWork } from '../../extension/client/idle';
import { editorPlace } from '../support/documents';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([
  ['once in a quiet window', {}, 1],
  ['never without an active place', { place: null }, 0],
  ['never in manual mode', { trigger: 'manual' }, 0],
  ['never where it is turned off', { off: 'off' }, 0],
])('idle work is done %s, and after the unload no timer is left', async (_, changes, runs) => {
  const { place = editorPlace('x = ▌'), trigger = 'automatic', off } = changes;
  const supervisor = { state: { kind: 'ready' }, idle: vi.fn(async () => {}), unload: vi.fn() };
  const settings = { trigger, readAhead: true, unloadAfterMinutes: 30, options: { relatedCode: true } };
  new IdleWork(
    { supervisor, settings, working: 0, whyOff: () => off, changed() {}, history: { save() {} } },
    () => place,
  ).restart();
  await vi.advanceTimersByTimeAsync(30 * 60_000);
  expect(supervisor.idle).toHaveBeenCalledTimes(runs);
  expect([supervisor.unload.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});
