// Time here is a clock that the toy models move on, so nothing depends on the machine.
import { expect, test } from 'vitest';
import { contextDrafter } from '../../extension/drafters/context';
import { range } from '../../extension/speculation/model';
import { seeded } from '../support/random';
import { oneHot, randomLogits, toyDecoder, toyModel, toyRequest } from '../support/toy-model';

const SIZE = 16;
const truth = (tokens) => seeded(tokens.length + tokens[0] * 1000).below(SIZE);
const truthful = (clock, costs) => toyModel(SIZE, (tokens) => oneHot(SIZE, truth(tokens)), clock, costs);
const mostlyRight = {
  name: 'lookup',
  propose: (tokens) => [
    { token: (truth(tokens) + Number(seeded(tokens.length + 1e6 * (1 + tokens[0])).next() > 0.7)) % SIZE, chance: 0.7 },
  ],
};

test('requests that join, leave and are cancelled at random get the answers that they get alone', async () => {
  for (let round = 0; round < 60; round++) {
    const random = seeded(round);
    const target = () => toyModel(5, randomLogits(5, round, 4, 3));
    const lead = random.tokens(40, 5);
    const asks = range(0, 7).map((seed) => ({
      prompt: [...lead.slice(0, random.below(41)), ...random.tokens(1 + random.below(200), 5)],
      maxTokens: 1 + random.below(20),
      sampling: random.pick([{ temperature: 0 }, { temperature: 1, seed }]),
      cancelsAt: random.next() < 0.2 ? random.below(5) : Infinity,
      turns: random.below(300),
    }));
    const decoder = await toyDecoder({
      target: target(),
      draft: random.pick([undefined, target()]),
      lookups: [contextDrafter],
      sequences: 1 + random.below(5),
      mostGenerations: 1 + random.below(5),
    });
    const answers = await Promise.all(
      asks.map(async ({ prompt, maxTokens, sampling, cancelsAt, turns }) => {
        for (let turn = 0; turn < turns; turn++) await undefined;
        if (turns % 3 === 0) await decoder.readAhead(prompt);
        const control = new AbortController();
        const onOutput = ({ output }) => output.length > cancelsAt && control.abort();
        const answer = await decoder.generate(
          { ...toyRequest(prompt, maxTokens, { sampling }), onOutput },
          control.signal,
        );
        expect(answer.finish).toBe(control.signal.aborted ? 'cancelled' : 'length');
        if (control.signal.aborted) expect(answer.output.length).toBeGreaterThan(cancelsAt);
        return answer;
      }),
    );
    for (const [index, { prompt, maxTokens, sampling }] of asks.entries()) {
      const { output } = await (
        await toyDecoder({ target: target() })
      ).generate(toyRequest(prompt, maxTokens, { sampling }));
      const found = answers[index];
      expect(found.output).toEqual(found.finish === 'cancelled' ? output.slice(0, found.output.length) : output);
    }
    expect(decoder.target.cache.hasRoomFor(0)).toBe(true);
  }
});

test('one pass verifies the drafts of all, and drafts shrink to nothing as the batch grows', async () => {
  const lengths = [];
  for (const clients of [1, 2, 4, 16]) {
    const clock = { ms: 0 };
    const target = truthful(clock, { plainPassMs: 100, tokenMs: 25 });
    const decoder = await toyDecoder({ target, lookups: [mostlyRight], clock, sequences: 16, mostGenerations: 16 });
    target.passes.length = 0;
    const all = await Promise.all(range(0, clients).map((client) => decoder.generate(toyRequest([client], 200))));
    const sum = (key) => all.reduce((total, { stats }) => total + stats[key], 0);
    expect(target.passes.length).toBeLessThan((1.2 * sum('passes')) / clients);
    expect(clock.ms).toBeLessThan(200 * (100 + 25 * (clients - 1)) * 1.03 + 400);
    lengths.push(sum('drafted') / sum('passes'));
  }
  expect(lengths).toEqual(lengths.toSorted((a, b) => b - a));
  expect(lengths[0]).toBeGreaterThan(1);
  expect(lengths.at(-1)).toBeLessThan(0.02);
});

test('a long prefill starves neither a running request nor a short one that comes after it', async () => {
  const clock = { ms: 0 };
  const decoder = await toyDecoder({
    target: truthful(clock, { plainPassMs: 50, tokenMs: 10 }),
    clock,
    sequences: 3,
    mostGenerations: 4,
  });
  const times = [];
  const ended = {};
  const run = (name, prompt, maxTokens, onOutput?) =>
    decoder.generate({ ...toyRequest(prompt, maxTokens), onOutput }).then(() => (ended[name] = clock.ms));
  await Promise.all([
    run('running', [1], 30, () => times.push(clock.ms)),
    run('long', seeded(1).tokens(5000, SIZE), 1),
    run('short', seeded(2).tokens(60, SIZE), 1),
  ]);
  expect(Math.max(...times.slice(1).map((ms, i) => ms - times[i]))).toBeLessThan(800);
  expect(Math.max(ended.running, ended.short)).toBeLessThan(ended.long / 8);
});

test('a named draft model does not prefill a long prompt while others wait for their pass', async () => {
  const clock = { ms: 0 };
  const [target, draft] = [50, 10].map((plainPassMs) => truthful(clock, { plainPassMs, tokenMs: plainPassMs / 5 }));
  const decoder = await toyDecoder({ target, draft, clock, policy: { length: 2 }, sequences: 2, mostGenerations: 2 });
  const times = [];
  await Promise.all([
    decoder.generate({ ...toyRequest([1], 600), onOutput: () => times.push(clock.ms) }),
    decoder.generate(toyRequest(seeded(1).tokens(1000, SIZE), 5)),
  ]);
  expect(Math.max(...times.slice(1).map((ms, i) => ms - times[i]))).toBeLessThan(800);
});

test('requests that come together prefill their common prefix once', async () => {
  const decoder = await toyDecoder({ target: truthful(), sequences: 4, mostGenerations: 4 });
  const lead = seeded(1).tokens(600, SIZE);
  const all = await Promise.all(
    range(0, 3).map((client) => decoder.generate(toyRequest([...lead, ...new Array(30).fill(client)], 9))),
  );
  expect(all.map(({ stats }) => stats.reusedTokens)).toEqual([0, 600, 600]);
});

test('a pass that fails takes its requests with it, and the scheduler serves the next', async () => {
  const target = truthful();
  const decoder = await toyDecoder({ target, sequences: 2, mostGenerations: 2 });
  const { passAll } = target;
  target.passAll = (parts) =>
    parts.length > 1 ? Promise.reject(new Error('out of memory')) : passAll.call(target, parts);
  const settled = await Promise.allSettled([1, 2].map((first) => decoder.generate(toyRequest([first], 9))));
  expect(settled.map(({ reason }) => reason.message)).toEqual(['out of memory', 'out of memory']);
  expect((await decoder.generate(toyRequest([1], 9))).output).toHaveLength(9);
});

test("where a pass is slow and a row cheap, a wide tree of the draft model's choices gives more than its chain", async () => {
  const tokensPerPass = async (isWide) => {
    const clock = { ms: 0 };
    const target = truthful(clock, { plainPassMs: 2000, tokenMs: 10 });
    // It has the true token first or second, and does not know which.
    const torn = (tokens) =>
      oneHot(SIZE, truth(tokens)).map((logit, token) =>
        token === (truth(tokens) + 1) % SIZE ? 11.7 + seeded(tokens.length).next() / 2 : logit,
      );
    const draft = toyModel(SIZE, torn, clock, { plainPassMs: 5, tokenMs: 0.5 });
    const decoder = await toyDecoder({
      target,
      draft,
      clock,
      policy: { branches: isWide, isWide, insistOnModel: true },
    });
    decoder.target.costs.fit(2000, 48, 2470);
    return 300 / (await decoder.generate(toyRequest([1], 300))).stats.passes;
  };
  expect(await tokensPerPass(true)).toBeGreaterThan(1.8 * (await tokensPerPass(false)));
});
