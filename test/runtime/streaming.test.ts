import { expect, test, vi } from 'vitest';
import { readManifest } from '../../extension/model/manifest';
import { OnnxModel } from '../../extension/runtime/model';
import { searchSkips } from '../../extension/runtime/skip-search';
import { SkippingModel } from '../../extension/runtime/skipping';
import { openStreamed } from '../../extension/runtime/streaming';
import { extend } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { BACKENDS, load } from '../support/logits';
import { installed, references, SMOLLM2 } from '../support/models';
import { seeded } from '../support/random';

vi.mock('../../extension/runtime/streaming', { spy: true });

async function logitsOf(model, tokens) {
  const sequence = model.createSequence();
  await extend(model, sequence, tokens.slice(0, -4), 0);
  const step = (await extend(model, sequence, tokens.slice(-4, -3), 1))[0].slice();
  const tree = await model.pass(sequence, { tokens: tokens.slice(-3), parents: [-1, 0, 0], wanted: [1, 2] });
  return Buffer.concat([step, ...tree].map((row) => Buffer.from(row.slice().buffer)));
}

test.each([
  [SMOLLM2, 'int8', { residentLayers: 11, canSkip: true }],
  ['qwen2-sharded', 'float32', { residentLayers: 0 }],
  ['llama-float32', 'int4', { residentLayers: 1, givesHidden: true }],
  [SMOLLM2, 'int8', { canSkip: true }],
])('%s in %s gives the same logits to the bit with %j', async (name, weights, options) => {
  const tokens = seeded(1).tokens(20, 400);
  for (const kernels of Object.values(BACKENDS)) {
    const models = [await load(name, weights, { kernels })];
    openStreamed.mockClear(); // an install streams too
    models.push(await load(name, weights, { ...options, kernels }));
    expect(openStreamed.mock.calls.at(-1)?.[2]).toBe(options.residentLayers);
    expect((await logitsOf(models[1], tokens)).equals(await logitsOf(models[0], tokens))).toBe(true);
    for (const model of models) await model.release();
  }
});

test.each(Object.keys(BACKENDS))(
  "on %s, a model that skips blocks drafts on the target's cache, and leaves it as it was",
  async (backend) => {
    const model = await load(SMOLLM2, 'int8', { canSkip: true, kernels: BACKENDS[backend] });
    const { tokens } = references()[SMOLLM2];
    const cache = model.createSequence();
    await extend(model, cache, tokens.slice(0, -2), 0);
    const expected = (await model.pass(cache, { tokens: tokens.slice(-2), parents: [-1, 0], wanted: [1] }))[0].slice();
    const inSteps = async (own, sequence) => {
      await extend(own, sequence, tokens.slice(-2, -1), 0);
      return (await extend(own, sequence, tokens.slice(-1), 1))[0].slice();
    };
    const draftWith = (blocks) => {
      const skipping = new SkippingModel(model, blocks, () => cache);
      return inSteps(skipping, skipping.createSequence());
    };
    // A drafting pass has no padding row, so on the stock operators it rounds in a way of its own.
    const other = model.createSequence();
    await extend(model, other, tokens.slice(0, -2), 0);
    const unpadded = await inSteps({ pass: (own, pass) => model.pass(own, pass, undefined, new Set()) }, other);
    const gapTo = (row) => row.reduce((sum, logit, i) => sum + Math.abs(logit - expected[i]), 0) / row.length;
    expect(await draftWith([])).toEqual(unpadded);
    if (backend === 'ours') expect(gapTo(unpadded)).toBe(0);
    expect(argmax(unpadded)).toBe(argmax(expected));
    expect(gapTo(await draftWith(model.skippable))).toBeGreaterThan(1);
    expect(gapTo((await extend(model, cache, tokens.slice(-2), 1))[0])).toBe(0);
    await model.release();
  },
);

test('a model with no layer between its first and last has nothing to skip', async () => {
  const folder = await installed('qwen2-tied');
  const model = await OnnxModel.load(folder, { threads: 1, canSkip: true });
  expect(await searchSkips(model, readManifest(folder), seeded(1).tokens(100, 400))).toEqual({
    blocks: [],
    share: 0,
    agreement: 1,
  });
});
