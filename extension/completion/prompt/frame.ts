import { isOnlyClosers } from '../../syntax/lines';
import { crc32 } from 'node:zlib';
import { type Cursor } from '../cursor';

/**
 * What a prompt takes from around the cursor. While the frame stays the same, typing only appends to the prompt, and
 * the model prefills just what was typed.
 */
export interface Frame {
  /** Passages of other files. */
  chunks: readonly Chunk[];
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
}

type CountTokens = (text: string) => number;

const MOST_SUFFIX_TOKENS = 256;
/** The lines above start at the roundest line number within this share of their budget, so that start moves seldom. */
const START_SLACK = 0.35;
/** The anchor is the last line whose number is a multiple of this. */
const ANCHOR_GRID = 8;
/** A frame that is held may grow this far past its budget, and its anchor lie this many lines up. */
export const MOST_GROWTH = 1.25;
const FURTHEST_ANCHOR = 32;
/** llama.vim and llama.vscode send 256 lines above the cursor. Well under that, a window starts where its file does. */
const USUAL_WINDOW = 250;
/** No token is longer on average, so a longer line cannot fit and need not be counted. */
const MOST_CHARACTERS_A_TOKEN = 16;

/** Token counts of ever more of `lines`, for as long as they stay within `budget`. */
function runningCounts(lines: Iterable<string>, budget: number, count: CountTokens): number[] {
  const counts: number[] = [];
  let total = 0;
  for (const line of lines) {
    total += line.length > budget * MOST_CHARACTERS_A_TOKEN ? Infinity : count(`\n${line}`);
    if (total > budget) break;
    counts.push(total);
  }
  return counts;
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
  chunks: readonly Chunk[] = [],
): Frame {
  const suffix = infills ? suffixOf(cursor, Math.min(MOST_SUFFIX_TOKENS, budget / 4), count) : '';
  const room = budget - count(suffix) - chunks.reduce((sum, chunk) => sum + count(chunk.text), 0);
  const counts = runningCounts(cursor.above.toReversed(), room, count);
  const needed = counts.filter((total) => total <= room * (1 - START_SLACK)).length;
  if (cursor.isSliding) return { chunks, ...landmarks(cursor, counts.length, needed), suffix };
  const start = roundest(cursor.line - counts.length, cursor.line - needed);
  return { chunks, start, anchor: Math.max(start, cursor.line - (cursor.line % ANCHOR_GRID)), suffix };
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
  const lines = cursor.line - held.start;
  if (lines < 0 || lines > cursor.above.length) return false;
  const room =
    budget * MOST_GROWTH - count(held.suffix) - held.chunks.reduce((sum, chunk) => sum + count(chunk.text), 0);
  if (runningCounts(cursor.above.slice(cursor.above.length - lines), room, count).length < lines) return false;
  if (!held.suffix) return true;
  if (held.anchor > cursor.line || held.anchor < cursor.line - FURTHEST_ANCHOR) return false;
  const [oldText, newText] = [held.suffix, fresh.suffix].map(withoutLeadingClosers);
  return oldText && newText
    ? oldText.startsWith(newText) || newText.startsWith(oldText)
    : isOnlyClosers(oldText + newText);
}
