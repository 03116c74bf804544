import type { CopyableSequence, Pass } from '../speculation/model';

/** A sequence's tokens lie in the first slots of its KV cache. The rows of its last pass lie in the slots after them. */
export abstract class CachedSequence implements CopyableSequence {
  readonly tokens: number[] = [];
  /** Grows whenever the slots after `tokens` may have changed. */
  version = 0;
  private passed: readonly number[] = [];

  /** A pass that fails or is cancelled leaves no rows to keep, and has touched none of `tokens`. */
  beginPass({ known = 0 }: Pass): void {
    if (known > this.passed.length) throw new Error('The known rows of a pass must be rows of the last one.');
    this.passed = this.passed.slice(0, known);
    this.version++;
  }

  endPass({ tokens }: Pass): void {
    this.passed = tokens;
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
      if (row !== i) this.moveSlot(start + i, start + row);
      this.tokens.push(this.passed[row]);
    });
    this.truncate(Infinity);
  }

  abstract copyFrom(source: this, length: number): void;

  protected abstract moveSlot(to: number, from: number): void;
}

/** What a row of a pass attends to, besides itself. */
export interface Lineage {
  /** The row attends to this many of the sequence's tokens, */
  prefix: number;
  /** and these earlier rows of the pass, in order. Its position is the number of both. */
  ancestors: readonly number[];
}

/** The ancestry of each row of a pass that follows `length` tokens. */
export function lineagesOf({ parents }: Pass, length: number): Lineage[] {
  const lineages: Lineage[] = [];
  for (const parent of parents) {
    const above = lineages[parent];
    lineages.push(
      parent < 0
        ? { prefix: length + 1 + parent, ancestors: [] }
        : { prefix: above.prefix, ancestors: [...above.ancestors, parent] },
    );
  }
  return lineages;
}
