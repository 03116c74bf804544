import { existsSync } from 'node:fs';
import { namesDrafter } from '../../protocol/drafters';
import type { LookupDrafter } from '../../speculation/drafter';
import { expandPath } from '../../store/home';
import type { DrafterDescriptor } from '../descriptor';
import { Matches, type MatchOdds } from '../matches';
import { Datastore } from './file';
import { usualDatastore, vocabularyOf } from './location';

/** The workspace drafter's odds, lowered since this code is less like the user's. The controller corrects them. */
const ODDS: MatchOdds = { constant: -2, length: 0, logLength: 0.82, logShare: 1.49, logCount: 0.57 };

/** Continues matches in a large body of code on the disk, as in REST (arXiv:2311.08252). */
export function datastoreDrafter(file: Datastore): LookupDrafter {
  return {
    name: 'datastore',
    isSlow: true,
    propose(tokens, _, isAllowed) {
      const matches = new Matches(tokens, isAllowed);
      file.find(tokens, matches);
      return matches.guesses(ODDS);
    },
  };
}

export const datastore: DrafterDescriptor = {
  name: 'datastore',
  rank: 50,
  summary: 'Continues text from a large body of code on the disk',
  needs: 'a build, under Foredraft: Advanced',
  colour: 'orange',
  isAskedFor: (options) => options.datastore !== '',
  load({ target, options }) {
    const vocabulary = vocabularyOf(target);
    const path = options.datastore ? expandPath(options.datastore) : usualDatastore(vocabulary);
    if (!options.datastore && !namesDrafter(options, 'datastore') && !existsSync(path))
      return { absence: 'none has been built' };
    const file = Datastore.open(path, vocabulary);
    return { create: () => datastoreDrafter(file), release: () => file.close() };
  },
};
