import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { GpuOffer } from '../../extension/client/gpu-offer';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function offerWith({ use = 'yes', answer = undefined, device = 'auto', trigger = 'automatic' }) {
  const request = vi.fn(async () => ({ hardware: 'Card', use, speedUp: { step: 2, prefill: 9 } }));
  const supervisor = { state: { kind: 'ready', missing: [] }, retire() {}, reload: vi.fn() };
  const settings = { trigger, options: { device } };
  const host = { supervisor, settings, whyOff() {}, log: { info() {} }, withDaemon: (job) => job({ request }) };
  return { offer: new GpuOffer(host, async () => answer), request, supervisor };
}

test.each([
  [{}, ['tryGpu'], 1],
  [{ use: 'no' }, ['tryGpu'], 0],
  [{ use: 'ask' }, ['tryGpu'], 0],
  [{ use: 'ask', answer: 'Keep the CPU' }, ['tryGpu', 'answerGpu'], 0],
  [{ use: 'ask', answer: 'Use the GPU' }, ['tryGpu', 'answerGpu'], 1],
  [{ device: 'cpu' }, [], 0],
  [{ trigger: 'manual' }, [], 0],
])('with %j, pauses send %j and reload %i times', async (changes, sent, reloads) => {
  const { offer, request, supervisor } = offerWith(changes);
  for (let pause = 0; pause < 2; pause++) {
    offer.restart();
    await vi.advanceTimersByTimeAsync(120_000);
  }
  expect(request.mock.calls.map(([{ method }]) => method)).toEqual(sent);
  expect(supervisor.reload).toHaveBeenCalledTimes(reloads);
});

test('a keystroke stops a trial', async () => {
  const { offer, request } = offerWith({});
  request.mockReturnValueOnce(new Promise(() => {}));
  offer.restart();
  await vi.advanceTimersByTimeAsync(60_000);
  offer.restart();
  expect(request.mock.calls[0][2].aborted).toBe(true);
});
