import { expect, test } from 'vitest';
import { contextDrafter } from '../../extension/drafters/context';
import { RecycleDrafter } from '../../extension/drafters/recycle';
import { range } from '../../extension/speculation/model';
import { Sampler } from '../../extension/speculation/sampler';
import { seeded } from '../support/random';
import { oneHot, randomLogits, toyDecoder, toyModel, toyRequest } from '../support/toy-model';

const counting = (size) => (tokens) => oneHot(size, (tokens.at(-1) + 1) % size);
const oracle = { name: 'oracle', propose: (tokens) => [{ token: (tokens.at(-1) + 1) % 50, chance: 0.99 }] };

test('greedy and seeded output is the same whatever the drafters and the policy', async () => {
  const random = seeded(1);
  let accepted = 0;
  for (let round = 0; round < 150; round++) {
    const target = () => toyModel(5, randomLogits(5, round, 4, 2));
    const sampling = random.pick([
      { temperature: 0 },
      { temperature: 0.7, seed: round },
      { temperature: 1.5, seed: -round },
    ]);
    const request = () =>
      toyRequest(seeded(round).tokens(30, 5), 25, { sampling, isStop: (token) => round % 3 === 0 && token === 4 });
    const plain = await (await toyDecoder({ target: target() })).generate(request());
    const decoder = await toyDecoder({
      target: target(),
      draft: random.pick([undefined, target(), toyModel(5, randomLogits(5, 999))]),
      lookups: random.pick([[], [contextDrafter], [contextDrafter, new RecycleDrafter()]]),
      policy: {
        length: random.pick(['auto', 1, 5]),
        branches: random.next() < 0.5,
        isWide: round % 4 === 0,
        insistOnModel: true,
      },
    });
    const { output, finish, stats } = await decoder.generate(request());
    expect({ output, finish }).toEqual({ output: plain.output, finish: plain.finish });
    expect(stats.passes + stats.accepted).toBe(output.length + Number(finish === 'stop'));
    expect(Object.values(stats.byDrafter).reduce((sum, counts) => sum + counts.drafted, 0)).toBe(stats.drafted);
    accepted += stats.accepted;
  }
  expect(accepted).toBeGreaterThan(500);
});

test("seeded choices follow the target's distribution", () => {
  const logits = Float32Array.from([0.5, 0.3, 0.15, 0.05], (chance) => 2 * Math.log(chance));
  const counts = [0, 0, 0, 0];
  for (let i = 0; i < 40_000; i++) counts[new Sampler({ temperature: 2, seed: i >> 3 }).choose(logits, i & 7)]++;
  expect(counts.map((count) => count / 40_000)).toEqual(
    [0.5, 0.3, 0.15, 0.05].map((chance) => expect.closeTo(chance, 1.8)),
  );
});

test('a draft rides along with the tail of the prompt, and stops where the output will', async () => {
  const target = toyModel(50, counting(50));
  const decoder = await toyDecoder({ target, lookups: [oracle] });
  target.passes.length = 0;
  const { output, stats } = await decoder.generate(
    toyRequest([1, 2, 3], 20, { isComplete: (tokens) => tokens.at(-1) === 8 }),
  );
  expect(output).toEqual([4, 5, 6, 7, 8]);
  expect(stats).toMatchObject({ passes: 1, drafted: 4, accepted: 4 });
  expect(target.passes).toEqual([7]);
});

test('a slow drafter is asked only where the others are unsure', async () => {
  const asked = new Set();
  const patchy = { name: 'patchy', propose: (tokens) => (tokens.at(-1) === 4 ? [] : oracle.propose(tokens)) };
  const slow = { name: 'slow', isSlow: true, propose: (tokens) => (asked.add(tokens.at(-1)), oracle.propose(tokens)) };
  const decoder = await toyDecoder({ target: toyModel(50, counting(50)), lookups: [patchy, slow] });
  const { stats } = await decoder.generate(toyRequest([1], 9));
  expect([[...asked], stats.byDrafter.slow.accepted]).toEqual([[4], 1]);
});

test('a fixed length drafts chains of that length', async () => {
  const decoder = await toyDecoder({
    target: toyModel(50, counting(50)),
    draft: toyModel(50, counting(50)),
    policy: { length: 3 },
  });
  expect((await decoder.generate(toyRequest([1], 12))).stats).toMatchObject({ passes: 3, drafted: 9, accepted: 9 });
});

test('a cancel ends the prefill after one pass, and what was prefilled stays cached', async () => {
  const control = new AbortController();
  const target = toyModel(50, counting(50));
  const decoder = await toyDecoder({ target });
  const pass = target.pass.bind(target);
  target.pass = (...args) => (control.abort(), pass(...args));
  const prompt = seeded(2).tokens(1000, 50);
  expect(await decoder.generate(toyRequest(prompt, 5), control.signal)).toMatchObject({
    finish: 'cancelled',
    output: [],
  });
  expect((await decoder.generate(toyRequest(prompt, 5))).stats.reusedTokens).toBe(128);
});

test('prefill passes that can be cancelled are sized by time', async () => {
  const clock = { ms: 0 };
  const target = toyModel(50, counting(50), clock, { plainPassMs: 20, tokenMs: 5 });
  await (await toyDecoder({ target, clock })).readAhead(seeded(2).tokens(500, 50), new AbortController().signal);
  expect(target.passes.at(-2)).toBeGreaterThanOrEqual(24);
  expect(Math.max(...target.passes.slice(5))).toBeLessThanOrEqual(32);
  for (const [tokenMs, size] of [
    [20, 8],
    [0.1, 128],
  ]) {
    const other = toyModel(50, counting(50), clock, { plainPassMs: 20, tokenMs });
    await (
      await toyDecoder({ target: other, clock })
    ).readAhead(seeded(2).tokens(500, 50), new AbortController().signal);
    expect(other.passes.at(-2)).toBe(size);
  }
});

test("the last few files' prompts stay cached, and the oldest goes first", async () => {
  const decoder = await toyDecoder({ target: toyModel(50, counting(50)), sequences: 2 });
  const [a, b, c] = [1, 2, 3].map((seed) => [...range(0, 5), ...seeded(seed).tokens(95, 50)]);
  const reused = [];
  for (const prompt of [a, b, a, c, a, b])
    reused.push((await decoder.generate(toyRequest(prompt, 2))).stats.reusedTokens);
  expect(reused).toEqual([0, 5, 99, 5, 99, 5]);
});
