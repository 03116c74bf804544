import { applied, changesOnlySpaces, type FileHunk, type Hunk, inverseOf, trimmed } from './hunks';
import { isSolid, wordsOf } from '../../syntax/tokens';

export const MOST_EDITS = 48;
/** A larger change is a paste or a rewrite, from which nothing follows line by line. */
const LARGEST = { lines: 60, characters: 8000 };

function isSmall({ oldLines, newLines }: Hunk): boolean {
  return [oldLines, newLines].every(
    (lines) => lines.length <= LARGEST.lines && lines.join('').length <= LARGEST.characters,
  );
}

/** Whether a change to the text as it is now falls on the lines of an earlier edit, or adds lines at the edge of new ones. */
function touches(edit: Hunk, change: Hunk): boolean {
  const gap =
    Math.max(edit.line, change.line) - Math.min(edit.line + edit.newLines.length, change.line + change.oldLines.length);
  return gap < 0 || (gap === 0 && (edit.newLines.length === 0 || change.oldLines.length === 0));
}

/** The two as one edit. Each knows the lines that only it covers. */
function merged(edit: FileHunk, change: FileHunk): FileHunk {
  const line = Math.min(edit.line, change.line);
  const between = [
    ...(edit.line < change.line ? edit.newLines.slice(0, change.line - line) : []),
    ...change.oldLines,
    ...edit.newLines.slice(Math.max(0, change.line + change.oldLines.length - edit.line)),
  ];
  return {
    path: edit.path,
    line,
    oldLines: applied(between, inverseOf(edit, line)),
    newLines: applied(between, { ...change, line: change.line - line }),
  };
}

/**
 * Where the user comes back to a line that they have just written and takes a word from it, and other edited lines have that word, it may begin a rename.
 * So the line is taken out of its edit, and counts as one that was there before.
 */
function withLineSettled(edits: readonly FileHunk[], change: FileHunk): readonly FileHunk[] {
  const isWithin = change.oldLines.length === 1 && change.newLines.length === 1;
  const edit = edits.find((earlier) => isWithin && earlier.path === change.path && touches(earlier, change));
  if (!edit || edit.oldLines.filter(isSolid).length >= edit.newLines.length) return edits;
  const at = change.line - edit.line;
  const [above, below] = [edit.newLines.slice(0, at), edit.newLines.slice(at + 1)];
  const parts = [
    { ...edit, oldLines: above.length > 0 ? edit.oldLines : [], newLines: above },
    { ...edit, line: change.line + 1, oldLines: above.length > 0 ? [] : edit.oldLines, newLines: below },
  ].filter(({ newLines }) => newLines.length > 0);
  const settled = edits.flatMap((other) => (other === edit ? parts : other));
  const elsewhere = wordsOf(settled.flatMap(({ newLines }) => newLines));
  const [oldLines, newLines] = [change.oldLines, change.newLines].map(wordsOf);
  return trimmed({ line: 0, oldLines, newLines }).oldLines.some((word) => elsewhere.includes(word)) ? settled : edits;
}

/** The oldest edit goes, unless all have a word in common: the first two of a long rename say what is being renamed. */
function withinLimit(edits: readonly FileHunk[]): readonly FileHunk[] {
  if (edits.length <= MOST_EDITS) return edits;
  const words = edits.map(({ oldLines, newLines }) => wordsOf([...oldLines, ...newLines]));
  const isSeries = words[0].some((word) => words.every((others) => others.includes(word)));
  return edits.toSpliced(isSeries ? 2 : 0, edits.length - MOST_EDITS);
}

/** What the user has changed lately, in all files. Keystrokes on the same lines are one edit, and one that is taken back is none. */
export class EditLog {
  /** Whether the latest change was the user's own, and changed more than spaces. Only such a one leads to another. */
  isLeading = false;
  /** Where the latest change ended. */
  private end?: { path: string; line: number };

  /** The latest last, each numbered as its file is now. */
  constructor(public edits: readonly FileHunk[] = []) {}

  /** A change that is not `intended`, as by an undo, a formatter or the disk, only moves the edits or does away with them. */
  record(whole: FileHunk, isIntended: boolean): void {
    const change = trimmed(whole);
    if (change.oldLines.length + change.newLines.length === 0) return;
    const isTypingOn = this.end?.path === change.path && this.end.line === change.line;
    if (isIntended && !isTypingOn) this.edits = withLineSettled(this.edits, change);
    const isTouched = (edit: FileHunk): boolean => edit.path === change.path && touches(edit, change);
    const growth = change.newLines.length - change.oldLines.length;
    const others = this.edits
      .filter((edit) => !isTouched(edit))
      .map((edit) =>
        edit.path === change.path && edit.line >= change.line ? { ...edit, line: edit.line + growth } : edit,
      );
    // From the bottom up, so that each edit is still numbered as the lines that the change knows.
    const touched = this.edits
      .filter(isTouched)
      .sort((a, b) => b.line - a.line || b.newLines.length - a.newLines.length);
    const edit = trimmed(touched.reduce((sum, earlier) => merged(earlier, sum), change));
    const isKept = isIntended && isSmall(edit) && !changesOnlySpaces(edit);
    // The copy keeps no version of the whole text in memory.
    this.edits = withinLimit(isKept ? [...others, structuredClone(edit)] : others);
    this.isLeading = isKept;
    this.end = { path: change.path, line: change.line + change.newLines.length - 1 };
  }

  /** The file was closed, or read from the disk again. */
  forget(path: string): void {
    this.isLeading &&= this.edits.at(-1)?.path !== path;
    this.edits = this.edits.filter((edit) => edit.path !== path);
  }
}
