// Changes of whole lines.
import type { TextDocument } from 'vscode-languageserver-textdocument';

/** `newLines` stands in the place of `oldLines`, from the line with this number on. Lines count from 0 and have no ends. */
export interface Hunk {
  line: number;
  oldLines: readonly string[];
  newLines: readonly string[];
}

export interface FileHunk extends Hunk {
  path: string;
}

export interface SourceFile {
  path: string;
  languageId?: string;
  lines: readonly string[];
}

export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
}

/** From the line with the number `first` to that with the number `last`. */
export function linesIn(document: TextDocument, first: number, last: number): string[] {
  return linesOf(document.getText({ start: { line: first, character: 0 }, end: { line: last, character: Infinity } }));
}

/** Without the lines at its two ends that stay as they are. */
export function trimmed<H extends Hunk>(hunk: H): H {
  const { line, oldLines, newLines } = hunk;
  const most = Math.min(oldLines.length, newLines.length);
  let [head, tail] = [0, 0];
  while (head < most && oldLines[head] === newLines[head]) head++;
  while (tail < most - head && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  return {
    ...hunk,
    line: line + head,
    oldLines: oldLines.slice(head, oldLines.length - tail),
    newLines: newLines.slice(head, newLines.length - tail),
  };
}

export function applied(lines: readonly string[], { line, oldLines, newLines }: Hunk): string[] {
  return [...lines.slice(0, line), ...newLines, ...lines.slice(line + oldLines.length)];
}

/** The hunk that takes this one back, in lines that start at number `first`. */
export function inverseOf({ line, oldLines, newLines }: Hunk, first = 0): Hunk {
  return { line: line - first, oldLines: newLines, newLines: oldLines };
}

/** A file's lines from number `first` on, as they were before those of the `edits` that start among them. */
export function undone(lines: readonly string[], first: number, edits: readonly Hunk[]): readonly string[] {
  return edits
    .filter(({ line }) => first <= line && line < first + lines.length)
    .sort((a, b) => b.line - a.line)
    .map((edit) => inverseOf(edit, first))
    .reduce(applied, lines);
}

export function changesOnlySpaces({ oldLines, newLines }: Pick<Hunk, 'oldLines' | 'newLines'>): boolean {
  return oldLines.join('').replace(/\s/g, '') === newLines.join('').replace(/\s/g, '');
}
