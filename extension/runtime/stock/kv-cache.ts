import { sharedPrefixLength } from '../../speculation/model';
import { CachedSequence } from '../cached-sequence';
import { type CachePlan, KvRows } from './kv-rows';

/** One sequence in buffers of its own. */
export class KvCache extends CachedSequence {
  rows: KvRows;

  constructor(plan: CachePlan, capacity: number) {
    super();
    this.rows = new KvRows(plan, capacity);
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
