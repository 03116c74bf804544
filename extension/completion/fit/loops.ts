// Text in which a model repeats itself.
import { isOnlyClosers } from '../../syntax/lines';
import { type Cursor, isBlank } from '../cursor';

/** Four copies of a short run with a letter in it, at the end of a text. */
export const LOOP_IN_LINE = /(?=.{0,40}\p{L})(.{8,40}?)\1{3}$/u;
const LONGEST_LOOP_LINES = 4;
const NEARBY_ROWS = 20;

/** Whether the text ends in a loop. A row of like cells is none for as long as a row above has as many. */
export function loopsInLine({ above }: Cursor, text: string): boolean {
  const unit = LOOP_IN_LINE.exec(text.slice(-160))?.[1];
  if (unit === undefined) return false;
  let run = unit;
  while (text.endsWith(unit + run)) run += unit;
  return !above.slice(-NEARBY_ROWS).some((line) => line.includes(run));
}

/** Whether each of three lines is the one before it with the same text added. */
function grows([first, second, third]: readonly string[]): boolean {
  const added = second.slice(first.length);
  return !isBlank(first) && !isBlank(added) && second === first + added && third === second + added;
}

/** The number of last lines that repeat the ones before them, or 0. */
export function repeatedLines(lines: readonly string[]): number {
  if (lines.length >= 3 && grows(lines.slice(-3))) return 2;
  for (let period = 1; period <= LONGEST_LOOP_LINES && period * 2 <= lines.length; period++) {
    const last = lines.slice(-period).join('\n');
    if (!isOnlyClosers(last) && last === lines.slice(-2 * period, -period).join('\n')) return period;
  }
  return 0;
}
