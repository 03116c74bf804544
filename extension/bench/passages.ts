// The parts of real commits that the replay types.
import { changesOnlySpaces, type Hunk } from '../documents/history/hunks';
import { InputError } from '../errors';
import { lot } from './cases';
import { type Change, changeOf } from './changes';
import { changedFiles } from './git';

/** How much is typed of one file, and of one commit, so that neither outweighs the others. */
const MOST = { lines: 12, hunks: 3, files: 6 };
/** A longer line is generated or data. */
const LONGEST_LINE = 160;

/** A run of one file's hunks. Those before it have been made when it starts, and those after it have not. */
export interface Passage extends Change {
  /** The index of the first hunk to type, and for it and each that follows how many of its lines are typed. */
  first: number;
  lineCounts: number[];
}

interface TypedCommit {
  id: string;
  passages: Passage[];
}

function isTyped(hunk: Hunk): boolean {
  return !changesOnlySpaces(hunk) && hunk.newLines.every(({ length }) => length <= LONGEST_LINE);
}

/** The passage starts at a hunk that is drawn by its share of the file's new lines. */
function passageOf(change: Change, key: string): Passage | undefined {
  const { hunks } = change;
  const tickets = hunks.flatMap((hunk, index) =>
    isTyped(hunk) ? hunk.newLines.slice(0, MOST.lines).map(() => index) : [],
  );
  if (tickets.length === 0) return undefined;
  const first = tickets[Math.floor(lot(key) * tickets.length)];
  const lineCounts: number[] = [];
  let room = MOST.lines;
  for (const hunk of hunks.slice(first, first + MOST.hunks)) {
    if (room === 0 || !isTyped(hunk)) break;
    lineCounts.push(Math.min(room, hunk.newLines.length));
    room -= lineCounts.at(-1)!;
  }
  return { ...change, first, lineCounts };
}

/** Passages of about `lines` lines in all, the same in every run. */
export function commitsOf(folder: string, lines: number): TypedCommit[] {
  const commits = new Map<string, Passage[]>();
  const files = changedFiles(folder);
  // A commit's files are typed together, so that the edits in one are history for the next.
  const ids = [...new Set(files.map(({ commit }) => commit))];
  for (const file of files.toSorted((a, b) => ids.indexOf(a.commit) - ids.indexOf(b.commit))) {
    const passages = commits.get(file.commit) ?? [];
    if (lines <= 0 || passages.length === MOST.files) continue;
    const [before, after] = file.read();
    const passage = passageOf(changeOf(file.path, before, after), `${file.path} ${after.length}`);
    if (!passage) continue;
    commits.set(file.commit, [...passages, passage]);
    lines -= passage.lineCounts.reduce((sum, count) => sum + count);
  }
  if (commits.size === 0) throw new InputError(`${folder} has no change of a source file to measure on.`);
  return [...commits].map(([id, passages]) => ({ id, passages }));
}
