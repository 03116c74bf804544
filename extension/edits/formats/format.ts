// What an edit model is shown, and how its answer is read. A format is data and two pure functions.
import type { Segment } from '../../completion/generator';
import type { Position } from '../../documents/document';
import type { FileHunk } from '../../documents/history/hunks';

/** One of the user's edits, with up to three lines on each side. */
export interface EditInContext extends FileHunk {
  above: readonly string[];
  below: readonly string[];
}

/** Paths are relative to the workspace. */
export interface Scene {
  path: string;
  lines: readonly string[];
  cursor: Position;
  /** The latest last. */
  edits: readonly EditInContext[];
}

export interface WindowPrompt {
  segments: Segment[];
  /** The lines that the model may change, from the one with the number `line`. */
  line: number;
  oldLines: readonly string[];
  /** What the model writes where it changes nothing, to draft from. */
  unchanged: Segment[];
}

export interface EditFormat {
  /** The most edits that a prompt has. */
  mostEdits: number;
  /** The marks that an answer may hold, and the texts that end one. */
  marks: readonly string[];
  stops: readonly string[];
  promptFor(scene: Scene): WindowPrompt;
  /** The window's new lines, from an answer without its stop. Undefined for an answer that is not in the format. */
  read(answer: string, oldLines: readonly string[]): readonly string[] | undefined;
}

/** The lines from number `first` as one text, with the mark at the cursor if that is among them. */
export function withCursor(lines: readonly string[], first: number, cursor: Position, mark: string): Segment[] {
  const [text, at] = [lines.join('\n'), cursor.line - first];
  if (!(at in lines)) return [text];
  const offset = [...lines.slice(0, at), lines[at].slice(0, cursor.character)].join('\n').length;
  return [text.slice(0, offset), { mark }, text.slice(offset)];
}

/** Models differ in how many line feeds they end with, so the window keeps the empty lines at its end. */
export function asWindow(text: string, oldLines: readonly string[]): string[] {
  const written = text.split('\n');
  const endOf = (lines: readonly string[]): number => lines.findLastIndex(Boolean) + 1;
  return [...written.slice(0, endOf(written)), ...oldLines.slice(endOf(oldLines))];
}
