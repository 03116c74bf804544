import { LRUCache } from 'lru-cache';
import type { Logits, TopTokens } from '../speculation/model';
import type { Embedding } from './weights/embedding';

/** Vocabularies list their commonest tokens first. In a replay a sixth beat both a third and the whole. */
export const SHORT_HEAD_SHARE = 1 / 6;
const CACHED_ROWS = 2048;

/** `top`, which was found among the common tokens, with the `rare` ones counted in. */
function withRare(top: TopTokens, logits: Float32Array, rare: readonly number[]): TopTokens {
  const least = logits[top.tokens[top.tokens.length - 1]];
  const tokens = [...top.tokens, ...rare.filter((token) => logits[token] > least)].sort(
    (a, b) => logits[b] - logits[a],
  );
  const weightOf = (token: number): number => Math.exp(logits[token] - logits[tokens[0]]);
  const total = rare.reduce((sum, token) => sum + weightOf(token), weightOf(top.tokens[0]) / top.probability);
  return { tokens: tokens.slice(0, top.tokens.length), probability: 1 / total };
}

/**
 * A draft model's head, cut to likely tokens, as in FR-Spec. The graph scores the first rows, and this adds the
 * rarer tokens that occur in the text, since code reuses its own names. Every other token has no chance.
 */
export class ShortHead {
  private readonly weights: LRUCache<number, Float32Array>;

  constructor(
    private readonly head: Embedding,
    readonly graphRows: number,
  ) {
    this.weights = new LRUCache({ max: CACHED_ROWS, memoMethod: (token): Float32Array => head.lookUp([token]) });
  }

  /** Turns the graph's `scores`, each with the head's input as `hidden`, into the rows of `whole` [rows, vocabulary]. */
  complete(scores: readonly Logits[], text: readonly number[], whole: Float32Array): Logits[] {
    const { graphRows } = this;
    const size = whole.length / scores.length;
    const rare = [...new Set(text.filter((token) => token >= graphRows))];
    return scores.map((scored, row) => {
      const logits: Logits = whole.subarray(row * size, (row + 1) * size);
      const hidden = scored.hidden!;
      logits.set(scored);
      logits.fill(-Infinity, graphRows);
      for (const token of rare) {
        const weights = this.weights.memo(token);
        let logit = 0;
        for (let i = 0; i < weights.length; i++) logit += weights[i] * hidden[i];
        logits[token] = logit;
      }
      if (scored.top) logits.top = withRare(scored.top, logits, rare);
      return logits;
    });
  }

  close(): void {
    this.head.close();
  }
}
