// The choice of a device. A model on the CPU stands in for WebGPU's, and only it moves the clock.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { answerGpu, judgeGpu } from '../../extension/daemon/gpu-choice';
import { changeRecord, machineSpeed } from '../../extension/install/auto/record';
import { loadOnDevice, objectionTo } from '../../extension/runtime/device';
import { graphicsHardware, linuxAdapters } from '../../extension/runtime/gpu/adapters';
import { chooseKernels, STOCK } from '../../extension/runtime/kernels';
import { OnnxModel } from '../../extension/runtime/model';
import { extend, range } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { largestGap, load, logitsAfter, pathTo, randomTree, sequenceOf } from '../support/logits';
import { folderWith } from '../support/files';
import { checkpoint, installed, options, references } from '../support/models';
import { seeded } from '../support/random';

vi.mock('../../extension/runtime/gpu/adapters', async (original) => ({
  ...(await original()),
  graphicsHardware: vi.fn(async () => 'Card, driver 1'),
}));
vi.mock('../../extension/daemon/power', () => ({ isOnBattery: async () => false }));

const loadReally = OnnxModel.load.bind(OnnxModel);
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(join(process.env.FOREDRAFT_HOME, 'gpu-starts'), { recursive: true, force: true });
});

async function onDevice({ passMs = 0, cpuMs = 0, failure = undefined, device = 'webgpu', kernels = STOCK }) {
  const folder = await installed('qwen2-tied');
  const clock = { ms: 0, passes: 0, isLost: false };
  vi.spyOn(performance, 'now').mockImplementation(() => clock.ms);
  vi.spyOn(OnnxModel, 'load').mockImplementation(async (_, { isOnGpu, ...options }) => {
    if (isOnGpu && failure) throw new Error(failure);
    const model = await loadReally(folder, isOnGpu ? { ...options, kernels } : options);
    const { run, release } = model.session;
    if (!isOnGpu) {
      model.session.run = (...tensors) => ((clock.ms += cpuMs), run(...tensors));
      return model;
    }
    model.session.release = vi.fn().mockImplementationOnce(release);
    model.session.run = (...tensors) => {
      if (clock.isLost) throw new Error('the device was lost');
      [clock.passes, clock.ms] = [clock.passes + 1, clock.ms + passMs];
      return run(...tensors);
    };
    return model;
  });
  return { clock, ...(await loadOnDevice(folder, device, { threads: 1 })) };
}

async function loadWith(device) {
  const { model, gpu, clock } = await onDevice(device);
  const { tokens, logits } = references()['qwen2-tied'];
  const passesBefore = clock.passes;
  const [row] = await extend(model, model.createSequence(), tokens, 1);
  expect(argmax(row)).toBe(logits.at(-1)[0][0]);
  await model.release();
  return { note: gpu?.().note, ranOnDevice: clock.passes > passesBefore };
}

test('when the device is lost, the CPU answers the pass and all later ones, and the note names the cause', async () => {
  const { model, gpu, clock } = await onDevice({});
  const cpu = await load('qwen2-tied', 'float32');
  const random = seeded(2);
  const sequence = await sequenceOf(model, random.tokens(9, 400));
  expect(gpu().isFailure).toBe(false);
  clock.isLost = true;
  for (let step = 0; step < 8; step++) {
    if (step === 4) sequence.truncate(5);
    const pass = randomTree(random, 6);
    const logits = (await model.pass(sequence, pass)).at(-1).slice();
    sequence.keep(pathTo(pass, pass.tokens.length - 1));
    expect(largestGap(logits, await logitsAfter(cpu, sequence.tokens))).toBeLessThan(1e-4);
  }
  expect(gpu()).toEqual({ isFailure: true, note: expect.stringContaining('the device was lost') });
});

test('after two starts that ended the process, the device is left alone', async () => {
  const marks = join(process.env.FOREDRAFT_HOME, 'gpu-starts');
  const crash = (...pids) => {
    mkdirSync(marks, { recursive: true });
    for (const pid of pids) writeFileSync(join(marks, pid), '');
  };
  crash('99999991');
  const { model, gpu } = await onDevice({});
  expect([gpu().isFailure, readdirSync(marks).length]).toEqual([false, 2]);
  await model.release();
  expect(readdirSync(marks)).toEqual([]);
  crash('99999992', '99999993');
  expect(await loadWith({})).toEqual({ note: expect.stringContaining('crashed on it twice'), ranOnDevice: false });
});

test('a device that passes its self-test runs the model', async () => {
  expect(await loadWith({})).toEqual({ note: 'It runs on Card, driver 1, through WebGPU.', ranOnDevice: true });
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

describe('the device auto', () => {
  const settings = options({ model: checkpoint(), weights: 'float32', threads: 1 });
  /** On our operators a row has the same bits in every pass, and on the stock ones not. */
  const exact = { kernels: chooseKernels('auto'), device: 'auto' };
  afterEach(() => rmSync(join(process.env.FOREDRAFT_HOME, 'devices.json'), { force: true }));

  test('takes a GPU once it has won clearly, and for that driver alone', async () => {
    const fast = { ...exact, passMs: 10, cpuMs: 40 };
    expect((await loadWith(fast)).ranOnDevice).toBe(false);
    expect(await judgeGpu(settings)).toMatchObject({ use: 'yes', speedUp: { step: 4, prefill: 4 } });
    expect([await judgeGpu(settings), (await loadWith(fast)).ranOnDevice]).toEqual([null, true]);
    changeRecord({ stepMsPerBillion: 40, prefillMsPerBillion: 8, backend: exact.kernels.instructionSet });
    expect(await machineSpeed(settings)).toMatchObject({ stepMsPerBillion: 10, prefillMsPerBillion: 2 });
    expect(await machineSpeed({ ...settings, device: 'cpu' })).toMatchObject({ stepMsPerBillion: 40 });
    graphicsHardware.mockResolvedValueOnce('Card, driver 2');
    expect(await loadWith(fast)).toEqual({ note: undefined, ranOnDevice: false });
  });

  test.each([
    [{ passMs: 10, cpuMs: 12 }, 'not clearly faster (50 ms a suggestion against 60)'],
    [{ failure: 'out of memory' }, 'out of memory'],
  ])('leaves one with %j, and does not try it again', async (device, reason) => {
    await onDevice({ ...exact, ...device });
    expect(await judgeGpu(settings)).toMatchObject({ use: 'no', reason: expect.stringContaining(reason) });
    expect([await judgeGpu(settings), (await loadWith(exact)).ranOnDevice]).toEqual([null, false]);
  });

  test('waits for an answer where drafts change the logits', async () => {
    const fast = { device: 'auto', passMs: 10, cpuMs: 40 };
    await onDevice(fast);
    expect(await judgeGpu({ ...settings, memoryLimitMB: 400 })).toBeNull();
    for (let window = 0; window < 2; window++) expect((await judgeGpu(settings)).use).toBe('ask');
    expect((await loadWith(fast)).ranOnDevice).toBe(false);
    answerGpu('Card, driver 1', true);
    expect((await loadWith(fast)).ranOnDevice).toBe(true);
  });

  test('tries nothing without hardware, and keeps no verdict from a trial that was stopped', async () => {
    await onDevice({ ...exact, passMs: 10, cpuMs: 40 });
    graphicsHardware.mockResolvedValueOnce(undefined);
    expect(await judgeGpu(settings)).toBeNull();
    await expect(judgeGpu(settings, AbortSignal.abort(new Error('a key')))).rejects.toThrow('a key');
    expect((await judgeGpu(settings)).use).toBe('yes');
  });
});

test("Linux's adapters are those with a render node on a bus", async () => {
  const root = folderWith({
    'class/drm/card0/device/uevent': 'DRIVER=simple-framebuffer\n',
    'class/drm/renderD128/device/uevent': 'DRIVER=nvidia\nPCI_CLASS=30000\nPCI_ID=10DE:2684\n',
    'class/drm/renderD129/device/uevent': 'MODALIAS=platform:vgem\n',
    'module/nvidia/version': '550.1\n',
  });
  expect(await linuxAdapters(root)).toEqual(['nvidia 10DE:2684, driver 550.1', '']);
});
