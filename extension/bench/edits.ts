import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { applied, type Hunk } from '../documents/history/hunks';
import type { Engine } from '../engine/engine';
import { lot } from './cases';
import { type Change, isAuthors } from './changes';
import { BenchEditor } from './editor';
import { plainRule } from './plain-rule';
import { THIS_RELEASE, withReleases } from './release';
import { changesUpTo } from './steps';
import { percent, quantile } from './report';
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
  /** From the request to an edit that is shown. */
  medianMs: number;
}

interface Trial {
  isShown: boolean;
  isRight: boolean;
  ms: number;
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

async function replay(
  engine: Engine,
  editor: BenchEditor,
  path: string,
  change: Change,
  add: (kind: string, mode: string, trial: Trial) => void,
): Promise<void> {
  const { before, hunks, given, isSuppressed } = change;
  const offered = new Set<string>();
  const score = async (
    kind: string,
    mode: string,
    pending: readonly Hunk[],
    guess: () => Promise<Hunk | undefined>,
  ): Promise<void> => {
    const startMs = performance.now();
    const guessed = await guess();
    // Lines are counted from the end, which the hunks above leave as it is.
    const key =
      guessed && kind === 'changes' && `${mode} ${editor.lines.length - guessed.line} ${guessed.newLines.join('\n')}`;
    const edit = key && offered.has(key) ? undefined : guessed;
    if (key) offered.add(key);
    add(kind, mode, {
      isShown: edit !== undefined,
      isRight: edit !== undefined && isAuthors(edit, pending),
      ms: performance.now() - startMs,
    });
  };
  const mode = editor.release.name === THIS_RELEASE ? 'next edit' : editor.release.name;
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
    if (!isSuppressed && editor.release.name === THIS_RELEASE)
      await score(kind, 'plain rule', pending, () => plainRule(engine.editGenerator, editor.lines, made));
  }
}

/** Makes each file's changes from its top down, with one guess after each, until a folder has had `cursors` of them. An edit that comes again counts once. */
export async function measureEdits(
  engine: Engine,
  { folders, cursors, beside, onProgress }: Suite,
): Promise<EditsRow[]> {
  const groups = new Map<string, { tasks: string; mode: string; trials: Trial[] }>();
  const addTo = (tasks: string, mode: string, trial: Trial): void => {
    const key = `${tasks} ${mode}`;
    groups.set(key, { tasks, mode, trials: [...(groups.get(key)?.trials ?? []), trial] });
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
          await replay(engine, editor, path, change, (kind, mode, trial) => {
            if (kind === 'changes' && folders.length > 1) addTo(`changes in ${basename(folder)}`, mode, trial);
            addTo(kind, mode, trial);
          });
      }
    }
  });
  return [...groups.values()]
    .sort((a, b) => a.tasks.localeCompare(b.tasks))
    .map(({ tasks, mode, trials }) => {
      const shown = trials.filter(({ isShown }) => isShown);
      const right = shown.filter(({ isRight }) => isRight).length;
      return {
        tasks,
        mode,
        count: trials.length,
        shown: shown.length,
        right,
        medianMs:
          shown.length > 0
            ? quantile(
                shown.map(({ ms }) => ms),
                0.5,
              )
            : 0,
      };
    });
}

export function editsTable(rows: readonly EditsRow[]): string[][] {
  return [
    ['tasks', 'mode', 'count', 'silent', 'shown', 'exactly right', 'median wait'],
    ...rows.map(({ tasks, mode, count, shown, right, medianMs }) => [
      tasks,
      mode,
      String(count),
      percent(count - shown, count),
      String(shown),
      tasks.startsWith('changes') ? `${right} (${percent(right, shown)})` : '',
      shown > 0 ? `${Math.round(medianMs)} ms` : '',
    ]),
  ];
}
