import { chainPass, extend, type LanguageModel, type Pass, range, type Sequence, sharedPrefixLength } from './model';
import { PassCosts } from './pass-costs';

/** A prompt's tail of up to this many tokens is read in the pass that verifies the first draft. */
export const LONGEST_TAIL = 16;
/** Below this a prefill pass spends its time fetching weights; above that it gains nothing more. */
const PREFILL_TOKENS = { least: 8, most: 128 };

export interface ReaderOptions {
  /** How many prompts stay read. */
  sequences?: number;
  expectedLength?: number;
  now?: () => number;
}

export interface ReadOptions {
  /** How long a pass may take, which is how long a cancel may wait. */
  passMs: number;
  signal?: AbortSignal;
}

/** A model, the prompts that it has read, and what its passes cost. */
export class Reader {
  readonly costs = new PassCosts();
  readonly now: () => number;
  /** The one in use comes first. */
  private readonly sequences: Sequence[];

  constructor(
    readonly model: LanguageModel,
    private readonly options: ReaderOptions = {},
  ) {
    this.now = options.now ?? ((): number => performance.now());
    this.sequences = [model.createSequence(options.expectedLength)];
  }

  get sequence(): Sequence {
    return this.sequences[0];
  }

  /** Brings the weights into memory, and takes a first measure of the costs. */
  async warmUp(): Promise<void> {
    await this.model.pass(this.sequence, chainPass([0], 1));
    for (const size of [1, 4]) await this.pass(chainPass(new Array<number>(size).fill(0), size));
  }

  /** How many of the first `tokens` need no reading. */
  knownLength(tokens: readonly number[]): number {
    return Math.max(...this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens)));
  }

  /** Takes up the sequence that best serves `tokens`, cut to what it shares with the first `most`. Gives that length. */
  resume(tokens: readonly number[], most: number): number {
    const shared = this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens));
    let index = shared.indexOf(Math.max(...shared));
    // A prompt that merely starts like another file's takes a sequence of its own, and leaves that one whole.
    if (shared[index] < tokens.length / 4 && shared[index] < this.sequences[index].tokens.length / 2) {
      index = this.spareSequence();
    }
    this.sequences.unshift(...this.sequences.splice(index, 1));
    this.sequence.truncate(Math.min(shared[index] ?? 0, most));
    return this.sequence.tokens.length;
  }

  /** An empty sequence, a new one while there is room, or else the one unused for longest. */
  private spareSequence(): number {
    const empty = this.sequences.findIndex((sequence) => sequence.tokens.length === 0);
    if (empty >= 0) return empty;
    if (this.sequences.length < (this.options.sequences ?? 1)) {
      this.sequences.push(this.model.createSequence(this.options.expectedLength));
    }
    return this.sequences.length - 1;
  }

  /** Reads on from `resume` up to `end`, in short passes. What was read before a cancel stays read. */
  async read(tokens: readonly number[], end: number, { passMs, signal }: ReadOptions): Promise<void> {
    while (this.sequence.tokens.length < end && !signal?.aborted) {
      const fitting = Math.round(passMs / this.costs.prefillMs(PREFILL_TOKENS.least)) * PREFILL_TOKENS.least;
      // Each pass fetches all the weights, so passes are short only where a cancel may come.
      const size = Math.max(PREFILL_TOKENS.least, Math.min(PREFILL_TOKENS.most, signal ? fitting : Infinity));
      const start = this.sequence.tokens.length;
      const part = tokens.slice(start, Math.min(end, start + size));
      const startMs = this.now();
      await extend(this.model, this.sequence, part, 0);
      if (part.length === size) this.costs.observePrefill(size, this.now() - startMs);
    }
  }

  /** Gets ready for a pass that gives the logits after each of the last `count` tokens. Gives how many were reused. */
  async readUpToTail(tokens: readonly number[], count: number, options: ReadOptions): Promise<number> {
    const end = tokens.length - count;
    const reused = this.resume(tokens, end);
    if (reused < end - LONGEST_TAIL) await this.read(tokens, end, options);
    return reused;
  }

  async pass(pass: Pass): Promise<Float32Array[]> {
    const startMs = this.now();
    const logits = await this.model.pass(this.sequence, pass);
    this.costs.observe(pass.tokens.length, this.now() - startMs);
    return logits;
  }

  /** The logits after each of the last `count` tokens, or none if cancelled. */
  async logitsAfter(tokens: readonly number[], count: number, options: ReadOptions): Promise<Float32Array[]> {
    await this.readUpToTail(tokens, count, options);
    if (options.signal?.aborted) return [];
    const tail = tokens.slice(this.sequence.tokens.length);
    const logits = await this.pass(chainPass(tail, count));
    this.sequence.keep(range(0, tail.length));
    return logits;
  }

  /** Drops every prompt. */
  forget(): void {
    this.sequences.length = 1;
    this.sequence.truncate(0);
  }
}
