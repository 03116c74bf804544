// Replays real commits as `bench --edits` does, and prints a JSON line for each place that a change could lead to:
// its features, and whether the author changed it so. The first line has the features' names. Usage: edit-places.ts FOLDER
import { basename, join } from 'node:path';
import { lot } from '../../extension/bench/cases';
import type { Change } from '../../extension/bench/changes';
import { type Run, runsIn, stepsOf } from '../../extension/bench/steps';
import { EditLog } from '../../extension/documents/history/edit-log';
import type { SourceFile } from '../../extension/documents/history/hunks';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { OtherFiles } from '../../extension/edits/other-files';
import type { Features } from '../../extension/edits/ranking/features';
import { placesIn, searchFor } from '../../extension/edits/ranking/search';
import { changedNamesIn, renamesIn } from '../../extension/edits/sources/rename';
import { dropsDefinition, examplesToRepeat } from '../../extension/edits/sources/repeat/safety';
import { draftOf, PRIMER, promptFor } from '../../extension/edits/writing/rewrite';

/** So that no repository or commit outweighs the others. */
const STEPS = { all: 440, each: 220 };
/** People do not always begin at the top. Without such files the trees learn that a like line above the cursor was left on purpose. */
const SHARE_BEGUN_WITHIN = 0.4;

function firstOf({ path, hunks }: Change): number {
  return lot(path) < SHARE_BEGUN_WITHIN ? Math.floor(lot(`first of ${path}`) * hunks.length) : 0;
}

const [repository] = process.argv.slice(2);
let names: (keyof Features)[] | undefined;
let step = 0;

async function print(run: Run, folder: string): Promise<void> {
  const [workspace, log, firstStep] = [new Workspace(), new EditLog(), step];
  workspace.setFolders([folder], []);
  Array.from(workspace.scan());
  const others = new OtherFiles(workspace);
  for (const { change, made, lines, mark } of stepsOf(run, folder, firstOf)) {
    step++;
    const hunk = made.at(-1)!;
    const file = { path: join(folder, change.path), lines };
    workspace.setOpen(file.path, file.lines.join('\n'));
    log.record({ ...hunk, path: file.path }, true);
    if (!log.isLeading) continue;
    const fileAt = (path: string): SourceFile | undefined => (path === file.path ? file : others.at(path));
    const edits = log.edits.filter(({ path }) => fileAt(path));
    const project = await others.around(file);
    const changes = changedNamesIn(edits, project);
    const examples = examplesToRepeat(edits, changes, renamesIn(changes, edits, project), project);
    const search = searchFor(
      { file, line: hunk.line + Math.max(0, hunk.newLines.length - 1), edits },
      examples,
      fileAt,
    );
    const targets: SourceFile[] = [file];
    for await (const other of others.likeliest(search)) targets.push(other);
    for (const [order, target] of targets.entries())
      for (const place of await placesIn(target, search)) {
        if (dropsDefinition(place, place.example, project)) continue;
        const { line, features } = place;
        if (!names) console.log(JSON.stringify((names = (Object.keys(features) as (keyof Features)[]).sort())));
        const { key, isRight, isNext } = mark(place);
        console.log(
          JSON.stringify({
            repository: basename(repository),
            step,
            order: [order, features.isAbove, line],
            key: `${firstStep} ${key}`,
            isRight,
            isNext,
            draft: draftOf(place),
            question: promptFor(place, fileAt).slice(PRIMER.length),
            features: names.map((name) => Math.round(features[name] * 1000) / 1000),
          }),
        );
      }
  }
}

for (const run of runsIn(repository, STEPS.all, STEPS.each))
  await run.commit.withFolder((folder) => print(run, folder));
