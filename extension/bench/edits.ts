import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { applied, type Hunk } from '../documents/history/hunks';
import { replacementsIn } from '../edits/history/replacements';
import type { Engine } from '../engine/engine';
import { hunksMadeBy, isAuthors } from './authors-edits';
import { lot } from './cases';
import type { Change } from './changes';
import { BenchEditor } from './editor';
import { plainRule } from './plain-rule';
import { THIS_RELEASE, withReleases } from './release';
import { changesUpTo } from './steps';
import { percent, quantile, sum } from './report';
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
type Add = (tasks: string, mode: string, entry: Entry, hunk?: Hunk) => void;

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

async function replay(engine: Engine, editor: BenchEditor, path: string, change: Change, add: Add): Promise<void> {
  const { before, hunks, given, isSuppressed } = change;
  const offered = new Set<string>();
  const madeBy = new Map<string, Set<Hunk>>();
  const score = async (
    kind: string,
    mode: string,
    pending: readonly Hunk[],
    guess: () => Promise<Hunk | undefined>,
  ): Promise<void> => {
    const startMs = performance.now();
    const edit = await guess();
    const ms = performance.now() - startMs;
    add(kind, mode, { count: 1 });
    if (!edit) return;
    // Lines are counted from the end, which the hunks above leave as it is.
    const key = `${mode} ${editor.lines.length - edit.line} ${edit.newLines.join('\n')}`;
    if (kind === 'changes' && offered.has(key)) return;
    if (kind === 'changes') offered.add(key);
    add(kind, mode, { shown: 1, right: Number(isAuthors(edit, pending, editor.lines)), ms }, edit);
    const whole = hunksMadeBy(edit, pending, editor.lines).map((index) => pending[index]);
    madeBy.set(mode, new Set([...(madeBy.get(mode) ?? []), ...whole]));
  };
  const mode = editor.release.name === THIS_RELEASE ? 'next edit' : editor.release.name;
  const hasRule = !isSuppressed && editor.release.name === THIS_RELEASE;
  const predict = (): Promise<Hunk | undefined> => editor.nextEdit();
  for (const [index, hunk] of hunks.entries()) {
    if (hunk.oldLines.length > 0 || isSuppressed) continue;
    for (const typed of pausesIn(hunk)) {
      editor.closeAll();
      editor.open(path, hunks.slice(0, index).reduce(applied, before));
      editor.change(typed);
      await score('new code', mode, [], predict);
    }
  }
  editor.closeAll();
  editor.open(path, before);
  for (const [index, hunk] of hunks.entries()) {
    editor.change(hunk);
    const [made, pending] = [hunks.slice(0, index + 1), hunks.slice(index + 1)];
    if (made.length < given) continue;
    const kind = isSuppressed ? 'suppress' : 'changes';
    await score(kind, mode, pending, predict);
    if (hasRule) await score(kind, 'plain rule', pending, () => plainRule(engine.editGenerator, editor.lines, made));
  }
  for (const name of hasRule ? [mode, 'plain rule'] : [mode])
    for (const hunk of hunks.slice(given))
      add('changes', name, { hunks: 1, made: Number(madeBy.get(name)?.has(hunk) ?? false) }, hunk);
}

/** Makes each file's changes from its top down, with one guess after each, until a folder has had `cursors` of them. An edit that comes again counts once. */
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
      for (const change of changesUpTo(folder, cursors)) {
        onProgress?.(`${basename(folder)}: ${steps} of at most ${cursors} changes`);
        steps += change.hunks.length;
        // The file stands alone, since the folder has the later versions of the others.
        const path = join(tmpdir(), 'foredraft-edits', change.path);
        for (const editor of editors)
          await replay(engine, editor, path, change, (kind, mode, entry, hunk) => {
            addTo(kind, mode, entry);
            if (kind !== 'changes') return;
            if (hunk) addTo(isRename(hunk) ? 'changes of names alone' : 'changes of more', mode, entry);
            if (folders.length > 1) addTo(`changes, in ${basename(folder)}`, mode, entry);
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
