// Real changes for the benchmark of edits: from a git history, and from the files of two public collections.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { hunksBetween } from '../documents/history/diff';
import { applied, type Hunk, linesOf } from '../documents/history/hunks';
import { InputError, messageOf } from '../errors';
import { parseAs } from '../store/files';
import { lot } from './cases';
import { type ChangedFile, changedFiles, withFolderBefore, withScratch } from './git';

/** One file's part of a commit. The hunks are in the order in which they are made, each numbered as those before leave the text. */
export interface Change {
  path: string;
  before: readonly string[];
  hunks: readonly Hunk[];
  /** How many of the hunks are history. The guess after each later one is scored too. */
  given: number;
  /** Nothing should follow. */
  isSuppressed?: boolean;
}

export interface Commit {
  /** Its changed files, in the order in which they are edited. */
  paths: readonly string[];
  changeOf(path: string): Change | undefined;
  /** Gives `work` a temporary folder with the files as they were before. */
  withFolder<T>(work: (folder: string) => Promise<T>): Promise<T>;
}

const MOST_CHANGED_LINES = 400;

/** People change a run of like lines one after the other. */
function lineByLine(hunk: Hunk): Hunk[] {
  if (hunk.oldLines.length !== hunk.newLines.length) return [hunk];
  return hunk.oldLines
    .map((oldText, at) => ({ line: hunk.line + at, oldLines: [oldText], newLines: [hunk.newLines[at]] }))
    .filter(({ oldLines, newLines }) => oldLines[0] !== newLines[0]);
}

export function changeOf(path: string, before: readonly string[], after: readonly string[]): Change {
  return { path, before, hunks: hunksBetween(before, after, MOST_CHANGED_LINES).flatMap(lineByLine), given: 1 };
}

const lines = z.array(z.string());
const editFlowSchema = z.object({
  commit_snapshots: z.record(z.string(), z.array(z.union([lines, z.object({ before: lines, after: lines })]))),
});

function editFlowChanges(file: string): Change[] {
  const { commit_snapshots: files } = parseAs(editFlowSchema, JSON.parse(readFileSync(file, 'utf8')), file);
  return Object.entries(files).map(([path, runs]) => {
    const textOf = (side: 'before' | 'after'): string[] =>
      linesOf(runs.flatMap((run) => (Array.isArray(run) ? run : run[side])).join(''));
    return changeOf(path, textOf('before'), textOf('after'));
  });
}

/** A `suppress` scenario has no history, so its cursor's line counts as just written. */
function cursortabChanges(file: string): Change[] {
  const [head, ...rest] = linesOf(readFileSync(file, 'utf8'))
    .join('\n')
    .split(/^-- (.+) --\n/m);
  const section = (name: string): string | undefined =>
    rest.includes(name) ? rest[rest.indexOf(name) + 1] : undefined;
  const field = (name: string): string => new RegExp(`^${name}: (.*)`, 'm').exec(head)?.[1] ?? '';
  const [path, buffer] = [field('file'), section('buffer.txt') ?? ''];
  if (field('id').includes('suppress')) {
    const line = Number(field('row')) - 1;
    const typed = { line, oldLines: [], newLines: linesOf(buffer).slice(line, line + 1) };
    return [
      {
        path,
        before: applied(linesOf(buffer), { line, oldLines: typed.newLines, newLines: [] }),
        hunks: [typed],
        given: 1,
        isSuppressed: true,
      },
    ];
  }
  const history = [...(section('history') ?? '').matchAll(/<\|old\|>\n([^]*?)<\|new\|>\n([^]*?)(?=<\|file\|>|$)/g)];
  const original = history.reduceRight(
    (text, [, oldText, newText]) => (newText.trim() ? text.replace(newText.trimEnd(), () => oldText.trimEnd()) : text),
    buffer,
  );
  const [made, expected] = [
    changeOf(path, linesOf(original), linesOf(buffer)),
    changeOf(path, linesOf(buffer), linesOf(section('expected') ?? buffer)),
  ];
  return made.hunks.length > 0
    ? [{ ...made, hunks: [...made.hunks, ...expected.hunks], given: made.hunks.length }]
    : [];
}

/** The public cases hold only the files that changed. */
function commitWith(changes: readonly Change[]): Commit {
  return {
    paths: changes.map(({ path }) => path),
    changeOf: (path) => changes.find((change) => change.path === path),
    withFolder: (work) =>
      withScratch((folder) => {
        for (const { path, before } of changes) {
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          writeFileSync(join(folder, path), before.join('\n'));
        }
        return work(folder);
      }),
  };
}

/** The files come in the order of their paths, round from a drawn one, since a large commit is not played to its end. */
function commitOf(folder: string, id: string, files: readonly ChangedFile[]): Commit {
  const paths = files.map(({ path }) => path).sort();
  const first = Math.floor(lot(id) * paths.length);
  const read = new Map<string, Change>();
  return {
    paths: [...paths.slice(first), ...paths.slice(0, first)],
    changeOf(path) {
      const file = files.find((changed) => changed.path === path);
      return read.get(path) ?? (file && read.set(path, changeOf(path, ...file.read())).get(path));
    },
    withFolder: (work) => withFolderBefore(folder, id, work),
  };
}

/** The commits in EditFlow's `.json` and cursortab's `.txtar` files under the folder, or else of its git history. In a fixed random order. */
export function* commitsIn(folder: string): Generator<Commit> {
  try {
    const isRepository = readdirSync(folder).includes('.git');
    const names = isRepository
      ? []
      : readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
          /-[\da-f]{40}\.json$|\.txtar$/.test(name),
        );
    const files = names.length === 0 ? changedFiles(folder) : [];
    for (const id of new Set(files.map(({ commit }) => commit)))
      yield commitOf(
        folder,
        id,
        files.filter(({ commit }) => commit === id),
      );
    for (const name of names.sort((a, b) => lot(a) - lot(b))) {
      const changes = (name.endsWith('.json') ? editFlowChanges : cursortabChanges)(join(folder, name));
      const stray = changes.find(({ path }) => !path || path.split(/[\\/]/).includes('..'));
      if (stray)
        throw new InputError(`${join(folder, name)} changes "${stray.path}", which is no file of its project.`);
      yield commitWith(changes);
    }
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`Cannot read changes from ${folder}: ${messageOf(error).trim().split('\n').at(-1)}`);
  }
}
