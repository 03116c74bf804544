import { type Cursor, nextCode } from '../cursor';
import { closesBlock, headsDefinition, isOnlyClosers } from '../../syntax/lines';

/** Whether the suggestion only writes the next line of the file again, or one more of a run of equal lines. */
export function repeatsNeighbour(cursor: Cursor, text: string): boolean {
  const { above, lineBefore, lineAfter } = cursor;
  if (!isOnlyClosers(lineAfter)) return false;
  const written = (text.startsWith('\n') ? text.replace(/^\n+/, '') : lineBefore + text).trimEnd();
  const next = nextCode(cursor)?.trimEnd();
  if (headsDefinition(written) && written.trim() !== cursor.below[0]?.trim()) return false;
  if (isOnlyClosers(written) || closesBlock(written)) return written === next;
  return (
    written.trim() === next?.trim() ||
    (above.length >= 2 && above.slice(-2).every((line) => line.trimEnd() === written))
  );
}
