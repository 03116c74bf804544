import { type Cursor, isBlank, isOnlyClosers } from '../cursor';

/** Whether the suggestion only writes the next line of the file again, or one more of a run of equal lines. */
export function repeatsNeighbour({ above, lineBefore, below }: Cursor, text: string): boolean {
  const written = (text.startsWith('\n') ? text.replace(/^\n+/, '') : lineBefore + text).trimEnd();
  const next = below.find((line) => !isBlank(line))?.trimEnd();
  if (isOnlyClosers(written)) return written === next;
  return (
    written.trim() === next?.trim() ||
    (above.length >= 2 && above.slice(-2).every((line) => line.trimEnd() === written))
  );
}
