// Whether an edit is one that the author made. `pending` are the hunks still to be made, each numbered as those before it leave the text.
import { applied, type Hunk } from '../documents/history/hunks';
import { indexOfRun, similarity } from '../syntax/tokens';

/** A diff may put an insertion or a deletion this many lines from where an equal one is. */
const SLACK = 16;

function numberedAsNow(pending: readonly Hunk[]): Hunk[] {
  let growth = 0;
  return pending.map((hunk) => {
    const line = hunk.line - growth;
    growth += hunk.newLines.length - hunk.oldLines.length;
    return { ...hunk, line };
  });
}

/** The indices of the hunks in a row that leave the same text as the edit does. None if there are no such. */
export function hunksMadeBy(edit: Hunk, pending: readonly Hunk[], lines: readonly string[]): number[] {
  const [first, end] = [Math.max(0, edit.line - SLACK), edit.line + edit.oldLines.length + SLACK];
  const textAfter = (hunks: readonly Hunk[]): string =>
    hunks
      .map((hunk) => ({ ...hunk, line: hunk.line - first }))
      .reduceRight(applied, lines.slice(first, end))
      .join('\n');
  const hunks = numberedAsNow(pending);
  const near = [...hunks.keys()].filter(
    (at) => first <= hunks[at].line && hunks[at].line + hunks[at].oldLines.length <= end,
  );
  const runs = near.flatMap((_, start) => near.slice(start).map((__, extra) => near.slice(start, start + extra + 1)));
  const wanted = textAfter([edit]);
  return runs.find((run) => textAfter(run.map((at) => hunks[at])) === wanted) ?? [];
}

/** Whether the edit is a part of the hunk, and leaves the author's lines. */
function isPartOf(edit: Hunk, { line, oldLines, newLines }: Hunk): boolean {
  if (edit.line < line || edit.line + edit.oldLines.length > line + oldLines.length) return false;
  if (edit.newLines.length === 0) return newLines.length === 0;
  const likeness = (text: string): number => Math.max(0, ...edit.oldLines.map((oldLine) => similarity(oldLine, text)));
  // The new lines must be what the author made of these old ones, and not of others.
  const isPaired =
    edit.oldLines.length > 0
      ? newLines.every((text) => likeness(text) <= Math.max(...edit.newLines.map(likeness)))
      : edit.newLines.every((text) => oldLines.every((oldLine) => similarity(oldLine, text) < 0.4));
  return indexOfRun(newLines, edit.newLines) >= 0 && isPaired;
}

/** `lines` are the file's, before the edit. */
export function isAuthors(edit: Hunk, pending: readonly Hunk[], lines: readonly string[]): boolean {
  return numberedAsNow(pending).some((hunk) => isPartOf(edit, hunk)) || hunksMadeBy(edit, pending, lines).length > 0;
}
