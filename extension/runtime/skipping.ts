import type { LanguageModel, Logits, Pass, Sequence } from '../speculation/model';
import type { KvCache } from './kv-cache';
import type { OnnxModel } from './model';

/** The target's own sequence, and drafted tokens whose rows lie in the same buffers just after it. */
class Overlay implements Sequence {
  private ahead: number[] = [];
  private passed: readonly number[] = [];
  /** The cache and its version when `ahead` was written. The target's next pass writes over those rows. */
  private written: { cache?: KvCache; version?: number } = {};

  constructor(private readonly base: () => KvCache) {}

  get tokens(): number[] {
    const cache = this.base();
    if (cache !== this.written.cache || cache.version !== this.written.version) this.ahead = [];
    return cache.tokens.concat(this.ahead);
  }

  truncate(length: number): void {
    const own = length - this.base().tokens.length;
    if (own < 0) throw new Error("A draft cannot rewind the target's cache.");
    this.ahead = this.ahead.slice(0, own);
  }

  /** Its passes are chains, so the rows are in place already. */
  keep(path: readonly number[]): void {
    this.ahead.push(...path.map((row) => this.passed[row]));
  }

  copyFrom(): never {
    throw new Error('There is one overlay.');
  }

  /** Gives the cache, and how many of its rows a pass over `tokens` follows. */
  beginPass(tokens: readonly number[]): { cache: KvCache; past: number } {
    const [cache, past] = [this.base(), this.tokens.length];
    cache.rows = cache.rows.withRoom(past, tokens.length);
    this.passed = tokens;
    this.written = { cache, version: cache.version };
    return { cache, past };
  }
}

/** A model with some blocks left out, on its own weights and on the cache of `current` (arXiv:2309.08168). */
export class SkippingModel implements LanguageModel {
  readonly vocabularySize: number;
  readonly contextLength: number;
  private readonly skipped: ReadonlySet<string>;

  constructor(
    private readonly model: OnnxModel,
    skipped: readonly string[],
    private readonly current: () => Sequence,
  ) {
    this.vocabularySize = model.vocabularySize;
    this.contextLength = model.contextLength;
    this.skipped = new Set(skipped);
  }

  createSequence(): Sequence {
    return new Overlay(this.current as () => KvCache);
  }

  pass(sequence: Sequence, pass: Pass): Promise<Logits[]> {
    const { cache, past } = (sequence as Overlay).beginPass(pass.tokens);
    return this.model.run(cache.rows, { ...pass, past }, this.skipped);
  }
}
