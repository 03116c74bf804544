import type { Matches } from '../matches';

/** Lengths of the runs that are hashed, longest first. A match is found through the longest that it covers. */
const RUNS = [8, 4, 2];
/** Places tried for each run, latest first. It bounds a lookup whatever the size of the index. */
const MOST_PLACES = 48;
const SEPARATOR = -1;
const FIRST_CAPACITY = 1 << 14;

/** The tokens, a link for each run length, and at most as much again for the hash tables. */
export const INDEX_BYTES_PER_TOKEN = 4 + RUNS.length * 4 * 1.5;

function hashRun(tokens: ArrayLike<number>, end: number, length: number): number {
  let hash = 0;
  for (let i = end - length; i < end; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ tokens[i], 0x9e3779b1);
  return hash ^ (hash >>> 16);
}

/**
 * Finds where the end of a text occurs in many files. Files lie end to end in one array, and hash chains link the places
 * that follow the same run of tokens. A file is removed by blanking it; its room comes back when the array is rebuilt.
 */
export class SuffixIndex {
  /** Tokens of the files that are indexed, with a separator after each. */
  size = 0;
  private tokens = new Int32Array(0);
  private end = 0;
  /** For each run length: the latest place by hash, and by place the one before it. 0 ends a chain. */
  private chains: { latest: Int32Array; earlier: Int32Array }[] = [];
  private readonly files = new Map<string, { start: number; end: number }>();

  constructor(readonly mostTokens: number) {}

  has(path: string): boolean {
    return this.files.has(path);
  }

  /** Adds or replaces a file. Gives false, and leaves the file out, if there is no room. */
  set(path: string, tokens: ArrayLike<number>): boolean {
    this.delete(path);
    const needed = this.size + tokens.length + 1;
    if (needed > this.mostTokens) return false;
    if (this.end + tokens.length + 1 > this.tokens.length) {
      // The spare tenth keeps a full index from being rebuilt at every edit.
      this.rebuild(Math.ceil(Math.min(this.mostTokens * 1.1, Math.max(FIRST_CAPACITY, needed * 2))));
    }
    this.append(path, tokens);
    return true;
  }

  delete(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.tokens.fill(SEPARATOR, file.start, file.end);
    this.size -= file.end - file.start;
    this.files.delete(path);
  }

  /** Offers `matches` the places that follow the last of `tokens`, outside the file `skipped`. */
  find(tokens: readonly number[], matches: Matches, skipped?: string): void {
    const skip = skipped === undefined ? undefined : this.files.get(skipped);
    for (const [order, { latest, earlier }] of this.chains.entries()) {
      const run = RUNS[order];
      if (tokens.length < run) continue;
      let found = false;
      let place = latest[hashRun(tokens, tokens.length, run) & (latest.length - 1)];
      for (let tried = 0; place > 0 && tried < MOST_PLACES; place = earlier[place], tried++) {
        if (skip && place >= skip.start && place < skip.end) continue;
        if (matches.consider(this.tokens, place, run) > 0) found = true;
      }
      if (found) return;
    }
  }

  private append(path: string, tokens: ArrayLike<number>): void {
    const start = this.end;
    this.tokens.set(tokens, start);
    this.tokens[start + tokens.length] = SEPARATOR;
    this.end += tokens.length + 1;
    this.size += tokens.length + 1;
    this.files.set(path, { start, end: this.end });
    for (const [order, { latest, earlier }] of this.chains.entries()) {
      for (let place = start + RUNS[order]; place < this.end - 1; place++) {
        const slot = hashRun(this.tokens, place, RUNS[order]) & (latest.length - 1);
        earlier[place] = latest[slot];
        latest[slot] = place;
      }
    }
  }

  private rebuild(capacity: number): void {
    const old = this.tokens;
    const slots = 2 ** Math.max(0, Math.floor(Math.log2(capacity / 2)));
    this.tokens = new Int32Array(capacity);
    this.chains = RUNS.map(() => ({ latest: new Int32Array(slots), earlier: new Int32Array(capacity) }));
    this.end = this.size = 0;
    for (const [path, { start, end }] of [...this.files]) this.append(path, old.subarray(start, end - 1));
  }
}
