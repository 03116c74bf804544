// The user's last edits, as a passage of the prompt.
import type { FileHunk } from '../../documents/history/hunks';
import { type Cursor, isBlank } from '../cursor';
import type { Chunk } from './frame';

/** How many of the last edits may be shown, and how many lines of each of their sides. */
export const PROMPTED_EDITS = 4;
const MOST_LINES = 12;

/** An empty line after an edit becomes a part of it at the next key. */
function isAtCursor({ path, line, newLines }: FileHunk, cursor: Cursor): boolean {
  const end = line + newLines.length + Number(isBlank(cursor.lineBefore + cursor.lineAfter));
  return path === cursor.path && line <= cursor.line && cursor.line < end;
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
    if ([...edit.oldLines, ...added].every(isBlank)) continue;
    const diff = `@@ ${nameOf(edit.path)}\n${marked('-', edit.oldLines)}${marked('+', added)}`;
    if (count(diff + text) <= budget) text = diff + text;
  }
  return text ? [{ name: 'recent.diff', text }] : [];
}
