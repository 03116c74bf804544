// Where an edit's new lines are drawn. A decoration cannot push lines apart, so they stand as a block beside the lines at the place.

/** In columns: the space before the block, and how far right it may start. It covers the end of a line that is longer. */
const BLOCK = { gap: 3, lastStart: 72 };

export interface BlockRow {
  line: number;
  text: string;
  /** From the end of the line to the block, in columns. */
  margin: number;
}

function withSpaces(text: string, tabSize: number): string {
  return text.split('\t').reduce((head, piece) => head + ' '.repeat(tabSize - (head.length % tabSize)) + piece);
}

/** A row for each new line, from line `first` of the document. In a shorter document, the last row has those that are left. */
export function blockOf(
  newLines: readonly string[],
  first: number,
  document: { lineCount: number; lineAt(line: number): { text: string } },
  tabSize: number,
): BlockRow[] {
  const count = Math.min(newLines.length, document.lineCount);
  const start = Math.min(first, document.lineCount - count);
  const spaced = newLines.map((text) => withSpaces(text, tabSize));
  const texts = [...spaced.slice(0, count - 1), spaced.slice(count - 1).join(' ↵ ')];
  const widths = texts.map((_, index) => withSpaces(document.lineAt(start + index).text, tabSize).length);
  const column = Math.min(BLOCK.lastStart, Math.max(...widths) + BLOCK.gap);
  const width = Math.max(...texts.map(({ length }) => length));
  return texts.map((text, index) => ({
    line: start + index,
    text: `+ ${text.padEnd(width)} `,
    margin: column - widths[index],
  }));
}
