// Replays real changes as `bench --edits` does, and prints a JSON line for each place that a change could be repeated at:
// its features, and whether the author changed it so. Usage: edit-places.ts FOLDER...
import { basename } from 'node:path';
import { isAuthors } from '../../extension/bench/changes';
import { changesUpTo, stepsOf } from '../../extension/bench/steps';
import { changesOnlySpaces } from '../../extension/documents/history/hunks';
import { placesIn } from '../../extension/edits/ranking/search';
import { changedNamesIn, renamesIn } from '../../extension/edits/sources/rename';
import { dropsDefinition, examplesToRepeat } from '../../extension/edits/sources/repeat/safety';
import { draftOf, promptFor } from '../../extension/edits/writing/rewrite';
import { loadScopeGrammars } from '../../extension/syntax/scopes/file-scopes';
import { Project } from '../../extension/syntax/scopes/project';

/** So that no repository outweighs the others. */
const STEPS_A_FOLDER = 500;
/** A longer file is parsed at each step for as long as several shorter ones. */
const MOST_LINES = 900;

for (const folder of process.argv.slice(2)) {
  let changeNumber = 0;
  for (const change of changesUpTo(folder, STEPS_A_FOLDER)) {
    if (change.before.length > MOST_LINES) continue;
    await loadScopeGrammars([change]);
    const source = { repository: basename(folder), change: changeNumber++ };
    for (const { request, made, pending } of stepsOf(change.path, change)) {
      const { file, edits } = request;
      const project = Project.ofOne({ ...file, text: file.lines.join('\n') });
      const changes = changedNamesIn(edits, project);
      const examples = examplesToRepeat(edits, changes, renamesIn(changes, edits, project), project);
      for (const place of placesIn(file, { ...request, examples, problems: [], fileAt: () => file })) {
        if (changesOnlySpaces(place) || dropsDefinition(place, place.example, project)) continue;
        const { line, features } = place;
        const prompt = promptFor(place, (hunk) => file.lines[hunk.line - 1]);
        // The hunks above leave a line's distance from the end as it is.
        const position = { step: made.length, fromEnd: file.lines.length - line };
        console.log(
          JSON.stringify({
            ...source,
            ...position,
            isRight: isAuthors(place, pending),
            draft: draftOf(place),
            prompt,
            features,
          }),
        );
      }
    }
  }
}
