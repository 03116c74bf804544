import { sharedPrefixLength } from '../../speculation/model';
import { CachedSequence } from '../cached-sequence';

/** The keys and values of one sequence: a buffer on the GPU for each, of every layer, [1, kvHeads, capacity, headWidth]. */
export interface GpuRows {
  readonly capacity: number;
  /** By the graph's input name. They are made before the first run that needs them. */
  buffers?: Record<string, number>;
}

/** Rows of `source` are to be written to `target` from its row `to` on. With `endsSource`, that is freed afterwards. */
export interface RowCopy {
  source: GpuRows;
  rows: number[];
  target: GpuRows;
  to: number;
  endsSource?: boolean;
}

/** A sequence whose cache lies on the GPU. What it is told to move waits in the back end's `copies`, in order, until the next pass of any sequence. */
export class GpuCache extends CachedSequence {
  rows: GpuRows;

  constructor(
    capacity: number,
    private readonly backend: { readonly copies: RowCopy[] },
  ) {
    super();
    this.rows = { capacity };
  }

  /** Keeps the first `used` rows, and makes sure that `count` more fit. */
  makeRoom(used: number, count: number): void {
    if (used + count <= this.rows.capacity) return;
    const [source, target] = [this.rows, { capacity: Math.ceil((used + count) * 1.5) }];
    this.backend.copies.push({ source, rows: [...new Array<number>(used).keys()], target, to: 0, endsSource: true });
    this.rows = target;
  }

  copyFrom(source: this, length: number): void {
    this.truncate(Math.min(length, sharedPrefixLength(this.tokens, source.tokens)));
    const to = this.tokens.length;
    const added = source.tokens.slice(to, length);
    this.makeRoom(to, added.length);
    this.backend.copies.push({ source: source.rows, rows: added.map((_, index) => to + index), target: this.rows, to });
    for (const token of added) this.tokens.push(token);
  }

  protected moveSlot(to: number, from: number): void {
    const [{ rows }, { copies }] = [this, this.backend];
    const last = copies.at(-1);
    const goesOn =
      last?.source === rows && last.target === rows && last.to + last.rows.length === to && from > last.rows.at(-1)!;
    if (goesOn) last.rows.push(from);
    else copies.push({ source: rows, rows: [from], target: rows, to });
  }
}
