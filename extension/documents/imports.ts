import { IMPORT } from '../syntax/imports/statements';

/** No import statement is taken to be longer, so a scan that goes this far past a place has all that start before it. */
const LONGEST_STATEMENT = 4096;

/** A document's import statements from its top down. Text is scanned once, and again only if it changes. */
export class ImportScan {
  private found: { offset: number; statement: string }[] = [];
  /** The start of the first line that has not been scanned. */
  private scannedTo = 0;

  /** The statements that start before `end`, in a document that has `text`. */
  before(text: string, end: number): string[] {
    if (end > this.scannedTo) this.scan(text, end);
    return this.found.filter(({ offset }) => offset < end).map(({ statement }) => statement);
  }

  /** Is told that `text` is about to change at `offset`. */
  forgetFrom(text: string, offset: number): void {
    const safe = offset - LONGEST_STATEMENT;
    if (safe >= this.scannedTo) return;
    this.scannedTo = safe > 0 ? text.lastIndexOf('\n', safe - 1) + 1 : 0;
    this.found = this.found.filter((found) => found.offset < this.scannedTo);
  }

  private scan(text: string, end: number): void {
    const start = this.scannedTo;
    this.scannedTo = text.indexOf('\n', end) + 1 || text.length;
    for (const { 0: statement, index } of text.slice(start, this.scannedTo + LONGEST_STATEMENT).matchAll(IMPORT)) {
      // The copy keeps no version of the whole text in memory.
      if (start + index < this.scannedTo)
        this.found.push({ offset: start + index, statement: structuredClone(statement) });
    }
  }
}
