// A change around or between parts that stay, as from `Optional[A]` to `A | None`, with those parts as holes.
import { trimmed } from '../../../documents/history/hunks';
import { partnersIn } from '../../../syntax/brackets';
import type { Named } from '../../../syntax/language';
import { indexOfRun, isSolid, isWord, tokensOf } from '../../../syntax/tokens';

/** A token, or the number of a hole. */
type Item = string | number;

export interface Pattern {
  from: readonly Item[];
  to: readonly Item[];
  /** What the example had in each hole. */
  holes: readonly (readonly string[])[];
  /** The nearest token before it that is no space. */
  previous: string | undefined;
}

/** Matching tries each way to fill them. */
const MOST_HOLES = 3;
const QUOTE = /^["'`]$/;

/** A line's tokens, which can be walked with a string or a pair of brackets as one step. */
class Line {
  readonly partners: readonly (number | undefined)[];
  readonly tokens: readonly string[];

  constructor(text: string, file: Named) {
    this.tokens = tokensOf(text.trim());
    this.partners = partnersIn(this.tokens, file);
  }

  /** Whether each bracket and quote from `start` up to `end` has its partner there, on the given side. */
  isClosed(start: number, end: number, side: 'left' | 'right'): boolean {
    return this.partners
      .slice(start, end)
      .every((partner) => partner === undefined || (side === 'left' ? partner >= start : partner < end));
  }

  /** Where an expression from `start` may end, the nearest first. A chain such as `a.b(c)` has no operator or space. */
  endsFrom(start: number, isChain: boolean): number[] {
    const { tokens, partners } = this;
    if (QUOTE.test(tokens[start - 1] ?? '') && partners[start - 1]! > start) return [partners[start - 1]!];
    const ends: number[] = [];
    if (tokens[start - 1] === '.' || !(isWord(tokens[start]) || partners[start]! > start)) return ends;
    for (let at = start; at < tokens.length && tokens[at] !== ',' && !(partners[at]! < at); at++) {
      at = partners[at] ?? at;
      const isOperand = isWord(tokens[at]) || partners[at] !== undefined;
      if (isChain && !isOperand && tokens[at] !== '.') break;
      if (isOperand && !/^[([]$/.test(tokens[at + 1] ?? '')) ends.push(at + 1);
    }
    return ends;
  }

  solidBefore(index: number): string | undefined {
    return this.tokens.slice(0, index).findLast(isSolid);
  }
}

/** Undefined where the change keeps no part of what it covers. */
export function patternOf(oldText: string, newText: string, file: Named): Pattern | undefined {
  const [before, after] = [oldText, newText].map((text) => new Line(text, file));
  const change = trimmed({ line: 0, oldLines: before.tokens, newLines: after.tokens });
  const growth = after.tokens.length - before.tokens.length;
  let [start, end] = [change.line, change.line + change.oldLines.length];
  const isClosed = (side: 'left' | 'right'): boolean =>
    before.isClosed(start, end, side) && after.isClosed(start, end + growth, side);
  while (!isClosed('left') || !isClosed('right')) {
    if (isClosed('right')) start--;
    else end++;
  }
  const from: Item[] = [];
  const to: Item[] = after.tokens.slice(start, end + growth);
  const holes: string[][] = [];
  for (let at = start; at < end;) {
    const kept = before
      .endsFrom(at, false)
      .map((stop) => before.tokens.slice(at, stop))
      .findLast((run) => at + run.length <= end && indexOfRun(to, run) >= 0);
    from.push(kept ? holes.length : before.tokens[at]);
    if (kept) to.splice(indexOfRun(to, kept), kept.length, holes.push(kept) - 1);
    at += kept?.length ?? 1;
  }
  return holes.length > 0 && holes.length <= MOST_HOLES
    ? { from, to, holes, previous: before.solidBefore(start) }
    : undefined;
}

/** What fills the holes of `items` if they match from `at`, and where the match ends. */
function match(
  line: Line,
  at: number,
  items: readonly Item[],
  isFirst: boolean,
): { end: number; fillings: string[] } | undefined {
  if (items.length === 0) return { end: at, fillings: [] };
  const [item, ...rest] = items;
  if (typeof item === 'string') return line.tokens[at] === item ? match(line, at + 1, rest, false) : undefined;
  const ends = line.endsFrom(at, isFirst || rest.length === 0);
  for (const end of rest.length > 0 ? ends : ends.slice(-1)) {
    const found = match(line, end, rest, false);
    if (found) return { end: found.end, fillings: [line.tokens.slice(at, end).join(''), ...found.fillings] };
  }
  return undefined;
}

/** The line with each match replaced. A pattern that only wraps fits what begins as its hole did, or stands after the same word. */
export function fill(text: string, { from, to, holes, previous }: Pattern, file: Named): string {
  const line = new Line(text, file);
  const fits = (at: number): boolean =>
    from.length > 1 || line.tokens[at] === holes[0][0] || (isWord(previous) && line.solidBefore(at) === previous);
  const isDone = (at: number): boolean => to.length > 1 && match(line, at, to, true) !== undefined;
  let filled = '';
  for (let at = 0; at < line.tokens.length;) {
    const found = fits(at) && !isDone(at) ? match(line, at, from, true) : undefined;
    filled += found
      ? to.map((item) => (typeof item === 'string' ? item : found.fillings[item])).join('')
      : line.tokens[at];
    at = found?.end ?? at + 1;
  }
  return text.replace(text.trim(), () => filled);
}
