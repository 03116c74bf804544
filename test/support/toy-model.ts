import { expect } from 'vitest';
import { Controller } from '../../extension/speculation/controller';
import { Decoder } from '../../extension/speculation/decoder';
import { DecodeLoop } from '../../extension/speculation/loop';
import { Reader } from '../../extension/speculation/reader';
import { Sampler } from '../../extension/speculation/sampler';
import { seeded } from './random';

/** A model whose logits are a function of the tokens so far. Its passes move `clock` on by what `costs` says. */
export function toyModel(vocabularySize, logitsAfter, clock = { ms: 0 }, costs = { stepMs: 10, tokenMs: 1 }) {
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
      clock.ms += costs.stepMs + costs.tokenMs * (rows - 1);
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

export async function toyDecoder({
  target,
  draft,
  lookups = [],
  policy = {},
  clock = { ms: 0 },
  sequences = 1,
  mostJobs = 1,
}) {
  const [reader, draftReader] = [target, draft].map(
    (model) => model && new Reader(model, { now: () => clock.ms, sequences }),
  );
  await reader.warmUp();
  await draftReader?.warmUp();
  const model = draft && {
    name: 'model',
    reader: draftReader,
    loadMs: 0,
    sleeps: 0,
    wake: async () => draftReader,
    async sleep() {
      this.sleeps++;
    },
  };
  return new Decoder(
    reader,
    { lookups, model },
    new Controller(reader.costs, { length: 'auto', branches: false, insistOnModel: false, ...policy }),
    new DecodeLoop(reader, mostJobs),
  );
}

export function toyRequest(prompt, maxTokens, { sampling = { temperature: 0 }, draw, ...rules } = {}) {
  return {
    prompt,
    rules: { maxTokens, allowed: () => undefined, isStop: () => false, isComplete: () => false, ...rules },
    sampler: new Sampler(sampling, draw),
    hints: { nearby: [], deleted: [] },
  };
}
