import type { LookupDrafter } from '../../speculation/drafter';
import type { DrafterDescriptor } from '../descriptor';
import { Matches, type MatchOdds } from '../matches';
import type { SuffixIndex } from './suffix-index';

/** After a logistic fit to SmolLM2-1.7B's greedy output at 30 cursors in pip, Go's modload and undici. */
const ODDS: MatchOdds = { constant: -1.5, length: 0, logLength: 0.82, logShare: 1.49, logCount: 0.57 };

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

export const workspace: DrafterDescriptor = {
  name: 'workspace',
  rank: 20,
  summary: "Continues text from the workspace's other files, nearest first",
  needs: 'up to 64 MB',
  colour: 'blue',
  usesIndex: true,
  create: workspaceDrafter,
};
