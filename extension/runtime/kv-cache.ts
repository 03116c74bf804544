import { type Sequence, sharedPrefixLength } from '../speculation/model';
import { type CachePlan, KvRows, type Run, type StoredSequence } from './kv-rows';

/** One sequence in buffers of its own. */
export class KvCache implements Sequence, StoredSequence {
  readonly tokens: number[] = [];
  rows: KvRows;
  /** Grows whenever the rows after `tokens` may have changed. */
  version = 0;
  /** The tokens of the last pass, whose rows lie after those of `tokens`. */
  private passed: readonly number[] = [];

  constructor(plan: CachePlan, capacity: number) {
    this.rows = new KvRows(plan, capacity);
  }

  /** Makes room for a pass over `tokens`. */
  beginPass(tokens: readonly number[]): void {
    this.rows = this.rows.withRoom(this.tokens.length, tokens.length);
    this.passed = tokens;
    this.version++;
  }

  truncate(length: number): void {
    this.tokens.length = Math.min(length, this.tokens.length);
    this.passed = [];
    this.version++;
  }

  keep(path: readonly number[]): void {
    if (path.some((row) => row >= this.passed.length)) throw new Error('keep() takes rows of the last pass.');
    const start = this.tokens.length;
    path.forEach((row, i) => {
      this.rows.copy(start + i, this.rows, start + row, 1);
      this.tokens.push(this.passed[row]);
    });
    this.passed = [];
  }

  copyFrom(sequence: Sequence, length: number): void {
    const source = sequence as Sequence & StoredSequence;
    this.truncate(Math.min(length, sharedPrefixLength(this.tokens, source.tokens)));
    this.rows = this.rows.withRoom(this.tokens.length, length - this.tokens.length);
    for (const { first, count } of source.runsOf(this.tokens.length, length)) {
      const start = this.tokens.length;
      this.rows.copy(start, source.rows, first, count);
      for (const token of source.tokens.slice(start, start + count)) this.tokens.push(token);
    }
  }

  runsOf(start: number, end: number): Run[] {
    return [{ first: start, count: end - start }];
  }
}
