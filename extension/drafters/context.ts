import type { LookupDrafter } from '../speculation/drafter';
import { Matches, type MatchOdds } from './matches';

/** A logistic fit to SmolLM2-1.7B's greedy output on the benchmark's tuning repositories. */
const ODDS: MatchOdds = [0.2, 0.48, 1.73, 0.32];

/** Continues the longest earlier occurrences of the last tokens: in the prompt, the output and the rest of the file. */
export const contextDrafter: LookupDrafter = {
  name: 'context',
  propose(tokens, hints, isAllowed) {
    const matches = new Matches(tokens, isAllowed).scan(tokens);
    for (const text of hints.nearby) matches.scan(text);
    return matches.guesses(ODDS);
  },
};
