import { basename, join } from 'node:path';
import { applied, type FileHunk, type Hunk } from '../documents/history/hunks';
import { replacementsIn } from '../edits/history/replacements';
import type { Engine } from '../engine/engine';
import { lot } from './cases';
import { BenchEditor } from './editor';
import { plainRule } from './plain-rule';
import { THIS_RELEASE, withReleases } from './release';
import { percent, quantile, sum } from './report';
import { type Run, runsIn, stepsOf } from './steps';
import type { Suite } from './suite';

/** How many pauses are tried in each run of new lines. */
const PAUSES = 3;

export interface EditsRow {
  tasks: string;
  mode: string;
  /** The times that an edit was asked for. */
  count: number;
  shown: number;
  right: number;
  /** The author's hunks that followed a guess, and those of them that an edit made whole. */
  hunks: number;
  made: number;
  /** From the request to an edit that is shown. */
  medianMs: number;
}

/** What one guess or one of the author's hunks adds to a row. */
type Entry = Partial<Pick<EditsRow, 'count' | 'shown' | 'right' | 'hunks' | 'made'> & { ms: number }>;
type Add = (tasks: string, mode: string, entry: Entry, hunk?: Hunk & { isJump: boolean }) => void;

/** Whether nothing but names were replaced, whatever they mean. */
function isRename({ oldLines, newLines }: Hunk): boolean {
  return (
    oldLines.length === newLines.length && oldLines.every((text, at) => replacementsIn(text, newLines[at]).length > 0)
  );
}

/** New lines as they stand at some pauses, each after a word. */
function pausesIn({ line, newLines }: Hunk): Hunk[] {
  const text = newLines.join('\n');
  const ends = [...text.matchAll(/\w+\W?|\S$/gm)].map(({ 0: word, index }) => index + word.trimEnd().length);
  return ends
    .sort((a, b) => lot(`${line} ${a}`) - lot(`${line} ${b}`))
    .slice(0, PAUSES)
    .map((end) => ({ line, oldLines: [], newLines: text.slice(0, end).split('\n') }));
}

function modeOf({ release }: BenchEditor): string {
  return release.name === THIS_RELEASE ? 'next edit' : release.name;
}

async function timed(guess: () => Promise<FileHunk | undefined>): Promise<{ edit?: FileHunk; ms: number }> {
  const startMs = performance.now();
  return { edit: await guess(), ms: performance.now() - startMs };
}

/** New code is all that the user has typed, and nothing should follow from it. */
async function pauseInNewCode(editor: BenchEditor, { changes }: Run, folder: string, add: Add): Promise<void> {
  for (const { path, before, hunks, isSuppressed } of changes)
    for (const [index, hunk] of hunks.entries())
      for (const typed of hunk.oldLines.length > 0 || isSuppressed ? [] : pausesIn(hunk)) {
        editor.open(join(folder, path), hunks.slice(0, index).reduce(applied, before));
        editor.change(typed);
        const { edit, ms } = await timed(() => editor.nextEdit());
        add('new code', modeOf(editor), { count: 1, ...(edit && { shown: 1, ms }) });
        editor.closeAll();
      }
}

async function replay(engine: Engine, editor: BenchEditor, run: Run, folder: string, add: Add): Promise<void> {
  const guessers = new Map<string, (made: readonly Hunk[]) => Promise<FileHunk | undefined>>();
  guessers.set(modeOf(editor), () => editor.nextEdit());
  if (editor.release.name === THIS_RELEASE && !run.changes[0].isSuppressed)
    guessers.set('plain rule', (made) => plainRule(engine.editGenerator, editor, made));
  const offered = new Set<string>();
  const madeBy = new Map([...guessers.keys()].map((mode) => [mode, new Set<Hunk>()]));
  for (const { change, made, mark } of stepsOf(run, folder)) {
    if (made.length === 1) editor.open(join(folder, change.path), change.before);
    editor.change(made.at(-1)!);
    const kind = change.isSuppressed ? 'suppress' : 'changes';
    for (const [mode, guess] of made.length < change.given ? [] : guessers) {
      const { edit, ms } = await timed(() => guess(made));
      add(kind, mode, { count: 1 });
      if (!edit) continue;
      const { key, isRight, made: whole } = mark(edit);
      for (const hunk of whole) madeBy.get(mode)!.add(hunk);
      if (!offered.has(mode + key))
        add(kind, mode, { shown: 1, right: Number(isRight), ms }, { ...edit, isJump: edit.path !== editor.path });
      offered.add(mode + key);
    }
  }
  editor.closeAll();
  for (const [mode, made] of madeBy)
    for (const [number, { hunks, given }] of run.changes.entries())
      for (const hunk of hunks.slice(number === 0 ? given : 0))
        add('changes', mode, { hunks: 1, made: Number(made.has(hunk)) }, { ...hunk, isJump: hunk === hunks[0] });
}

/** Makes each commit's changes, with one guess after each hunk, until a folder has had `cursors` of them. An edit that comes again counts once. */
export async function measureEdits(
  engine: Engine,
  { folders, cursors, beside, onProgress }: Suite,
): Promise<EditsRow[]> {
  const groups = new Map<string, { tasks: string; mode: string; entries: Entry[] }>();
  const addTo: Add = (tasks, mode, entry) => {
    const key = `${tasks} ${mode}`;
    (groups.get(key) ?? groups.set(key, { tasks, mode, entries: [] }).get(key)!).entries.push(entry);
  };
  await withReleases(engine, beside, async (releases) => {
    const editors = releases.map((release) => new BenchEditor(release));
    for (const folder of folders) {
      let steps = 0;
      const add: Add = (kind, mode, entry, hunk) => {
        addTo(kind, mode, entry);
        if (kind !== 'changes') return;
        if (hunk) addTo(isRename(hunk) ? 'changes of names alone' : 'changes of more', mode, entry);
        if (hunk?.isJump) addTo('changes that begin another file', mode, entry);
        if (folders.length > 1) addTo(`changes, in ${basename(folder)}`, mode, entry);
      };
      for (const run of runsIn(folder, cursors)) {
        onProgress?.(`${basename(folder)}: ${steps} of at most ${cursors} changes`);
        steps += sum(run.changes, ({ hunks }) => hunks.length);
        await run.commit.withFolder(async (copy) => {
          for (const editor of editors) {
            await editor.openFolder(copy, join(copy, run.changes[0].path), run.changes[0].before);
            await pauseInNewCode(editor, run, copy, add);
            await replay(engine, editor, run, copy, add);
          }
        });
      }
    }
  });
  return [...groups.values()]
    .sort((a, b) => a.tasks.localeCompare(b.tasks))
    .map(({ tasks, mode, entries }) => {
      const [count, shown, right, hunks, made] = (['count', 'shown', 'right', 'hunks', 'made'] as const).map((name) =>
        sum(entries, (entry) => entry[name] ?? 0),
      );
      const waitsMs = entries.flatMap(({ ms }) => ms ?? []);
      return { tasks, mode, count, shown, right, hunks, made, medianMs: shown > 0 ? quantile(waitsMs, 0.5) : 0 };
    });
}

export function editsTable(rows: readonly EditsRow[]): string[][] {
  return [
    ['tasks', 'mode', 'count', 'silent', 'shown', 'exactly right', 'hunks made', 'median wait'],
    ...rows.map(({ tasks, mode, count, shown, right, hunks, made, medianMs }) => [
      tasks,
      mode,
      count > 0 ? String(count) : '',
      count > 0 ? percent(count - shown, count) : '',
      String(shown),
      tasks.startsWith('changes') ? `${right} (${percent(right, shown)})` : '',
      hunks > 0 ? `${made} of ${hunks}` : '',
      shown > 0 ? `${Math.round(medianMs)} ms` : '',
    ]),
  ];
}
