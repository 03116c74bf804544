import { type Cursor, isBlank, linesAbove } from './cursor';

const REMEMBERED = 4;
/** Shorter deletions are slips of the finger. */
const SHORTEST = 8;
/** Characters kept before a deletion, for a drafter to match, and of the deletion itself. */
const LEAD = 200;
const LONGEST = 4000;
/** Lines compared on each side of the cursor. */
const REACH = 200;

/** Notices text that was deleted between two requests in one file. People often write it again, changed a little. */
export class Deletions {
  recent: readonly string[] = [];
  private last: { path: string; start: number; text: string } | undefined;

  notice(cursor: Cursor): void {
    const { last } = this;
    const start =
      last?.path === cursor.path && Math.abs(cursor.line - REACH - last.start) < REACH / 2
        ? last.start
        : cursor.line - REACH;
    const before = linesAbove(cursor, start) + cursor.lineBefore;
    const after = [cursor.lineAfter, ...cursor.below.slice(0, REACH)].join('\n');
    const text = before + after;
    if (last?.path === cursor.path && last.start === start && last.text.startsWith(before)) {
      // What now follows the cursor stood further on, or the file ended there.
      const landmark = after.slice(0, LEAD);
      const end = isBlank(landmark) ? last.text.length - landmark.length : last.text.indexOf(landmark, before.length);
      if (end - before.length >= SHORTEST) this.remember(last.text, before.length, end);
    }
    this.last = { path: cursor.path, start, text };
  }

  private remember(text: string, start: number, end: number): void {
    this.recent = [...this.recent, text.slice(Math.max(0, start - LEAD), Math.min(end, start + LONGEST))].slice(
      -REMEMBERED,
    );
  }
}
