// Replays real changes as `bench --edits` does, and prints a JSON line for each place: its features, and whether the author changed it so.
// Usage: node scripts/run-source.mjs scripts/edit-places.ts FOLDER... > places.jsonl
import { isAuthors } from '../extension/bench/changes';
import { changesUpTo, stepsOf } from '../extension/bench/replay';
import { examplesIn } from '../extension/edits/history/examples';
import { changesOnlySpaces } from '../extension/edits/history/hunks';
import { placesIn } from '../extension/edits/ranking/search';

/** So that no repository outweighs the others. */
const STEPS_A_FOLDER = 400;

for (const folder of process.argv.slice(2))
  for (const change of changesUpTo(folder, STEPS_A_FOLDER))
    for (const { request, pending } of stepsOf(change.path, change)) {
      const { file, edits } = request;
      const search = { ...request, examples: examplesIn(edits), problems: [], fileAt: () => file };
      for (const place of placesIn(file, search).filter((one) => !changesOnlySpaces(one)))
        console.log(JSON.stringify({ isRight: isAuthors(place, pending), features: place.features }));
    }
