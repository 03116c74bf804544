import { type CopyableSequence, type Sequence, sharedPrefixLength } from './model';

/** Where a model keeps its sequences between requests. */
export interface SequenceCache {
  /** The sequence that was used last. */
  readonly latest: Sequence;
  /** How many of the first `tokens` need no prefill. */
  cachedLength(tokens: readonly number[]): number;
  /** The sequence that best serves `tokens`, cut to what is cached of their first `most`. */
  take(tokens: readonly number[], most: number): Sequence;
  /** Drops every prompt that is not in use. */
  clear(): void;
}

export interface PrefixCacheOptions {
  /** How many prompts stay cached, where each needs a KV cache of its own. */
  sequences?: number;
  /** A sequence that would lose more tokens than this is copied instead of cut, as it may be another user's. */
  mostLostTokens?: number;
  /** What its sequences may hold together. Idle ones are emptied, and requests wait, to keep to that. */
  mostTokens?: number;
  /** Where sequences share pages, their number does not count. Idle ones are kept while all their pages hold no more than this. */
  keptTokens?: number;
}

/** Bounds the search for the longest prefix. */
const MOST_BRANCHES = 64;
/** A tail of up to this many tokens is not worth a branch. */
const SHORT_TAIL = 16;

/**
 * The prompts that a model has prefilled, found by their tokens. Where sequences share pages, they are the branches of a
 * tree. The least recently used one is evicted, which frees the pages that are its alone.
 */
export class PrefixCache<S extends CopyableSequence = CopyableSequence> implements SequenceCache {
  /** The most recently used first. */
  private readonly sequences: S[];
  /** With the length that each may reach. */
  private readonly held = new Map<Sequence, number>();
  private readonly isTree: boolean;
  private readonly mostSequences: number;

  constructor(
    private readonly create: () => S,
    private readonly options: PrefixCacheOptions,
    private readonly usedSlots: () => number | undefined = () => undefined,
  ) {
    this.isTree = options.keptTokens !== undefined && usedSlots() !== undefined;
    this.mostSequences = Math.max(options.sequences ?? 1, this.isTree ? MOST_BRANCHES : 0);
    this.sequences = [create()];
  }

  get latest(): S {
    return this.sequences[0];
  }

  get mostTokens(): number {
    return this.options.mostTokens ?? Infinity;
  }

  /** Whether `take` has a sequence to give, one that no request holds or a new one, and that may reach `length`. */
  hasRoomFor(length: number): boolean {
    const promised = [...this.held.values()].reduce((sum, promise) => sum + promise, length);
    return this.held.size === 0 || (this.held.size < (this.options.sequences ?? 1) && promised <= this.mostTokens);
  }

  cachedLength(tokens: readonly number[]): number {
    return Math.max(...this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens)));
  }

  take(tokens: readonly number[], most: number): S {
    const lengths = this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens));
    const shared = Math.max(...lengths);
    const equals = this.sequences.filter((_, index) => lengths[index] === shared);
    const best = equals.find((sequence) => !this.held.has(sequence)) ?? equals[0];
    const lost = best.tokens.length - shared;
    // A prompt that merely starts like another takes a sequence of its own, and leaves that one whole. A mere tail is cut.
    const startsAlike = shared < lost && (this.isTree ? lost > SHORT_TAIL : shared < tokens.length / 4);
    const isAnother = startsAlike || lost > (this.options.mostLostTokens ?? Infinity);
    const taken = isAnother || this.held.has(best) ? this.spare() : best;
    if (taken === best) taken.truncate(Math.min(shared, most));
    else taken.copyFrom(best, Math.min(shared, most));
    this.markUsed(taken);
    this.evictFor(taken, tokens.length);
    return taken;
  }

  markUsed(sequence: Sequence): void {
    const index = this.sequences.findIndex((candidate) => candidate === sequence);
    if (index >= 0) this.sequences.unshift(...this.sequences.splice(index, 1));
  }

  /** Keeps `take` from changing the sequence, until it is released. It may grow to `length`. */
  hold(sequence: Sequence, length = 0): void {
    this.held.set(sequence, length);
    this.evictFor(sequence, length);
  }

  release(sequence: Sequence): void {
    this.held.delete(sequence);
  }

  clear(): void {
    for (const sequence of this.sequences) if (!this.held.has(sequence)) sequence.truncate(0);
  }

  private evictFor(growing: Sequence, length: number): void {
    const { sequences, held, isTree } = this;
    const sumOf = (count: (sequence: Sequence) => number): number =>
      sequences.reduce((sum, sequence) => sum + count(sequence), 0);
    const toCome = sumOf((sequence) =>
      Math.max(0, (sequence === growing ? length : (held.get(sequence) ?? 0)) - sequence.tokens.length),
    );
    const isOver = (): boolean =>
      isTree
        ? this.usedSlots()! + toCome > this.options.keptTokens!
        : sumOf(({ tokens }) => tokens.length) + toCome > this.mostTokens;
    for (const sequence of sequences.toReversed())
      if (sequence !== growing && !held.has(sequence) && isOver()) sequence.truncate(0);
  }

  /** An empty sequence, a new one while there is room, or else the least recently used. */
  private spare(): S {
    const free = this.sequences.filter((sequence) => !this.held.has(sequence));
    const empty = free.find((sequence) => sequence.tokens.length === 0);
    if (empty) return empty;
    if (this.sequences.length >= this.mostSequences) return free[free.length - 1];
    this.sequences.push(this.create());
    return this.sequences[this.sequences.length - 1];
  }
}
