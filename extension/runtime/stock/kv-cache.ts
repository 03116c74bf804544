import { sharedPrefixLength } from '../../speculation/model';
import { CachedSequence } from '../cached-sequence';
import { type CachePlan, KvRows } from './kv-rows';

/** One sequence in buffers of its own. */
export class KvCache extends CachedSequence {
  rows: KvRows;

  constructor(
    plan: CachePlan,
    private readonly capacity: number,
  ) {
    super();
    this.rows = new KvRows(plan, capacity);
  }

  /** A sequence that loses most of its tokens lets go of their memory. */
  override truncate(length: number): void {
    if (length < this.tokens.length / 4 && length < this.capacity) {
      const old = this.rows;
      this.rows = new KvRows(old.plan, this.capacity);
      this.rows.copy(0, old, 0, length);
    }
    super.truncate(length);
  }

  copyFrom(source: this, length: number): void {
    this.truncate(Math.min(length, sharedPrefixLength(this.tokens, source.tokens)));
    const start = this.tokens.length;
    this.rows = this.rows.withRoom(start, length - start);
    this.rows.copy(start, source.rows, start, length - start);
    for (const token of source.tokens.slice(start, length)) this.tokens.push(token);
  }

  protected moveSlot(to: number, from: number): void {
    this.rows.copy(to, this.rows, from, 1);
  }
}
