import { isOnlyClosers } from '../../syntax/lines';
import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import { type Cursor } from '../cursor';

/**
 * What a prompt takes from around the cursor. While the frame stays the same, typing only appends to the prompt, and
 * the model prefills just what was typed.
 */
export interface Frame {
  /** The passages that come first. */
  chunks: readonly Chunk[];
  /** What changes with most moves and edits. It stands before the line `split`, so that the lines above that stay cached. */
  late: readonly Chunk[];
  split: number;
  /** A comment with the file's path, for a template that has no place of its own for that. */
  heading?: string;
  /** The number of the first line that it takes from above the cursor. */
  start: number;
  /** For an infilling model: the line at which the file is split, and the text from the line after the cursor's. */
  anchor: number;
  suffix: string;
}

export interface Chunk {
  name: string;
  text: string;
  /** For a passage, its file. */
  path?: string;
}

type CountTokens = (text: string) => number;

const MOST_SUFFIX_TOKENS = 256;
/** The lines above start at the roundest line number within this share of their budget, so that start moves seldom. */
const START_SLACK = 0.35;
/** The anchor is the last line whose number is a multiple of this. */
const ANCHOR_GRID = 8;
/** A frame that is held may grow this far past its budget, and its anchor lie this many lines up. */
export const MOST_GROWTH = 1.25;
/** In a pause, a start is kept up to this share of the budget, which leaves room to type on. */
const KEPT_GROWTH = 1.15;
/** Of the lines between the split and the cursor. */
const NEAR_TOKENS = { least: 192, most: 384 };
const FURTHEST_ANCHOR = 32;
/** llama.vim and llama.vscode send 256 lines above the cursor. Well under that, a window starts where its file does. */
const USUAL_WINDOW = 250;
/** No token is longer on average, so a longer line cannot fit and need not be counted. */
const MOST_CHARACTERS_A_TOKEN = 16;

/**
 * Token counts of ever more of `lines`, for as long as they stay within `budget`. A line is counted together with the one
 * before it, since some tokenizers join a line feed to what precedes it, and others to what follows.
 */
function runningCounts(lines: readonly string[], budget: number, count: CountTokens, isUpwards = false): number[] {
  const counts: number[] = [];
  let [total, last] = [0, ''];
  for (const line of isUpwards ? lines.toReversed() : lines) {
    if (line.length > budget * MOST_CHARACTERS_A_TOKEN) break;
    total += count(isUpwards ? `${line}\n${last}` : `${last}\n${line}`) - count(last);
    if (total > budget) break;
    counts.push(total);
    last = line;
  }
  return counts;
}

function tokensIn({ suffix, chunks, late }: Pick<Frame, 'suffix' | 'chunks' | 'late'>, count: CountTokens): number {
  return [...chunks, ...late].reduce((sum, chunk) => sum + count(chunk.text), count(suffix));
}

function fitsIn(frame: Frame, { above, line }: Cursor, budget: number, count: CountTokens): boolean {
  const lines = line - frame.start;
  if (lines < 0 || lines > above.length) return false;
  return (
    runningCounts(above.slice(above.length - lines), budget - tokensIn(frame, count), count, true).length === lines
  );
}

/** The number in [least, most] that has the most factors of two. */
function roundest(least: number, most: number): number {
  let number = most;
  while (number > 0 && (number & (number - 1)) >= least) number &= number - 1;
  return number;
}

/** A start and an anchor that the lines' text chooses, between `most` and `least` lines up, so that they slide with it. */
function landmarks({ above, line }: Cursor, most: number, least: number): Pick<Frame, 'start' | 'anchor'> {
  const hashAt = (up: number): number =>
    crc32(above.slice(Math.max(0, above.length - up - 2), above.length - up).join('\n'));
  const isWhole = most === above.length && above.length < USUAL_WINDOW;
  let start = isWhole ? most : Math.min(least, Math.floor(most * (1 - START_SLACK)));
  for (let up = start + 1; up <= Math.min(most, above.length - 2); up++) if (hashAt(up) < hashAt(start)) start = up;
  let anchor = 0;
  while (anchor < Math.min(start, FURTHEST_ANCHOR) && hashAt(anchor) % ANCHOR_GRID !== 0) anchor++;
  return { start: line - start, anchor: line - anchor };
}

function suffixOf({ below }: Cursor, budget: number, count: CountTokens): string {
  const lines = below.slice(0, runningCounts(below, budget, count).length);
  return ['', ...lines, ''].join('\n').replace(/\n+$/, '\n');
}

/** The code after the cursor's line, from past any closers, so that it stays the same when Enter pushes one down. */
export function linesBelow({ below }: Cursor, budget: number, count: CountTokens): string {
  const first = below.findIndex((line) => !isOnlyClosers(line));
  const lines = first < 0 ? [] : below.slice(first);
  return lines
    .slice(0, runningCounts(lines, budget, count).length)
    .map((line) => `${line}\n`)
    .join('');
}

/** The frame for a context size of `budget` tokens. It does not depend on the cursor's own line. */
export function frameAt(
  cursor: Cursor,
  budget: number,
  infills: boolean,
  count: CountTokens,
  { chunks, late }: Pick<Frame, 'chunks' | 'late'>,
): Frame {
  const suffix = infills ? suffixOf(cursor, Math.min(MOST_SUFFIX_TOKENS, budget / 4), count) : '';
  const room = budget - tokensIn({ suffix, chunks, late }, count);
  const counts = runningCounts(cursor.above, room, count, true);
  const needed = counts.filter((total) => total <= room * (1 - START_SLACK)).length;
  if (cursor.isSliding) {
    const { start, anchor } = landmarks(cursor, counts.length, needed);
    return { chunks, late, start, split: start, anchor, suffix };
  }
  return startingAt(
    roundest(cursor.line - counts.length, cursor.line - needed),
    { chunks, late, suffix },
    cursor,
    count,
  );
}

/** The lines are split only where more of them stay cached for it than do not. */
function startingAt(
  start: number,
  frame: Omit<Frame, 'start' | 'split' | 'anchor'>,
  cursor: Cursor,
  count: CountTokens,
): Frame {
  const { above, line } = cursor;
  const counts =
    frame.late.length > 0 ? runningCounts(above.slice(above.length - (line - start)), Infinity, count, true) : [];
  const [least, most] = [NEAR_TOKENS.least, NEAR_TOKENS.most].map(
    (tokens) => counts.filter((total) => total <= tokens).length,
  );
  const near = roundest(line - most, line - least);
  const isWorthIt = least > 0 && counts.at(-1)! >= 2 * counts[line - near - 1];
  const split = isWorthIt ? near : start;
  return { ...frame, start, split, anchor: Math.max(split, line - (line % ANCHOR_GRID)) };
}

/** `fresh` with the start of `held`, which is cached. Undefined where that gives too many lines, or under half as many. */
export function continuing(
  held: Frame,
  fresh: Frame,
  cursor: Cursor,
  budget: number,
  count: CountTokens,
): Frame | undefined {
  const { line } = cursor;
  const isLongEnough = 2 * (line - held.start) >= line - fresh.start;
  if (!isLongEnough || !fitsIn({ ...fresh, start: held.start }, cursor, budget * KEPT_GROWTH, count)) return undefined;
  const frame = startingAt(held.start, fresh, cursor, count);
  return held.split <= frame.split && isDeepStrictEqual(held.late, frame.late)
    ? { ...frame, split: held.split }
    : frame;
}

function withoutLeadingClosers(suffix: string): string {
  const lines = suffix.split('\n');
  return lines
    .slice(
      Math.max(
        0,
        lines.findIndex((line) => !isOnlyClosers(line)),
      ),
    )
    .join('\n')
    .trimEnd();
}

/** Whether a frame made earlier may stand in for `fresh`. Closers that Enter pushed down do not outdate its suffix. */
export function stillFits(held: Frame, fresh: Frame, cursor: Cursor, budget: number, count: CountTokens): boolean {
  if (held.split > cursor.line || !fitsIn(held, cursor, budget * MOST_GROWTH, count)) return false;
  if (!held.suffix) return true;
  if (held.anchor > cursor.line || held.anchor < cursor.line - FURTHEST_ANCHOR) return false;
  const [oldText, newText] = [held.suffix, fresh.suffix].map(withoutLeadingClosers);
  return oldText && newText
    ? oldText.startsWith(newText) || newText.startsWith(oldText)
    : isOnlyClosers(oldText + newText);
}
