// Replays real changes as `bench --edits` does, and prints a JSON line for each place that a change could lead to:
// its features, and whether the author changed it so. The first line has the features' names. Usage: edit-places.ts FOLDER
import { basename } from 'node:path';
import { isAuthors } from '../../extension/bench/authors-edits';
import { changesUpTo, stepsOf } from '../../extension/bench/steps';
import type { Features } from '../../extension/edits/ranking/features';
import { listChangesIn, placesIn } from '../../extension/edits/ranking/search';
import { changedNamesIn, renamesIn } from '../../extension/edits/sources/rename';
import { dropsDefinition, examplesToRepeat } from '../../extension/edits/sources/repeat/safety';
import { draftOf, promptFor } from '../../extension/edits/writing/rewrite';
import { loadScopeGrammars } from '../../extension/syntax/scopes/file-scopes';
import { Project } from '../../extension/syntax/scopes/project';

/** So that no repository outweighs the others. */
const STEPS = 400;
/** A longer file is parsed at each step for as long as several shorter ones. */
const MOST_LINES = 900;

const [folder] = process.argv.slice(2);
let names: (keyof Features)[] | undefined;
let changeNumber = 0;
for (const change of changesUpTo(folder, STEPS)) {
  if (change.before.length > MOST_LINES) continue;
  await loadScopeGrammars([change]);
  const source = { repository: basename(folder), change: changeNumber++ };
  for (const { request, made, pending } of stepsOf(change.path, change)) {
    const { file, edits } = request;
    const project = Project.ofOne({ ...file, text: file.lines.join('\n') });
    const changes = changedNamesIn(edits, project);
    const known = {
      examples: examplesToRepeat(edits, changes, renamesIn(changes, edits, project), project),
      fileAt: () => file,
    };
    for (const place of placesIn(file, { ...request, ...known, listChanges: listChangesIn(known), problems: [] })) {
      if (dropsDefinition(place, place.example, project)) continue;
      const { line, features } = place;
      if (!names) console.log(JSON.stringify((names = (Object.keys(features) as (keyof Features)[]).sort())));
      console.log(
        JSON.stringify({
          ...source,
          step: made.length,
          // The hunks above leave a line's distance from the end as it is.
          fromEnd: file.lines.length - line,
          isRight: isAuthors(place, pending, file.lines),
          draft: draftOf(place),
          prompt: promptFor(place, known.fileAt),
          features: names.map((name) => Math.round(features[name] * 1000) / 1000),
        }),
      );
    }
  }
}
