import { quantile } from '../extension/bench/report';
import { chainPass, extend, type LanguageModel, range } from '../extension/speculation/model';

const ROUNDS = 9;
/** A longer pass is prefill, and wants one row of logits. */
const LONGEST_VERIFIED = 32;

/** The median milliseconds of a pass of each size, after `cachedTokens`. The models take turns. */
export async function passTimes(
  models: readonly LanguageModel[],
  sizes: readonly number[],
  cachedTokens: number,
): Promise<number[][]> {
  const tokens = range(0, Math.max(cachedTokens, ...sizes)).map((i) => 40 + ((i * 37) % 200));
  const runs = models.map((model) => ({
    model,
    sequence: model.createSequence(),
    times: sizes.map((): number[] => []),
  }));
  for (const { model, sequence } of runs) await extend(model, sequence, tokens.slice(0, cachedTokens), 0);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, size] of sizes.entries()) {
      for (const { model, sequence, times } of runs) {
        const startMs = performance.now();
        await model.pass(sequence, chainPass(tokens.slice(0, size), size <= LONGEST_VERIFIED ? size : 1));
        times[index].push(performance.now() - startMs);
      }
    }
  }
  return runs.map(({ times }) => times.map((all) => quantile(all, 0.5)));
}
