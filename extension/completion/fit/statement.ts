// Brackets that span lines. Where a quote does not close, the text was misread, and nothing is held against it.
import { isOnlyClosers } from '../../syntax/lines';
import { languageOf } from '../../syntax/languages/list';
import { type Cursor, isBlank, nextCode, statementAround } from '../cursor';
import { type BracketScan, closerOf, scanBrackets } from '../../syntax/brackets';
import type { Insertion } from './closers';

/** `wrong` has the offsets of closers that have no opener, or one of another kind. */
function scanLines(cursor: Cursor, text: string): BracketScan & { wrong: number[] } {
  const scan = scanBrackets(`${text}\n`, cursor);
  const wrong = scan.closings.filter(({ at, openedAt }) => openedAt < 0 || closerOf(text[openedAt]) !== text[at]);
  return { ...scan, wrong: wrong.map(({ at }) => at) };
}

/** Whether the top-level statement was balanced, and the insertion gives it a closer too many. */
export function closesTooMuch(cursor: Cursor, { text, replaced }: Insertion): boolean {
  const { above, lineBefore, lineAfter, below } = cursor;
  const written = text + lineAfter.slice(replaced);
  if (!/[)\]}]/.test(text) || scanLines(cursor, lineBefore + written).hasLoneQuote) return false;
  const { before, after } = statementAround(cursor);
  const changed = before + text + after.slice(replaced);
  const [at] = scanLines(cursor, changed).wrong;
  if (at === undefined) return false;
  // Where the editor adds no closers, those of the cursor's line are still to come.
  const owed = scanLines(cursor, lineBefore).open.map((at) => closerOf(lineBefore[at]));
  const filler = ['', owed.reverse().join('')].find((closers) => {
    const { open, wrong } = scanLines(cursor, before + closers + after);
    return open.length + wrong.length === 0;
  });
  if (filler === undefined) return false;
  // A `)` on a line that opens nothing may end a list's number, a shell pattern or a smiley.
  const lineUpTo = changed.slice(changed.lastIndexOf('\n', at) + 1, at + 1);
  if (at < before.length + text.length && /^[^(]*[^(\s]\)$/.test(lineUpTo)) return false;
  // Something may be open from before the statement, such as a namespace.
  const wrongWith = (rest: string): number =>
    scanLines(cursor, [...above, lineBefore + rest, ...below].join('\n')).wrong.length;
  return wrongWith(written) > wrongWith(filler + lineAfter);
}

/** The text without its last closers, if they are too many and the file's next line starts with the first of them. */
export function dropClosersBelow(cursor: Cursor, text: string): string {
  const { lineBefore, lineAfter } = cursor;
  if (!isBlank(lineAfter) || !closesTooMuch(cursor, { text, replaced: 0 })) return text;
  const at = scanLines(cursor, lineBefore + text).wrong.find((offset) => offset >= lineBefore.length) ?? Infinity;
  const [kept, tail] = [text.slice(0, at - lineBefore.length).trimEnd(), text.slice(at - lineBefore.length)];
  return isOnlyClosers(tail) && tail[0] === nextCode(cursor)?.trim()[0] && !isBlank(kept) ? kept : text;
}

/** Whether a bracket that the text opens is still open at its end. */
export function leavesOpen(cursor: Cursor, text: string): boolean {
  const { before } = statementAround(cursor);
  const { open, hasLoneQuote } = scanLines(cursor, before + text);
  return open.some((at) => at >= before.length) && !(hasLoneQuote && !languageOf(cursor).grammar);
}

/** A block up to its last line at which its own brackets are closed, or else its first line, as if it were no block. */
export function closedLines(cursor: Cursor, text: string): string {
  const ends = [...text.matchAll(/\S.*/g)].map(({ 0: line, index }) => index + line.length);
  if (ends.length < 2) return text;
  return text.slice(0, ends.findLast((end) => !leavesOpen(cursor, text.slice(0, end))) ?? ends[0]);
}
