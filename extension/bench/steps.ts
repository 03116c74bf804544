// A real change, made hunk by hunk as its author might have.
import { EditLog } from '../documents/history/edit-log';
import { applied, type Hunk, type SourceFile } from '../documents/history/hunks';
import type { EditRequest } from '../edits/prediction';
import { InputError } from '../errors';
import { type Change, changesIn } from './changes';

/** A file with more hunks is a rewrite, and would crowd out the others. */
const MOST_HUNKS = 20;

/** The moment after a hunk. */
export interface Step {
  request: EditRequest;
  made: readonly Hunk[];
  pending: readonly Hunk[];
}

/** The folder's changes, until they have had `steps` hunks. */
export function* changesUpTo(folder: string, steps: number): Generator<Change> {
  let count = 0;
  for (const change of changesIn(folder)) {
    if (change.hunks.length > MOST_HUNKS) continue;
    yield change;
    count += change.hunks.length;
    if (count >= steps) return;
  }
  if (count === 0) throw new InputError(`${folder} has no change of a source file to measure on.`);
}

/** What the editor asks once the user has made the hunk, which is recorded in the log. */
function requestAfter(hunk: Hunk, { path, lines }: SourceFile, log: EditLog): EditRequest {
  log.record({ path, ...hunk }, true);
  return {
    file: { path, lines: applied(lines, hunk) },
    line: hunk.line + Math.max(0, hunk.newLines.length - 1),
    edits: log.isLeading ? log.edits : [],
    staysInFile: true,
  };
}

export function* stepsOf(path: string, { before, hunks }: Change): Generator<Step> {
  const log = new EditLog();
  let earlier: SourceFile = { path, lines: before };
  for (const [index, hunk] of hunks.entries()) {
    const request = requestAfter(hunk, earlier, log);
    yield { request, made: hunks.slice(0, index + 1), pending: hunks.slice(index + 1) };
    earlier = request.file;
  }
}
