// The choice of a device. A model on the CPU stands in for WebGPU's, and only it moves the clock.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { gpuNoteOf, loadOnDevice, objectionTo } from '../../extension/runtime/device';
import { STOCK } from '../../extension/runtime/kernels';
import { OnnxModel } from '../../extension/runtime/model';
import { extend, range } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { largestGap, load, logitsAfter, pathTo, randomTree, sequenceOf } from '../support/logits';
import { installed, references } from '../support/models';
import { seeded } from '../support/random';

const loadReally = OnnxModel.load.bind(OnnxModel);
afterEach(() => vi.restoreAllMocks());

async function onDevice({ passMs = 0, failure = undefined }) {
  const folder = await installed('qwen2-tied');
  const clock = { ms: 0, passes: 0, isLost: false };
  vi.spyOn(performance, 'now').mockImplementation(() => clock.ms);
  vi.spyOn(OnnxModel, 'load').mockImplementation(async (_, { isOnGpu, ...options }) => {
    if (!isOnGpu) return loadReally(folder, options);
    if (failure) throw new Error(failure);
    const model = await loadReally(folder, { ...options, kernels: STOCK });
    const { run, release } = model.session;
    model.session.release = vi.fn().mockImplementationOnce(release);
    model.session.run = (...tensors) => {
      if (clock.isLost) throw new Error('the device was lost');
      [clock.passes, clock.ms] = [clock.passes + 1, clock.ms + passMs];
      return run(...tensors);
    };
    return model;
  });
  return { clock, ...(await loadOnDevice(folder, 'webgpu', { threads: 1 })) };
}

async function loadWith(device) {
  const { model, note, clock } = await onDevice(device);
  const { tokens, logits } = references()['qwen2-tied'];
  const passesBefore = clock.passes;
  const [row] = await extend(model, model.createSequence(), tokens, 1);
  expect(argmax(row)).toBe(logits.at(-1)[0][0]);
  return { note, ranOnDevice: clock.passes > passesBefore };
}

test('when the device is lost, the CPU answers the pass and all later ones, and the note names the cause', async () => {
  const { model, clock } = await onDevice({});
  const cpu = await load('qwen2-tied', 'float32');
  const random = seeded(2);
  const sequence = await sequenceOf(model, random.tokens(9, 400));
  expect(gpuNoteOf(model).isFailure).toBe(false);
  clock.isLost = true;
  for (let step = 0; step < 8; step++) {
    if (step === 4) sequence.truncate(5);
    const pass = randomTree(random, 6);
    const logits = (await model.pass(sequence, pass)).at(-1).slice();
    sequence.keep(pathTo(pass, pass.tokens.length - 1));
    expect(largestGap(logits, await logitsAfter(cpu, sequence.tokens))).toBeLessThan(1e-4);
  }
  expect(gpuNoteOf(model)).toEqual({ isFailure: true, note: expect.stringContaining('the device was lost') });
});

test('after two starts that ended the process, the device is left alone', async () => {
  const marks = join(process.env.FOREDRAFT_HOME, 'gpu-starts');
  const crash = (...pids) => {
    mkdirSync(marks, { recursive: true });
    for (const pid of pids) writeFileSync(join(marks, pid), '');
  };
  crash('1');
  expect((await loadWith({})).ranOnDevice).toBe(true);
  crash('2', '3');
  expect(await loadWith({})).toEqual({ note: expect.stringContaining('crashed on it twice'), ranOnDevice: false });
  rmSync(marks, { recursive: true });
});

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
