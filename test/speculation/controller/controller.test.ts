// Time here is a clock that the toy models move on, so nothing depends on the machine.
import { expect, test } from 'vitest';
import { PassCosts } from '../../../extension/speculation/controller/pass-costs';
import { seeded } from '../../support/random';
import { oneHot, toyDecoder, toyModel, toyRequest } from '../../support/toy-model';

const SIZE = 16;
const PLAIN_PASS_MS = 100;
const truth = (tokens) => seeded(tokens.length).below(SIZE);
/** The true next token for a share of the positions. */
const guess = (share) => (tokens) =>
  seeded(tokens.length + 1e6).next() < share ? truth(tokens) : (truth(tokens) + 1) % SIZE;

async function run({ tokenMs, lookupShare, draftShare, draftMs, policy, requests = 20 }) {
  const clock = { ms: 0 };
  const target = toyModel(SIZE, (tokens) => oneHot(SIZE, truth(tokens)), clock, {
    plainPassMs: PLAIN_PASS_MS,
    tokenMs,
  });
  const draft =
    draftMs &&
    toyModel(SIZE, (tokens) => oneHot(SIZE, guess(draftShare)(tokens)), clock, {
      plainPassMs: draftMs,
      tokenMs: draftMs / 10,
    });
  const lookups =
    lookupShare === undefined
      ? []
      : [{ name: 'lookup', propose: (tokens) => [{ token: guess(lookupShare)(tokens), chance: 0.7 }] }];
  const decoder = await toyDecoder({ target, draft, lookups, clock, policy });
  const prompt = [0];
  const all = [];
  for (let request = 0; request < requests; request++) {
    await decoder.readAhead(prompt);
    const { output, stats } = await decoder.generate(toyRequest([...prompt], 50));
    prompt.push(...output);
    all.push(stats);
  }
  const later = all.slice(requests / 2);
  const sum = (key) => later.reduce((total, stats) => total + stats[key], 0);
  return {
    decoder,
    speedUp: (sum('generatedTokens') * PLAIN_PASS_MS) / sum('decodeMs'),
    draftLength: sum('drafted') / sum('passes'),
  };
}

test('an overconfident drafter that is always wrong ends up drafting nothing', async () => {
  const { speedUp, draftLength } = await run({ tokenMs: 25, lookupShare: 0 });
  expect(draftLength).toBe(0);
  expect(speedUp).toBeCloseTo(1, 5);
});

test('drafts are long where tokens are cheap, and short where they are dear', async () => {
  expect((await run({ tokenMs: 2, lookupShare: 0.85 })).draftLength).toBeGreaterThan(8);
  expect((await run({ tokenMs: 45, lookupShare: 0.85 })).draftLength).toBeLessThan(4);
});

test.each([0.4, 0.7, 0.9])(
  'with %d of the guesses right, it comes within a twenty-fifth of the best fixed length',
  async (lookupShare) => {
    const fixed = [];
    for (const length of [0, 1, 2, 3, 5, 8])
      fixed.push((await run({ tokenMs: 25, lookupShare, policy: { length } })).speedUp);
    expect((await run({ tokenMs: 25, lookupShare })).speedUp).toBeGreaterThan(0.96 * Math.max(...fixed));
  },
);

test('a draft model that pays stays awake', async () => {
  const { decoder, speedUp } = await run({ tokenMs: 15, draftShare: 0.9, draftMs: 8 });
  expect(decoder.drafters.model.sleeps).toBe(0);
  expect(speedUp).toBeGreaterThan(1.7);
});

test.each([
  ['too slow', { draftShare: 0.9, draftMs: 90 }],
  ['too often wrong', { draftShare: 0.05, draftMs: 15 }],
])('a draft model that is %s sleeps, and costs next to nothing', async (_, draft) => {
  const { decoder, speedUp } = await run({ tokenMs: 25, ...draft, requests: 40 });
  expect(decoder.drafters.model.sleeps).toBeGreaterThan(0);
  expect(decoder.controller.experience.ledger.nextNap).toBeGreaterThan(512); // it was tried again
  expect(speedUp).toBeGreaterThan(0.97);
});

test('a draft model does not prefill a long cold prompt for a short output, unless the user named it', async () => {
  for (const insistOnModel of [false, true]) {
    const clock = { ms: 0 };
    const [target, draft] = [100, 10].map((plainPassMs) =>
      toyModel(SIZE, (tokens) => oneHot(SIZE, truth(tokens)), clock, { plainPassMs, tokenMs: plainPassMs / 5 }),
    );
    const decoder = await toyDecoder({ target, draft, clock, policy: { insistOnModel } });
    const { stats } = await decoder.generate(toyRequest(seeded(1).tokens(800, SIZE), 8));
    expect(stats.drafted > 0).toBe(insistOnModel);
  }
});

test('pass costs find the slope through noise, and follow a change of load', () => {
  const costs = new PassCosts();
  const random = seeded(1);
  const observe = (plainPassMs, count) => {
    for (let i = 0; i < count; i++) {
      const tokens = 1 + random.below(8);
      costs.observe(tokens, plainPassMs * (1 + 0.1 * (tokens - 1)) * (0.9 + 0.2 * random.next()));
    }
  };
  observe(50, 300);
  expect(costs.passMs(8) / costs.passMs(1)).toBeCloseTo(1.7, 0.6);
  observe(150, 20);
  expect(costs.passMs(4) / 195).toBeCloseTo(1, 0.6);
});

test('drafting comes back after costs were learnt under load', async () => {
  const clock = { ms: 0 };
  const target = toyModel(SIZE, (tokens) => oneHot(SIZE, truth(tokens)), clock, {
    plainPassMs: PLAIN_PASS_MS,
    tokenMs: 20,
  });
  const lookups = [{ name: 'lookup', propose: (tokens) => [{ token: truth(tokens), chance: 0.8 }] }];
  const decoder = await toyDecoder({ target, lookups, clock });
  decoder.target.costs.shape = { slope: 1.5, bumps: [] };
  expect((await decoder.generate(toyRequest([0], 100))).stats.passes).toBeLessThan(50);
});
