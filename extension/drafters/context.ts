import type { LookupDrafter } from '../speculation/drafter';
import type { DrafterDescriptor } from './descriptor';
import { Matches, type MatchOdds } from './matches';

/** After a logistic fit to SmolLM2-1.7B's greedy output at 30 cursors in pip, Go's modload and undici. */
const ODDS: MatchOdds = { constant: 0.2, length: 0.05, logLength: 0.27, logShare: 1.72, logCount: 0.33 };

/** Continues the longest earlier occurrences of the last tokens: in the prompt, the output and the rest of the file. */
export const contextDrafter: LookupDrafter = {
  name: 'context',
  propose(tokens, hints, isAllowed) {
    const matches = new Matches(tokens, isAllowed).scan(tokens);
    for (const text of hints.nearby) matches.scan(text);
    return matches.guesses(ODDS);
  },
};

export const context: DrafterDescriptor = {
  name: 'context',
  rank: 10,
  summary: 'Continues text that occurs earlier in the prompt, the output or the rest of the file',
  colour: 'green',
  create: () => contextDrafter,
};
