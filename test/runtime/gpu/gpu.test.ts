// On any WebGPU adapter. `.ci/run` installs a software one, and sets FOREDRAFT_TEST_WEBGPU so that none is a failure.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../../extension/engine/engine';
import { warmShaders } from '../../../extension/runtime/device';
import { OnnxModel } from '../../../extension/runtime/model';
import { addon } from '../../../extension/runtime/native/addon';
import { chainPass, extend, range } from '../../../extension/speculation/model';
import { argmax, probabilityOf } from '../../../extension/speculation/sampler';
import { folderWith } from '../../support/files';
import { largestGap, load, logitsAfter, pathTo, randomTree, sequenceOf } from '../../support/logits';
import { installed, options, SMOLLM2, TINY } from '../../support/models';
import { seeded } from '../../support/random';

/** ONNX Runtime writes each shader that it compiles to this file. */
const SHADERS = (process.env.ORT_WEBGPU_EP_SHADER_DUMP_FILE = join(folderWith(), 'shaders.txt'));

async function onGpu(name, weights) {
  const model = await load(name, weights, { isOnGpu: true });
  onTestFinished(() => model.release());
  return model;
}

const hasAdapter =
  Boolean(process.env.FOREDRAFT_TEST_WEBGPU) ||
  (await load(TINY[0], 'float32', { isOnGpu: true }).then(
    (model) => model.release().then(() => true),
    () => false,
  ));

describe.skipIf(!hasAdapter)('on WebGPU', () => {
  // First, since the process keeps its shaders.
  test('once it is warm, no pass compiles a shader', async () => {
    const gpu = await onGpu(TINY[0], 'int4');
    const compiled = () => readFileSync(SHADERS, 'utf8').match(/Start/g).length;
    await logitsAfter(gpu, [1]);
    const cold = compiled();
    await warmShaders(gpu);
    const before = compiled();
    expect(before).toBeGreaterThan(cold);
    const random = seeded(4);
    const sequence = gpu.createSequence(64);
    for (let step = 0; step < 30; step++) {
      const pass = randomTree(random, step % 10 === 0 ? 128 : 20);
      await gpu.pass(sequence, pass);
      sequence.keep(pathTo(pass, pass.tokens.length - 1));
    }
    expect(compiled()).toBe(before);
  });

  test.each(TINY)("%s has the CPU's logits through prefill, trees, rollbacks and switches of file", async (name) => {
    const [gpu, cpu] = [await onGpu(name, 'float32'), await load(name, 'float32')];
    const random = seeded(3);
    const sequences = [await sequenceOf(gpu, random.tokens(21, 400)), await sequenceOf(gpu, [])];
    for (let step = 0; step < 24; step++) {
      const [sequence, other] = step % 6 < 4 ? sequences : sequences.toReversed();
      if (step % 6 === 4) sequence.copyFrom(other, 1 + random.below(other.tokens.length));
      if (step % 5 === 2) sequence.truncate(Math.max(1, sequence.tokens.length - random.below(4)));
      const pass = randomTree(random, 7);
      const rows = (await gpu.pass(sequence, pass)).map((row) => row.slice());
      for (const [row, logits] of rows.entries()) {
        const tokens = [...sequence.tokens, ...pathTo(pass, row).map((at) => pass.tokens[at])];
        expect(largestGap(logits, await logitsAfter(cpu, tokens))).toBeLessThan(1e-3);
      }
      sequence.keep(pathTo(pass, pass.tokens.length - 1));
    }
  });

  test('the bytes that a pass moves do not grow with the cache, and hold no logits where the top token is enough', async () => {
    const { GpuSession } = addon();
    let bytes = 0;
    onTestFinished(() => vi.restoreAllMocks());
    vi.spyOn(addon(), 'GpuSession').mockImplementationOnce(function (...args) {
      const session = new GpuSession(...args);
      const run = (graph, ...tensors) => {
        for (const tensor of tensors.flatMap(Object.values)) bytes += tensor.data?.byteLength ?? 0;
        return session.run(graph, ...tensors);
      };
      return {
        run,
        allocate: (dims) => session.allocate(dims),
        free: (buffer) => session.free(buffer),
        release: () => session.release(),
      };
    });
    const gpu = await onGpu(TINY[0], 'int8');
    const moved = [];
    for (const length of [8, 400]) {
      const sequence = gpu.createSequence(512);
      await extend(gpu, sequence, range(0, length), 0);
      bytes = 0;
      await gpu.pass(sequence, { tokens: [1, 2, 3], parents: [-1, 0, 0], wanted: [0, 1, 2] });
      sequence.keep([0, 2]);
      await gpu.pass(sequence, chainPass([4], 1));
      moved.push(bytes);
    }
    expect(moved[0]).toBeGreaterThan(0);
    expect(moved[1]).toBe(moved[0]);

    const sequence = await sequenceOf(gpu, [5, 6]);
    const pass = chainPass([1, 2, 3], 3);
    bytes = 0;
    const whole = (await gpu.pass(sequence, pass)).map((row) => row.slice());
    const wholeBytes = bytes;
    const tops = (await gpu.pass(sequence, { ...pass, isTopEnough: true })).map(({ top }) => top);
    expect(2 * wholeBytes - bytes).toBe(3 * 4 * gpu.vocabularySize);
    expect(tops).toEqual(
      whole.map((row) => ({ tokens: [argmax(row)], probability: expect.closeTo(probabilityOf(row, argmax(row)), 4) })),
    );
  });

  test('greedy output is the same with and without speculation', async () => {
    const targetFolder = await installed(TINY[0], 'float32');
    const loadReally = OnnxModel.load.bind(OnnxModel);
    vi.spyOn(OnnxModel, 'load').mockImplementationOnce((folder, own) => loadReally(folder, { ...own, isOnGpu: true }));
    const engine = await Engine.open({ targetFolder, draftFolder: targetFolder }, options({ contextTokens: 64 }));
    onTestFinished(() => engine.close());
    const results = [];
    for (const changes of [{ drafters: [] }, { drafters: ['context', 'model'], draftLength: 4, draftBranches: true }]) {
      engine.generator.speculator = engine.speculatorFor(options(changes));
      const prompt = { segments: ['def total(orders):'], heal: false };
      results.push(await engine.generator.generate({ prompt, maxTokens: 16, sampling: { temperature: 0 } }));
    }
    // A GPU's probabilities differ in their last bits with the size of the pass.
    const [plain, drafted] = results.map(({ tokens }) => tokens.map(({ id }) => id));
    expect([engine.models.model.backend.name, drafted]).toEqual(['webgpu', plain]);
    expect(results[1].stats.accepted).toBeGreaterThan(0);
  });

  test.each(['int8', 'int4'])("SmolLM2-135M in %s picks the CPU's tokens, alone and in a tree", async (weights) => {
    const [gpu, cpu] = [await onGpu(SMOLLM2, weights), await load(SMOLLM2, weights)];
    const prompt = [2092, 2196, 347, 2179, 198, 2092, 2196, 347, 2179, 198, 2092];
    const expected = [];
    for (let count = 0; count < 3; count++) expected.push(argmax(await logitsAfter(cpu, [...prompt, ...expected])));
    const sequence = await sequenceOf(gpu, prompt.slice(0, -1));
    const tree = { tokens: [prompt.at(-1), 7, expected[0]], parents: [-1, 0, 0], wanted: [0, 2] };
    const found = (await gpu.pass(sequence, tree)).map(argmax);
    sequence.keep([0, 2]);
    found.push(argmax((await extend(gpu, sequence, [expected[1]], 1))[0]));
    expect(found).toEqual(expected);
    await cpu.release();
  });
});
