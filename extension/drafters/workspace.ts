import type { LookupDrafter } from '../speculation/drafter';
import { Matches, type MatchOdds } from './matches';
import type { SuffixIndex } from './suffix-index';

/** A logistic fit to SmolLM2-1.7B's greedy output on the benchmark's tuning repositories. */
const ODDS: MatchOdds = [-1.5, 0.82, 1.49, 0.57];

/** Continues matches in the workspace's other files. The file being completed comes with the request, which is newer. */
export function workspaceDrafter(index: SuffixIndex): LookupDrafter {
  return {
    name: 'workspace',
    propose(tokens, hints, isAllowed) {
      const matches = new Matches(tokens, isAllowed);
      index.find(tokens, matches, hints.path);
      return matches.guesses(ODDS);
    },
  };
}
