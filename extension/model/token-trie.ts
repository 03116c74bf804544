/** Whether some bytes pass a test, and whether all that start with them do the same. */
export interface Verdict {
  passes: boolean;
  isFinal: boolean;
}

/** Finds tokens by their first bytes, as latin1 strings. They are sorted, so those with a common start lie together. */
export class TokenTrie {
  /** The tokens that have no bytes. */
  readonly textless: readonly number[];
  private readonly sorted: number[];

  constructor(private readonly pieces: readonly string[]) {
    const ids = [...pieces.keys()];
    this.textless = ids.filter((id) => !pieces[id]);
    this.sorted = ids.filter((id) => pieces[id]).sort((a, b) => (pieces[a] < pieces[b] ? -1 : 1));
  }

  startingWith(bytes: string): number[] {
    const start = this.endOfRun(0, (piece) => piece < bytes);
    const end = this.endOfRun(start, (piece) => piece.startsWith(bytes));
    return this.sorted.slice(start, end);
  }

  /** The tokens with text that pass. `judge` is not asked about what follows a final verdict. */
  passing(judge: (bytes: string) => Verdict): number[] {
    const { pieces, sorted } = this;
    const runs: number[][] = [];
    const walk = (start: number, end: number, length: number): void => {
      for (let at = start, next; at < end; at = next) {
        const bytes = pieces[sorted[at]].slice(0, length);
        next = this.endOfRun(at, (piece) => piece.startsWith(bytes));
        const { passes, isFinal } = judge(bytes);
        const longer = isFinal ? next : this.endOfRun(at, (piece) => piece === bytes);
        if (passes) runs.push(sorted.slice(at, longer));
        walk(longer, next, length + 1);
      }
    };
    walk(0, sorted.length, 1);
    return ([] as number[]).concat(...runs);
  }

  /** The end of the run from `start` of the tokens for which `holds` does. */
  private endOfRun(start: number, holds: (piece: string) => boolean): number {
    let end = this.sorted.length;
    while (start < end) {
      const middle = (start + end) >> 1;
      if (holds(this.pieces[this.sorted[middle]])) start = middle + 1;
      else end = middle;
    }
    return start;
  }
}
