// Every path of the real scheduler's random choices is followed, so the distribution of its output is known exactly.
import { afterEach, describe, expect, test, vi } from 'vitest';
import { verify } from '../../extension/speculation/verifier';
import { randomLogits, toyDecoder, toyModel, toyRequest } from '../support/toy-model';

vi.mock('../../extension/speculation/verifier', { spy: true });
afterEach(() => verify.mockReset());

const SIZE = 3;
const LENGTH = 3;
const TEMPERATURE = 0.8;
const PROMPT = [0, 1];
const targetLogits = randomLogits(SIZE, 1);

/** The chance of each result of `run`, over all the draws that it can make. */
async function enumerate(run) {
  const chances = new Map();
  for (const open = [[]]; open.length > 0;) {
    const path = open.pop();
    let [depth, chance] = [0, 1];
    const result = await run((weights) => {
      const possible = Array.from(weights).flatMap((weight, index) => (weight > 0 ? [index] : []));
      if (depth === path.length) {
        open.push(...possible.slice(1).map((index) => [...path, index]));
        path.push(possible[0]);
      }
      chance *= weights[path[depth]] / Array.from(weights).reduce((a, b) => a + b);
      return path[depth++];
    });
    chances.set(result, (chances.get(result) ?? 0) + chance);
  }
  return chances;
}

/** The target's own distribution, worked out without the scheduler. */
function exact({ allowed = () => undefined, isStop = () => false }, output = [], chance = 1) {
  if (output.length === LENGTH) return [[output.join(), chance]];
  const logits = Float32Array.from(targetLogits([...PROMPT, ...output]));
  const weights = Array.from(logits, (logit, token) =>
    allowed(output)?.includes(token) === false ? 0 : Math.exp(logit / TEMPERATURE),
  );
  const total = weights.reduce((a, b) => a + b);
  return weights.flatMap((weight, token) => {
    const share = (chance * weight) / total;
    return isStop(token) ? [[output.join(), share]] : exact({ allowed, isStop }, [...output, token], share);
  });
}

const guesser = {
  name: 'guesser',
  propose: (tokens, _, isAllowed) =>
    [0, 1]
      .map((i) => ({ token: (tokens.at(-1) + i) % SIZE, chance: 0.6 - 0.2 * i }))
      .filter(({ token }) => isAllowed(token)),
};

async function measure({ draftSize = SIZE, hasDraft = true, lookups = [], policy, rules = {} }) {
  let drafted = 0;
  const found = await enumerate(async (draw) => {
    const clock = { ms: 0 };
    const draft = hasDraft
      ? toyModel(draftSize, randomLogits(draftSize, 2), clock, { plainPassMs: 1, tokenMs: 0.1 })
      : undefined;
    const decoder = await toyDecoder({ target: toyModel(SIZE, targetLogits, clock), draft, lookups, policy, clock });
    const isStop = (token) => token >= SIZE || (rules.isStop?.(token) ?? false);
    const { output, stats } = await decoder.generate(
      toyRequest(PROMPT, LENGTH, { sampling: { temperature: TEMPERATURE }, draw, ...rules, isStop }),
    );
    drafted += stats.drafted;
    return output.join();
  });
  const expected = new Map(exact(rules));
  const error = Math.max(
    ...[...expected.keys(), ...found.keys()].map((key) => Math.abs((found.get(key) ?? 0) - (expected.get(key) ?? 0))),
  );
  return { error, drafted };
}

test.each([
  ['a sampled chain of 1', { policy: { length: 1 } }],
  ['a sampled chain of 2, with its bonus token', { policy: { length: 2 } }],
  ['a sampled chain that the controller cuts', {}],
  ['lookups alone', { hasDraft: false, lookups: [guesser] }],
  ['a tree of lookups', { hasDraft: false, lookups: [guesser], policy: { branches: true } }],
  ['lookups and a sampled chain', { lookups: [guesser] }],
  ['a tree of lookups and a sampled chain', { lookups: [guesser], policy: { branches: true } }],
  ['a wide tree of the draft model', { policy: { branches: true, isWide: true } }],
  ['a wide tree of it and lookups', { lookups: [guesser], policy: { branches: true, isWide: true } }],
  ['a draft model with a smaller vocabulary', { draftSize: SIZE - 1, policy: { length: 2 } }],
  ['a draft model with a padded vocabulary', { draftSize: SIZE + 1, policy: { length: 2 } }],
  ['a stop token inside the draft', { lookups: [guesser], rules: { isStop: (token) => token === 2 } }],
  [
    'a healed first token',
    { lookups: [guesser], rules: { allowed: (output) => (output.length === 0 ? [1, 2] : undefined) } },
  ],
])("%s gives exactly the target's distribution", async (_, setup) => {
  const { error, drafted } = await measure(setup);
  expect(drafted).toBeGreaterThan(0);
  expect(error).toBeLessThan(1e-9);
  const drafts = verify.mock.calls.map(([nodes]) => nodes);
  const hasSiblings = (nodes) => new Set(nodes.map(({ parent }) => parent)).size < nodes.length;
  expect(drafts.some(hasSiblings)).toBe(setup.policy?.branches ?? false);
  expect(drafts.flat().some(({ sampled }) => sampled)).toBe(setup.hasDraft ?? true);
});

describe('the same proof fails a verifier that', () => {
  const residual = (p, q) => p.map((chance, i) => Math.max(0, chance - q[i]));
  const right = { acceptance: (p, q) => Math.min(1, p / q), recovery: residual, bonus: (p) => p };
  const withVerifier = (changes) => {
    const { acceptance, recovery, bonus } = { ...right, ...changes };
    verify.mockImplementation((nodes, logits, sampler) => {
      const accepted = [];
      for (let node = nodes[0]; ;) {
        const p = sampler.distribution(logits[nodes.indexOf(node)]);
        const { token, q } = node.sampled ?? {};
        const chance = q && acceptance(p[token], q[token]);
        const next = !q
          ? sampler.draw(bonus(p))
          : sampler.draw([chance, 1 - chance]) === 0
            ? token
            : sampler.draw(recovery(p, q));
        if (!nodes.includes(node.child(next))) return { accepted, next };
        accepted.push((node = node.child(next)));
      }
    });
    return measure({ policy: { length: 1 } });
  };

  test.each([
    ['accepts every draft', { acceptance: () => 1 }],
    ['accepts with p, ignoring q', { acceptance: (p) => p, recovery: (p) => p }],
    ['accepts what is typical enough', { acceptance: (p) => Number(p > 0.2), recovery: (p) => p }],
    ['resamples from p instead of the residual', { recovery: (p) => p }],
    ['takes the likeliest token as its bonus', { bonus: (p) => p.map((chance) => Number(chance === Math.max(...p))) }],
  ])('%s', async (_, changes) => {
    expect((await withVerifier(changes)).error).toBeGreaterThan(0.005);
  });

  test('and passes their common skeleton when nothing is wrong with it', async () => {
    expect((await withVerifier({})).error).toBeLessThan(1e-9);
  });
});
