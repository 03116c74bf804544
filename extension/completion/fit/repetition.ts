import { type Cursor, isOnlyClosers, nextCode } from '../cursor';
import { CLOSES_BLOCK } from './extent';

/** An annotation or the start of a comment, which each of several definitions may have. */
const HEADS_DEFINITION = /^\s*(@|#\[|\[\w.*\]$|\/\*\*$)/;

/** Whether the suggestion only writes the next line of the file again, or one more of a run of equal lines. */
export function repeatsNeighbour(cursor: Cursor, text: string): boolean {
  const { above, lineBefore, lineAfter } = cursor;
  if (!isOnlyClosers(lineAfter)) return false;
  const written = (text.startsWith('\n') ? text.replace(/^\n+/, '') : lineBefore + text).trimEnd();
  const next = nextCode(cursor)?.trimEnd();
  if (HEADS_DEFINITION.test(written) && written.trim() !== cursor.below[0]?.trim()) return false;
  if (isOnlyClosers(written) || CLOSES_BLOCK.test(written)) return written === next;
  return (
    written.trim() === next?.trim() ||
    (above.length >= 2 && above.slice(-2).every((line) => line.trimEnd() === written))
  );
}
