import type { Cursor } from '../cursor';

/** A longer line is cut, and has a frame of this share of the context size. What follows the cursor keeps half as much. */
export const LINE_SHARE = 1 / 4;
/** An ordinary line stays whole, however small the context size is. */
const LEAST_LINE_TOKENS = 128;
/** The start of the line goes in steps of this share of its characters or so, and typing seldom moves it. */
const STEP_SHARE = 1 / 4;
/** No token is longer on average. */
const MOST_CHARACTERS_A_TOKEN = 16;

type CountTokens = (text: string) => number;

function fits(text: string, budget: number, count: CountTokens): boolean {
  return text.length <= budget * MOST_CHARACTERS_A_TOKEN && count(text) <= budget;
}

function endWithin(text: string, budget: number, count: CountTokens): string {
  let start = 0;
  while (!fits(text.slice(start), budget, count)) {
    const step = 2 ** Math.max(0, Math.floor(Math.log2((text.length - start) * STEP_SHARE)));
    start += step - (start % step);
  }
  return text.slice(start).replace(/^\p{Surrogate}/u, '');
}

function startWithin(text: string, budget: number, count: CountTokens): string {
  return fits(text, budget, count)
    ? text
    : startWithin(text.slice(0, text.length >> 1), budget, count).replace(/\p{Surrogate}$/u, '');
}

/** The cursor with its line cut to the context size, if that line is a long one. */
export function cutLongLine(cursor: Cursor, contextSize: number, count: CountTokens): Cursor | undefined {
  const { lineBefore, lineAfter } = cursor;
  const budget = Math.max(LEAST_LINE_TOKENS, contextSize * LINE_SHARE);
  if (fits(lineBefore + lineAfter, budget, count)) return undefined;
  return {
    ...cursor,
    lineBefore: endWithin(lineBefore, budget, count),
    lineAfter: startWithin(lineAfter, budget / 2, count),
  };
}
