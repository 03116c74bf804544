import { closerOf, scanBrackets } from '../brackets';
import { type Cursor, isBlank, isOnlyClosers, nextCode, statementAround } from '../cursor';
import type { Insertion } from './closers';

/** Offsets of the closers that have no opener, or one of another kind. */
function wrongClosers(text: string): number[] {
  return scanBrackets(text)
    .closings.filter(({ at, openedAt }) => openedAt < 0 || closerOf(text[openedAt]) !== text[at])
    .map(({ at }) => at);
}

function isBalanced(text: string): boolean {
  return wrongClosers(text).length === 0 && scanBrackets(`${text}\n`).open.length === 0;
}

/** Whether the insertion leaves a line that had its closers with one too many or too few, or crosses two brackets. */
function breaksLine({ lineBefore, lineAfter }: Cursor, { text, replaced }: Insertion): boolean {
  const before = scanBrackets(lineBefore + lineAfter, lineBefore.length);
  const changed = lineBefore + text + lineAfter.slice(replaced);
  const after = scanBrackets(changed, lineBefore.length);
  if (after.isCrossed) return !before.isCrossed;
  // At the end of a line, later lines may close what is opened, and earlier ones may have opened what is closed.
  if (!/[)\]}"'`]/.test(lineAfter)) return false;
  const unopened = [before, after].map((scan) => scan.closings.filter(({ openedAt }) => openedAt < 0).length);
  // A line may end by opening a block, as in `if (▌)` with `ready) {`.
  const leftOpen = after.open.filter((at) => at < changed.trimEnd().length - 1 || changed[at] !== '{');
  return leftOpen.length > before.open.length || unopened[1] > unopened[0];
}

/** Whether the top-level statement was balanced, and the insertion gives it a closer too many. */
function closesTooMuch(cursor: Cursor, { text, replaced }: Insertion): boolean {
  const { above, lineBefore, lineAfter, below } = cursor;
  if (!/[)\]}]/.test(text)) return false;
  const { before, after } = statementAround(cursor);
  // Where the editor adds no closers, those of the cursor's line are still to come.
  const owed = scanBrackets(lineBefore).open.map((at) => closerOf(lineBefore[at]));
  const filler = ['', owed.reverse().join('')].find((closers) => isBalanced(before + closers + after));
  if (filler === undefined) return false;
  const changed = before + text + after.slice(replaced);
  const [at] = wrongClosers(changed);
  if (at === undefined) return false;
  // A `)` on a line that opens nothing may end a list's number, a shell pattern or a smiley.
  const lineUpTo = changed.slice(changed.lastIndexOf('\n', at) + 1, at + 1);
  if (at < before.length + text.length && /^[^(]*[^(\s]\)$/.test(lineUpTo)) return false;
  // Something may be open from before the statement, such as a namespace.
  const wrongWith = (line: string): number => wrongClosers([...above, lineBefore + line, ...below].join('\n')).length;
  return wrongWith(text + lineAfter.slice(replaced)) > wrongWith(filler + lineAfter);
}

export function breaksBrackets(cursor: Cursor, insertion: Insertion): boolean {
  return breaksLine(cursor, insertion) || closesTooMuch(cursor, insertion);
}

/** The text without its last closers, if the next line of the file starts with the first of them. */
export function dropClosersBelow(cursor: Cursor, text: string): string {
  const next = nextCode(cursor)?.trim()[0];
  if (!isBlank(cursor.lineAfter) || !closesTooMuch(cursor, { text, replaced: 0 })) return text;
  const start = cursor.lineBefore.length;
  const outer = scanBrackets(cursor.lineBefore + text, start).closings.find(
    ({ at, openedAt }) => at >= start && openedAt < 0,
  );
  const tail = outer ? text.slice(outer.at - start) : '';
  const kept = text.slice(0, text.length - tail.length).trimEnd();
  return tail[0] === next && isOnlyClosers(tail) && !isBlank(kept) ? kept : text;
}

/** A block up to its last line at which its own brackets are closed, or else its first line, as if it were no block. */
export function closedLines({ lineBefore }: Cursor, text: string): string {
  const ends = [...text.matchAll(/\S.*/g)].map(({ 0: line, index }) => index + line.length);
  if (ends.length < 2) return text;
  const isClosed = (end: number): boolean =>
    scanBrackets(`${lineBefore}${text.slice(0, end)}\n`).open.every((at) => at < lineBefore.length);
  return text.slice(0, ends.findLast(isClosed) ?? ends[0]);
}
