import { describe, expect, test } from 'vitest';
import { STOCK } from '../../extension/runtime/kernels';
import { openSessionOn, runsInPlace } from '../../extension/runtime/stock/session';
import { extend } from '../../extension/speculation/model';
import { argmax, probabilityOf, topTokens } from '../../extension/speculation/sampler';
import { BACKENDS, largestGap, load } from '../support/logits';
import { references, SMOLLM2 } from '../support/models';
import { seeded } from '../support/random';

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

test('the stock cache is updated in place', async () => {
  expect(await runsInPlace()).toBe(true);
});

// The stock operators keep the bits of a chain only with AVX-512.
const hasAvx512 = BACKENDS.ours.instructionSet?.startsWith('AVX-512');

describe.each(
  [
    [SMOLLM2, 'int8', 60],
    [SMOLLM2, 'int4', 60],
    ['qwen2-sharded', 'int4', 2100],
    ['llama-float32', 'int4', 2000], // it has the int8 cache
  ].flatMap((row) => (hasAvx512 ? ['ours', 'stock'] : ['ours']).map((backend) => [backend, ...row])),
)('on %s, %s in %s', (backend, name, weights, length) => {
  test('gives the same logits to the bit however a chain is cut into passes, and as its cache grows', async () => {
    const model = await load(name, weights, { kernels: BACKENDS[backend], cachedTokens: 16 });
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

test('the copying path gives what the in-place one does', async () => {
  const models = [
    await load('qwen2-tied', 'int8', { kernels: STOCK }),
    await load('qwen2-tied', 'int8', { kernels: STOCK, open: (...args) => openSessionOn('copying', ...args) }),
  ];
  const tokens = seeded(3).tokens(20, 400);
  expect(await inPasses(models[1], tokens, () => 3, 32)).toEqual(await inPasses(models[0], tokens, () => 3, 32));
});

test.each(Object.keys(BACKENDS))('on %s, a failure inside a pass is reported', async (backend) => {
  const model = await load('qwen2-tied', 'int8', { kernels: BACKENDS[backend] });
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
  for (const row of [expected, found]) {
    const searched = Float32Array.from(row);
    expect(row.top.tokens).toEqual(topTokens(searched, 8));
    expect(row.top.probability).toBeCloseTo(probabilityOf(searched, argmax(searched)), 2);
  }
});
