// Drafts the old text of a window that the model writes again. It serves next edit alone, so it is not in the list of drafters.
import type { LookupDrafter } from '../speculation/drafter';

/** After this many tokens in a row, the output is taken to be at that place of the old text. */
const SURE_RUN = 4;
/** By the length of the run so far, the chance that the output goes on as the old text does. Experience corrects them. */
const CHANCES = [0.2, 0.45, 0.7, 0.85, 0.96, 0.98, 0.99, 0.995];

interface Place {
  /** The index of the old token that would come next. */
  next: number;
  run: number;
}

/** Where the longest end of `output` up to `end` occurs in the old text from `from` on. Of equal ones, the first. */
function placeAgain(output: readonly number[], end: number, original: readonly number[], from: number): Place {
  let best = { next: from, run: 0 };
  for (let at = original.indexOf(output[end - 1], from); at >= 0; at = original.indexOf(output[end - 1], at + 1)) {
    let run = 1;
    while (run < Math.min(end, at + 1, CHANCES.length) && original[at - run] === output[end - 1 - run]) run++;
    if (run > best.run) best = { next: at + 1, run };
  }
  return best;
}

/** It only moves forwards from where it was last sure, so a line that occurs twice does not send it back. */
function placeAfter(output: readonly number[], original: readonly number[]): Place {
  let [place, sureUpTo] = [{ next: 0, run: CHANCES.length }, 0];
  for (const [index, token] of output.entries()) {
    const goesOn = place.run >= SURE_RUN && original[place.next] === token;
    place = goesOn ? { next: place.next + 1, run: place.run + 1 } : placeAgain(output, index + 1, original, sureUpTo);
    // A run that was found again may be a like line further down, so only one that has gone on is trusted.
    if (goesOn && place.run >= CHANCES.length) sureUpTo = place.next;
  }
  return place;
}

export const rewriteDrafter: LookupDrafter = {
  name: 'rewrite',
  propose(tokens, { rewrite }, isAllowed) {
    if (!rewrite) return [];
    const { next, run } = placeAfter(tokens.slice(rewrite.outputStart), rewrite.original);
    // A token that the old text lacks was inserted, or has taken the place of the next.
    return rewrite.original
      .slice(next, next + (run === 0 ? 2 : 1))
      .filter(isAllowed)
      .map((token) => ({ token, chance: CHANCES[Math.min(run, CHANCES.length - 1)] }));
  },
};
