import type { LanguageModel, Logits, Pass, Sequence } from '../speculation/model';
import type { CachedSequence } from './cached-sequence';
import type { OnnxModel } from './model';

/** The target's own sequence, and drafted tokens. To the target, those are rows of a pass that it has not kept. */
class Overlay implements Sequence {
  /** The drafted tokens, as rows of `drafted`. */
  private path: number[] = [];
  /** Every row that has been passed since the target's sequence last changed. */
  private drafted: Pick<Pass, 'tokens' | 'parents'> = { tokens: [], parents: [] };
  /** Where the last pass starts in `drafted`. */
  private offset = 0;
  private written: { base?: CachedSequence; version?: number } = {};

  constructor(private readonly current: () => CachedSequence) {}

  /** The target's next pass writes over the drafted rows. */
  private get base(): CachedSequence {
    const base = this.current();
    if (base !== this.written.base || base.version !== this.written.version) this.path = [];
    return base;
  }

  get tokens(): number[] {
    return this.base.tokens.concat(this.path.map((row) => this.drafted.tokens[row]));
  }

  truncate(length: number): void {
    const addedLength = length - this.base.tokens.length;
    if (addedLength < 0) throw new Error("A draft cannot rewind the target's cache.");
    this.path = this.path.slice(0, addedLength);
  }

  keep(path: readonly number[]): void {
    this.path.push(...path.map((row) => this.offset + row));
  }

  /** Runs `pass` on the target's sequence, below the drafted tokens. */
  async pass(pass: Pass, run: (base: CachedSequence, pass: Pass) => Promise<Logits[]>): Promise<Logits[]> {
    const { base, drafted } = this;
    const last = this.path.at(-1) ?? -1;
    const offset = (this.offset = last + 1);
    this.drafted = {
      tokens: [...drafted.tokens.slice(0, offset), ...pass.tokens],
      parents: [...drafted.parents.slice(0, offset), ...pass.parents.map((parent) => offset + parent)],
    };
    const wanted = pass.wanted.map((row) => offset + row);
    const logits = await run(base, { ...this.drafted, wanted, known: offset + (pass.known ?? 0) });
    this.written = { base, version: base.version };
    return logits;
  }
}

/** A model with some blocks left out, on its own weights and on the cache of `current` (arXiv:2309.08168). */
export class SkippingModel implements LanguageModel<Overlay> {
  readonly vocabularySize: number;
  readonly contextLength: number;
  private readonly skipped: ReadonlySet<string>;

  constructor(
    private readonly model: OnnxModel,
    skipped: readonly string[],
    private readonly current: () => CachedSequence,
  ) {
    this.vocabularySize = model.vocabularySize;
    this.contextLength = model.contextLength;
    this.skipped = new Set(skipped);
  }

  createSequence(): Overlay {
    return new Overlay(this.current);
  }

  pass(sequence: Overlay, pass: Pass, signal?: AbortSignal): Promise<Logits[]> {
    return sequence.pass(pass, (base, whole) => this.model.pass(base, whole, signal, this.skipped));
  }
}
