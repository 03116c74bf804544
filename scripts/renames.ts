// Renames definitions of a real project, takes each next edit, and compares the edits with a compiler's references.
// Usage: node scripts/run-source.mjs scripts/renames.ts FOLDER ORACLE.jsonl [--verbose]
// A program in rename-oracles/ writes the oracle: a line with the paths that it read, and then one `Reference` a line.
import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { noStats, type TextGenerator } from '../extension/completion/generator';
import { Workspace } from '../extension/documents/workspace/workspace';
import { EditLog } from '../extension/documents/history/edit-log';
import { applied, type FileHunk, linesOf } from '../extension/documents/history/hunks';
import { EditPredictor } from '../extension/edits/predictor';

/** From 0. */
type Place = [path: string, line: number, column: number];

interface Reference {
  name: string;
  isLocal: boolean;
  definition: Place;
  uses: Place[];
}

/** Takes the place of a name's last letter, which makes a new name and moves no column. */
const MARK = 'ж';
const MOST_TABS = 1000;

/** It agrees with every draft, so that no wrong edit is hidden by a model's doubt. */
const generator = {
  score: () => Promise.resolve({ probability: 0.9, finish: 'length', stats: noStats() }),
  generate: () => Promise.resolve({ text: '', tokens: [], finish: 'stop', stats: noStats(), trace: [] }),
} as unknown as TextGenerator;

const [folder, oracle, verbose] = process.argv.slice(2);
const [first, ...rest] = readFileSync(oracle, 'utf8').trim().split('\n');
const known = new Set(JSON.parse(first) as string[]);
const workspace = new Workspace();
workspace.setFolders([resolve(folder)], [], { areNamed: true });
Array.from(workspace.scan());
const predictor = new EditPredictor(generator, workspace);
const linesAt = (path: string): string[] => linesOf(workspace.textAt(path) ?? '');

/** The user's own edit, and then those that Tab makes. */
async function editsAfter(start: FileHunk): Promise<FileHunk[]> {
  const [log, made] = [new EditLog(), [] as FileHunk[]];
  for (let edit: FileHunk | undefined = start; edit && made.length < MOST_TABS;) {
    const file = { path: edit.path, lines: applied(linesAt(edit.path), edit) };
    workspace.setOpen(file.path, file.lines.join('\n'));
    log.record(edit, true);
    made.push(edit);
    const outcome = await predictor.predict({ file, line: edit.line, edits: log.edits });
    edit = outcome.outcome === 'suggested' ? outcome.edit : undefined;
  }
  for (const { path } of made) workspace.setOpen(path, undefined);
  return made;
}

function renamedPlaces({ path, line, oldLines, newLines }: FileHunk, from: string, to: string): string[] {
  const isSpeltOut = newLines.join().length > oldLines.join().length;
  const text = isSpeltOut
    ? newLines.join().replace(`${from}: ${to}`, to).replace(`${to}: ${from}`, to)
    : newLines.join();
  if (text.replaceAll(to, from) !== oldLines.join().replaceAll(to, from)) return ['another change'];
  const columns = [...text.matchAll(new RegExp(MARK, 'g'))].filter(({ index }) => oldLines[0][index] !== MARK);
  return columns.map(({ index }) => String([path, line, index + 1 - to.length]));
}

const totals = { definitions: 0, offered: 0, right: 0 };
const reach = { local: { uses: 0, covered: 0 }, other: { uses: 0, covered: 0 } };
const show = (what: string, name: string, place: string): void => {
  const [path, line] = place.split(',');
  if (verbose)
    console.log(what, name, `${relative(folder, path)}:${Number(line) + 1}`, linesAt(path)[Number(line)]?.trim());
};
for (const { name, isLocal, definition, uses } of rest.map((line) => JSON.parse(line) as Reference)) {
  const [path, line, column] = definition;
  const [oldText = '', to] = [linesAt(path)[line], name.slice(0, -1) + MARK];
  if (!oldText.startsWith(name, column)) continue; // generated, or not ASCII
  const newLines = [oldText.slice(0, column) + to + oldText.slice(column + name.length)];
  const edits = (await editsAfter({ path, line, oldLines: [oldText], newLines }))
    .slice(1)
    .filter((edit) => known.has(edit.path));
  const due = new Set(uses.map(String).filter((use) => use !== String(definition) && known.has(use.split(',')[0])));
  const tally = reach[isLocal ? 'local' : 'other'];
  totals.definitions++;
  tally.uses += due.size;
  for (const edit of edits) {
    const places = renamedPlaces(edit, name, to);
    totals.offered++;
    if (places.every((place) => due.has(place))) totals.right++;
    else show('wrong', name, `${edit.path},${edit.line}`);
    tally.covered += places.filter((place) => due.delete(place)).length;
  }
  for (const place of [...due].slice(0, 2)) show(`missed ${isLocal ? 'local' : 'other'} (${due.size})`, name, place);
}
const share = (part: number, whole: number): string => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
console.log(`${totals.definitions} definitions; edits that are the oracle's: ${share(totals.right, totals.offered)}`);
for (const [kind, { uses, covered }] of Object.entries(reach))
  console.log(`${kind} uses reached: ${share(covered, uses)}`);
