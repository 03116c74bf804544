import { expect, onTestFinished, test } from 'vitest';
import { range } from '../../extension/speculation/model';
import { ModelRunner } from '../../extension/speculation/model-runner';
import { load } from '../support/logits';

const promptOf = (...runs) => runs.flatMap(([token, count]) => new Array(count).fill(token));

async function cacheOf(keptTokens) {
  const model = await load('qwen2-tied', 'int8');
  onTestFinished(() => model.release());
  const runner = ModelRunner.withPrefixCache(model, { sequences: 1, keptTokens });
  const read = async (prompt) => {
    const sequence = runner.cache.take(prompt, prompt.length);
    while (sequence.tokens.length < prompt.length) await runner.prefillChunk(sequence, prompt, prompt.length, Infinity);
  };
  return { model, read, cached: (prompts) => prompts.map((prompt) => runner.cache.cachedLength(prompt)) };
}

test('many prompts stay cached, and their common start takes its room once', async () => {
  const { model, read, cached } = await cacheOf(512);
  const prompts = range(2, 12).map((token) => promptOf([1, 32], [token, 48]));
  for (const prompt of prompts) await read(prompt);
  expect([cached(prompts), model.usedSlots]).toEqual([prompts.map(() => 80), 512]);
});

test('the prompt that was used longest ago gives way, and only with the pages that are its own', async () => {
  const { read, cached } = await cacheOf(32 + 3 * 48);
  const [a, b, c, d] = range(2, 6).map((token) => promptOf([1, 32], [token, 48]));
  for (const prompt of [a, b, c, a, d]) await read(prompt);
  expect(cached([a, b, c, d])).toEqual([80, 32, 80, 80]);
});

test("a prompt's changed tail takes the place of the old one", async () => {
  const { model, read } = await cacheOf(1000);
  for (const token of range(2, 8)) await read(promptOf([1, 96], [token, 32]));
  expect(model.usedSlots).toBe(128);
});
