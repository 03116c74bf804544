import type { LookupDrafter } from '../../speculation/drafter';
import { Matches, type MatchOdds } from '../matches';
import type { Datastore } from './file';

/** Those of the workspace drafter, less a margin for code that is further from the user's. Experience corrects them. */
const ODDS: MatchOdds = { constant: -2, length: 0, logLength: 0.82, logShare: 1.49, logCount: 0.57 };

/** Continues matches in a large body of code on the disk, as in REST (arXiv:2311.08252). */
export function datastoreDrafter(datastore: Datastore): LookupDrafter {
  return {
    name: 'datastore',
    isSlow: true,
    propose(tokens, _, isAllowed) {
      const matches = new Matches(tokens, isAllowed);
      datastore.find(tokens, matches);
      return matches.guesses(ODDS);
    },
  };
}
