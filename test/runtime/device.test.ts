// The choice of a device. A session on the CPU stands in for WebGPU's, and only it moves the clock.
import { afterEach, expect, test, vi } from 'vitest';
import { loadOnDevice, objectionTo } from '../../extension/runtime/device';
import { openSessionOn } from '../../extension/runtime/stock/session';
import { extend, range } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { load } from '../support/logits';
import { installed, references } from '../support/models';

vi.mock('../../extension/runtime/stock/session', { spy: true });
const { openSessionOn: openReally } = await vi.importActual('../../extension/runtime/stock/session');
afterEach(() => vi.restoreAllMocks());

async function loadWith({ passMs = 0, failure }) {
  const clock = { ms: 0, passes: 0 };
  vi.spyOn(performance, 'now').mockImplementation(() => clock.ms);
  openSessionOn.mockImplementation(async (path, ...rest) => {
    if (path !== 'webgpu') return openReally(path, ...rest);
    if (failure) throw new Error(failure);
    const session = await openReally('copying', ...rest);
    return { ...session, run: (...tensors) => (clock.passes++, (clock.ms += passMs), session.run(...tensors)) };
  });
  const { model, note } = await loadOnDevice(await installed('qwen2-tied'), 'webgpu', { threads: 1 });
  const { tokens, logits } = references()['qwen2-tied'];
  const passesBefore = clock.passes;
  const [row] = await extend(model, model.createSequence(), tokens, 1);
  expect(argmax(row)).toBe(logits.at(-1)[0][0]);
  return { note, ranOnDevice: clock.passes > passesBefore };
}

test('a device that passes its self-test runs the model', async () => {
  expect(await loadWith({})).toEqual({ note: undefined, ranOnDevice: true });
});

test.each([
  [{ failure: 'no adapter' }, 'it does not run here (no adapter)'],
  [{ passMs: 50 }, 'it is right but slower (50 ms a pass against 0)'],
])('with %j the CPU runs it, and the note says why', async (device, reason) => {
  expect(await loadWith(device)).toEqual({ note: `The CPU is used instead of WebGPU: ${reason}.`, ranOnDevice: false });
});

test("the device's self-test catches one that ignores the tree mask", async () => {
  const [cpu, other] = [await load('qwen2-tied', 'float32'), await load('qwen2-tied', 'float32')];
  const careless = {
    createSequence: () => other.createSequence(),
    pass: (sequence, pass) => other.pass(sequence, { ...pass, parents: range(-1, pass.tokens.length - 1) }),
  };
  expect(await objectionTo(careless, cpu)).toBe("its results differ from the CPU's");
});
