import { LRUCache } from 'lru-cache';
import type { Embedding } from './embedding';

/** Vocabularies list their commonest tokens first. In a replay a sixth beat both a third and the whole. */
export const SHORT_HEAD_SHARE = 1 / 6;
const CACHED_ROWS = 2048;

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

  /** Fills `rows` from the graph's `scores` [rows, graphRows] and the head's input `normed` [rows, width]. */
  complete(rows: readonly Float32Array[], scores: Float32Array, normed: Float32Array, text: readonly number[]): void {
    const { graphRows } = this;
    const rare = new Set(text.filter((token) => token >= graphRows));
    rows.forEach((logits, row) => {
      logits.set(scores.subarray(row * graphRows, (row + 1) * graphRows));
      logits.fill(-Infinity, graphRows);
      for (const token of rare) {
        const weights = this.weights.memo(token);
        let logit = 0;
        for (let i = 0, first = row * weights.length; i < weights.length; i++) logit += weights[i] * normed[first + i];
        logits[token] = logit;
      }
    });
  }

  close(): void {
    this.head.close();
  }
}
