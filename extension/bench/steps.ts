// A real commit, made file by file and hunk by hunk as its author might have.
import { relative, sep } from 'node:path';
import { applied, type FileHunk, type Hunk } from '../documents/history/hunks';
import { InputError } from '../errors';
import { hunksMadeBy, isAuthors } from './authors-edits';
import { type Change, type Commit, commitsIn } from './changes';
import { sum } from './report';

/** A file with more hunks is a rewrite, and would crowd out the others. */
const MOST_HUNKS = 20;

/** The changes of a commit that are played, in their order. */
export interface Run {
  commit: Commit;
  changes: readonly Change[];
}

/** What an edit is to the author. */
export interface Mark {
  /** The same for one edit at several steps. */
  key: string;
  isRight: boolean;
  /** The hunks that it makes whole. */
  made: Hunk[];
  /** One of them is the hunk that the author makes next. */
  isNext: boolean;
}

/** The moment after a hunk. */
export interface Step {
  change: Change;
  /** The hunks of the file so far, and its lines after them. */
  made: readonly Hunk[];
  lines: readonly string[];
  /** For an edit in any file of the commit's `folder`. */
  mark: (edit: FileHunk) => Mark;
}

/** The folder's commits, until they have had `steps` hunks, and no more than `stepsEach` in one. A file is played to its end. */
export function* runsIn(folder: string, steps: number, stepsEach = steps): Generator<Run> {
  let count = 0;
  for (const commit of commitsIn(folder)) {
    const [changes, end] = [[] as Change[], Math.min(steps, count + stepsEach)];
    for (const path of commit.paths) {
      const change = count < end ? commit.changeOf(path)! : undefined;
      if (!change || change.hunks.length > MOST_HUNKS || change.hunks.length === 0) continue;
      changes.push(change);
      count += change.hunks.length;
    }
    if (changes.length > 0) yield { commit, changes };
    if (count >= steps) return;
  }
  if (count === 0) throw new InputError(`${folder} has no change of a source file to measure on.`);
}

function growthOf(hunks: readonly Hunk[]): number {
  return sum(hunks, ({ oldLines, newLines }) => newLines.length - oldLines.length);
}

/** A file's hunks are made downwards from the one that `firstOf` gives, and then from the top. */
export function* stepsOf(
  { commit, changes }: Run,
  folder: string,
  firstOf: (change: Change) => number = () => 0,
): Generator<Step> {
  const orders = changes.map((change) => [
    ...change.hunks.slice(firstOf(change)),
    ...change.hunks.slice(0, firstOf(change)),
  ]);
  for (const [number, change] of changes.entries()) {
    const order = orders[number];
    let made: Hunk[] = [];
    let { before: text } = change;
    for (const [index, hunk] of order.entries()) {
      const pending = change.hunks.filter((other) => order.indexOf(other) > index);
      const above = pending.filter((other) => change.hunks.indexOf(other) < change.hunks.indexOf(hunk));
      made = [...made, { ...hunk, line: hunk.line - growthOf(above) }];
      const lines = (text = applied(text, made.at(-1)!));
      const next = order.at(index + 1) ?? orders.at(number + 1)?.[0];
      const mark = (edit: FileHunk): Mark => {
        const path = relative(folder, edit.path).replaceAll(sep, '/');
        const isDone = changes.slice(0, number).some((earlier) => earlier.path === path);
        const { before, hunks } =
          path === change.path
            ? { before: lines, hunks: pending }
            : ((isDone ? undefined : commit.changeOf(path)) ?? { before: [], hunks: [] });
        const whole = hunksMadeBy(edit, hunks, before).map((at) => hunks[at]);
        return {
          // Lines are counted from the end, which the hunks above leave as it is.
          key: `${path} ${before.length - edit.line} ${edit.newLines.join('\n')}`,
          isRight: isAuthors(edit, hunks, before),
          made: whole,
          isNext: whole.some((one) => one === next),
        };
      };
      yield { change, made, lines, mark };
    }
  }
}
