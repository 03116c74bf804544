import { type Sequence, sharedPrefixLength } from './model';

export interface ParkingOptions {
  /** How many prompts stay read. */
  sequences?: number;
  /** A sequence that would lose more tokens than this is copied instead of cut, as it may be another user's. */
  mostLostTokens?: number;
}

/** The prompts that a model has read, each in a cache of its own. The one unused for longest makes room. */
export class Parking {
  /** The latest first. */
  private readonly sequences: Sequence[];
  private readonly held = new Set<Sequence>();

  constructor(
    private readonly create: () => Sequence,
    private readonly options: ParkingOptions,
  ) {
    this.sequences = [create()];
  }

  get latest(): Sequence {
    return this.sequences[0];
  }

  get hasRoom(): boolean {
    return this.held.size < (this.options.sequences ?? 1);
  }

  /** How many of the first `tokens` need no reading. */
  knownLength(tokens: readonly number[]): number {
    return Math.max(...this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens)));
  }

  /** The sequence that best serves `tokens`, cut to what is known of their first `most`. It needs `hasRoom`. */
  take(tokens: readonly number[], most: number): Sequence {
    const lengths = this.sequences.map((sequence) => sharedPrefixLength(sequence.tokens, tokens));
    const shared = Math.max(...lengths);
    const equals = this.sequences.filter((_, index) => lengths[index] === shared);
    const best = equals.find((sequence) => !this.held.has(sequence)) ?? equals[0];
    const lost = best.tokens.length - shared;
    // A prompt that merely starts like another file's takes a sequence of its own, and leaves that one whole.
    const isAnother = (shared < tokens.length / 4 && shared < lost) || lost > (this.options.mostLostTokens ?? Infinity);
    const taken = isAnother || this.held.has(best) ? this.spare() : best;
    if (taken === best) taken.truncate(Math.min(shared, most));
    else taken.copyFrom(best, Math.min(shared, most));
    this.use(taken);
    return taken;
  }

  use(sequence: Sequence): void {
    this.sequences.unshift(...this.sequences.splice(this.sequences.indexOf(sequence), 1));
  }

  /** Keeps `take` from changing the sequence, until it is released. */
  hold(sequence: Sequence): Sequence {
    this.held.add(sequence);
    return sequence;
  }

  release(sequence: Sequence): void {
    this.held.delete(sequence);
  }

  /** Drops every prompt that nobody holds. */
  forget(): void {
    for (const sequence of this.sequences) if (!this.held.has(sequence)) sequence.truncate(0);
  }

  /** An empty sequence, a new one while there is room, or else the one unused for longest. */
  private spare(): Sequence {
    const free = this.sequences.filter((sequence) => !this.held.has(sequence));
    const empty = free.find((sequence) => sequence.tokens.length === 0);
    if (empty) return empty;
    if (this.sequences.length >= (this.options.sequences ?? 1)) return free[free.length - 1];
    this.sequences.push(this.create());
    return this.sequences[this.sequences.length - 1];
  }
}
