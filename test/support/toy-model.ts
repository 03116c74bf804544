import { expect } from 'vitest';
import { Controller } from '../../extension/speculation/controller/controller';
import { ModelRunner } from '../../extension/speculation/model-runner';
import { Sampler } from '../../extension/speculation/sampler';
import { Scheduler } from '../../extension/speculation/scheduler';
import { seeded } from './random';

/** A model whose logits are a function of the tokens so far. Its passes move `clock` on by what `costs` says. */
export function toyModel(vocabularySize, logitsAfter, clock = { ms: 0 }, costs = { plainPassMs: 10, tokenMs: 1 }) {
  return {
    vocabularySize,
    contextLength: 100_000,
    passes: [],
    createSequence: () => ({
      tokens: [],
      passed: [],
      truncate(length) {
        this.tokens.length = Math.min(length, this.tokens.length);
      },
      keep(path) {
        this.tokens.push(...path.map((row) => this.passed[row]));
      },
      copyFrom(source, length) {
        this.tokens = source.tokens.slice(0, length);
      },
    }),
    async pass(sequence, pass) {
      return (await this.passAll([{ sequence, pass }]))[0];
    },
    async passAll(parts) {
      const rows = parts.reduce((sum, { pass }) => sum + pass.tokens.length - (pass.known ?? 0), 0);
      this.passes.push(rows);
      clock.ms += costs.plainPassMs + costs.tokenMs * (rows - 1);
      return parts.map(({ sequence, pass: { tokens, parents, wanted, known = 0 } }) => {
        expect(tokens.slice(0, known)).toEqual(sequence.passed.slice(0, known));
        sequence.passed = tokens;
        const pathTo = (row) => (row < 0 ? sequence.tokens : [...pathTo(parents[row]), tokens[row]]);
        return wanted.map((row) => Float32Array.from(logitsAfter(pathTo(row))));
      });
    },
  };
}

/** Logits that depend, at random but repeatably, on the last `memory` tokens. */
export const randomLogits =
  (size, seed, spread = 3, memory = 50) =>
  (tokens) => {
    const random = seeded(tokens.slice(-memory).reduce((hash, token) => (Math.imul(hash, 31) + token + 1) | 0, seed));
    return Array.from({ length: size }, () => random.next() * spread);
  };

export const oneHot = (size, token) => Array.from({ length: size }, (_, i) => (i === token ? 12 : 0));

/** A scheduler on toy models, bound to one speculator. */
export async function toyDecoder({
  target,
  draft,
  lookups = [],
  policy = {},
  clock = { ms: 0 },
  sequences = 1,
  mostGenerations = 1,
}) {
  const [runner, draftRunner] = [target, draft].map(
    (model) => model && ModelRunner.withPrefixCache(model, { now: () => clock.ms, sequences }),
  );
  await runner.warmUp();
  await draftRunner?.warmUp();
  const model = draft && {
    name: 'model',
    runner: draftRunner,
    loadMs: 0,
    sleeps: 0,
    wake: async () => draftRunner,
    async sleep() {
      this.sleeps++;
    },
  };
  const scheduler = new Scheduler(runner, mostGenerations);
  const speculator = {
    drafters: { lookups, model },
    controller: new Controller(runner.costs, { length: 'auto', branches: false, insistOnModel: false, ...policy }),
  };
  return {
    ...speculator,
    target: runner,
    generate: (request, signal?) => scheduler.generate(request, speculator, signal),
    readAhead: (prompt, signal?) => scheduler.readAhead(prompt, speculator, signal),
  };
}

export function toyRequest(prompt, maxTokens, { sampling = { temperature: 0 }, draw, ...rules } = {}) {
  return {
    prompt,
    rules: { maxTokens, allowed: () => undefined, isStop: () => false, isComplete: () => false, ...rules },
    sampler: new Sampler(sampling, draw),
    hints: { nearby: [], deleted: [] },
  };
}
