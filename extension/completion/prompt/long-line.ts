import type { Cursor } from '../cursor';

/** Shares of the context size. A line past `long` crowds out most of the frame, and each side is cut to its own. */
export const LINE_SHARES = { long: 1 / 4, before: 1 / 4, after: 1 / 8 };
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
  if (fits(lineBefore + lineAfter, contextSize * LINE_SHARES.long, count)) return undefined;
  return {
    ...cursor,
    lineBefore: endWithin(lineBefore, contextSize * LINE_SHARES.before, count),
    lineAfter: startWithin(lineAfter, contextSize * LINE_SHARES.after, count),
  };
}
