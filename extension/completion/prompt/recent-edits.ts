// The user's last edits, as a passage of the prompt.
import type { FileHunk } from '../../documents/history/hunks';
import type { Cursor } from '../cursor';
import type { Chunk } from './frame';

/** How many of the last edits may be shown, and how many lines of each of their sides. */
export const PROMPTED_EDITS = 4;
const MOST_LINES = 12;

function isAtCursor({ path, line, newLines }: FileHunk, cursor: Cursor): boolean {
  return path === cursor.path && line <= cursor.line && cursor.line <= line + newLines.length;
}

function marked(mark: string, lines: readonly string[]): string {
  return lines
    .slice(0, MOST_LINES)
    .map((line) => `${mark}${line}\n`)
    .join('');
}

/** The latest edits that fit `budget` tokens, as a diff. What is being typed at the cursor is left out, so that a keystroke changes nothing. */
export function recentEdits(
  cursor: Cursor,
  nameOf: (path: string) => string,
  budget: number,
  count: (text: string) => number,
): Chunk[] {
  let text = '';
  for (const edit of (cursor.edits ?? []).toReversed()) {
    const added = isAtCursor(edit, cursor) ? [] : edit.newLines;
    if (edit.oldLines.length + added.length === 0) continue;
    const diff = `@@ ${nameOf(edit.path)}\n${marked('-', edit.oldLines)}${marked('+', added)}`;
    if (count(diff + text) <= budget) text = diff + text;
  }
  return text ? [{ name: 'recent.diff', text }] : [];
}
