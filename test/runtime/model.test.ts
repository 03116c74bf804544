import { describe, expect, test } from 'vitest';
import { loadOnDevice, objectionTo } from '../../extension/runtime/device';
import { OnnxModel } from '../../extension/runtime/model';
import { openSessionOn, runsInPlace } from '../../extension/runtime/session';
import { extend, range } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { installed, references, SMOLLM2 } from '../support/models';
import { seeded } from '../support/random';

const load = async (name, weights, options = {}) =>
  OnnxModel.load(await installed(name, weights), { threads: 2, ...options });
const largestGap = (a, b) => a.reduce((gap, value, i) => Math.max(gap, Math.abs(value - b[i])), 0);

/** The logits after each token, when the tokens go through in passes of the given sizes. */
async function inPasses(model, tokens, sizeOf, capacity?) {
  const sequence = model.createSequence(capacity);
  const rows = [];
  while (sequence.tokens.length < tokens.length) {
    const part = tokens.slice(sequence.tokens.length, sequence.tokens.length + sizeOf(sequence.tokens.length));
    rows.push(...(await extend(model, sequence, part, part.length)).map((row) => row.slice()));
  }
  return rows;
}

test('the cache is updated in place', async () => {
  expect(await runsInPlace()).toBe(true);
});

describe.each([
  [SMOLLM2, 'int8', 60],
  [SMOLLM2, 'int4', 60],
  ['qwen2-sharded', 'int4', 2100],
  ['llama-float32', 'int4', 2000], // it has the int8 cache
])('%s in %s', (name, weights, length) => {
  test('gives the same logits to the bit however a chain is cut into passes, and as its cache grows', async () => {
    const model = await load(name, weights);
    const random = seeded(1);
    const tokens = random.tokens(length, 400);
    const whole = await inPasses(model, tokens, () => 128, length + 8);
    for (const sizeOf of [() => 1, () => 1 + random.below(13)]) {
      const cut = await inPasses(model, tokens, sizeOf, 16);
      expect(Math.max(...cut.map((row, i) => largestGap(row, whole[i])))).toBe(0);
    }
    await model.release();
  });
});

test.each(['qwen2-tied', 'llama-float32'])(
  'on %s, random trees, keeps and rewinds give the logits of a fresh chain',
  async (name) => {
    const model = await load(name, 'float32');
    const random = seeded(2);
    const sequence = model.createSequence(8);
    for (let round = 0; round < 60; round++) {
      const tokens = random.tokens(1 + random.below(7), 400);
      const parents = tokens.map((_, row) => random.below(row + 1) - 1);
      const pathTo = (row) => (row < 0 ? [] : [...pathTo(parents[row]), row]);
      const rows = (await model.pass(sequence, { tokens, parents, wanted: range(0, tokens.length) })).map((row) =>
        row.slice(),
      );
      for (const [row, logits] of rows.entries()) {
        const [fresh] = await extend(
          model,
          model.createSequence(),
          [...sequence.tokens, ...pathTo(row).map((i) => tokens[i])],
          1,
        );
        expect(largestGap(logits, fresh)).toBeLessThan(1e-4);
      }
      sequence.keep(pathTo(random.below(tokens.length)));
      if (random.next() < 0.2) sequence.truncate(random.below(sequence.tokens.length));
    }
  },
);

test('the copying path gives what the in-place one does', async () => {
  const models = [
    await load('qwen2-tied', 'int8'),
    await load('qwen2-tied', 'int8', { open: (...args) => openSessionOn('copying', ...args) }),
  ];
  const tokens = seeded(3).tokens(20, 400);
  expect(await inPasses(models[1], tokens, () => 3, 32)).toEqual(await inPasses(models[0], tokens, () => 3, 32));
});

test('a failure inside a pass is not taken for the skipped copy', async () => {
  const model = await load('qwen2-tied', 'int8');
  await expect(model.pass(model.createSequence(), { tokens: [1, 2], parents: [-1, 0], wanted: [7] })).rejects.toThrow(
    /out of data bounds/,
  );
});

test("a draft model's short head scores common tokens and those in the text, and no others", async () => {
  const [full, short] = [await load(SMOLLM2, 'int8'), await load(SMOLLM2, 'int8', { isDraft: true })];
  const { tokens } = references()[SMOLLM2];
  const rare = 30_000;
  const [[expected], [found]] = [
    await extend(full, full.createSequence(), [rare, ...tokens], 1),
    await extend(short, short.createSequence(), [rare, ...tokens], 1),
  ];
  expect(found.slice(0, 8192)).toEqual(expected.slice(0, 8192));
  expect(Math.abs(found[rare] - expected[rare])).toBeLessThan(0.3);
  expect(found[rare + 1]).toBe(-Infinity);
  expect(argmax(found)).toBe(argmax(expected));
});

test('WebGPU either passes its self-test or gives way to the CPU with the reason', async () => {
  const { model, note } = await loadOnDevice(await installed('qwen2-tied'), 'webgpu', { threads: 1 });
  const { tokens, logits } = references()['qwen2-tied'];
  const [row] = await extend(model, model.createSequence(), tokens, 1);
  expect(argmax(row)).toBe(logits.at(-1)[0][0]);
  expect(note ?? 'The CPU is used instead of WebGPU: -').toMatch(/^The CPU is used instead of WebGPU: ./);
});

test("the device's self-test catches one that ignores the tree mask", async () => {
  const [cpu, other] = [await load('qwen2-tied', 'float32'), await load('qwen2-tied', 'float32')];
  const careless = {
    createSequence: () => other.createSequence(),
    pass: (sequence, pass) => other.pass(sequence, { ...pass, parents: range(-1, pass.tokens.length - 1) }),
  };
  expect(await objectionTo(careless, cpu)).toBe("its results differ from the CPU's");
});
