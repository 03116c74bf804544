import type { Cursor } from '../completion/cursor';
import { errorsWith } from '../completion/fit/syntax-check';
import { holdsCredential, isRedacted } from '../documents/credentials/redaction';
import { isShowable, MOST_LINES } from './history/examples';
import { changesOnlySpaces, type FileHunk, type Hunk, type SourceFile } from '../documents/history/hunks';

/** Lines on each side of a hunk that are handed to the parser. */
const REACH = 2000;
/** Lines on each side of a hunk that may show its text to be a credential, as a key's header does. */
const CREDENTIAL_REACH = 128;

/** Whether the file has more syntax errors with `after` than with `before`, in the place of the `count` lines from `line`. */
function addsErrors(
  { path, languageId, lines }: SourceFile,
  line: number,
  count: number,
  [before, after]: (readonly string[])[],
): boolean {
  const [above, below] = [
    lines.slice(Math.max(0, line - REACH), line),
    lines.slice(line + count, line + count + REACH),
  ];
  const cursor: Cursor = {
    path,
    languageId,
    above,
    line,
    lineBefore: '',
    lineAfter: '',
    below,
    eol: '\n',
    farImports: [],
    deletions: [],
  };
  const errorsOf = (tried: readonly string[]): number => {
    const { here = 0, elsewhere = 0 } = errorsWith(cursor, tried.join('\n')) ?? {};
    return here + elsewhere;
  };
  const errors = errorsOf(after);
  return errors > 0 && errors > errorsOf(before);
}

/** Whether the user is in the middle of the edit that was made in the file. */
export function isUnfinished(edit: FileHunk, file: SourceFile): boolean {
  return edit.path === file.path && addsErrors(file, edit.line, edit.newLines.length, [edit.oldLines, edit.newLines]);
}

/** Whether `text` is or holds a credential, in the place of `count` lines from `line`. */
function hasCredentialAt({ lines }: SourceFile, line: number, count: number, text: readonly string[]): boolean {
  const above = [...lines.slice(Math.max(0, line - CREDENTIAL_REACH), line), ''];
  const below = ['', ...lines.slice(line + count, line + count + CREDENTIAL_REACH)];
  return text.length > 0 && holdsCredential(above.join('\n'), text.join('\n'), below.join('\n'));
}

/** Whether an edit that was made in a redacted file wrote or removed a credential. Its lines come as the user typed them. */
export function touchesCredential({ line, oldLines, newLines }: Hunk, file: SourceFile): boolean {
  return (
    file.lines.slice(line, line + newLines.length).some(isRedacted) ||
    [oldLines, newLines].some((text) => hasCredentialAt(file, line, newLines.length, text))
  );
}

function isSame(first: Pick<Hunk, 'oldLines' | 'newLines'>, second: Pick<Hunk, 'oldLines' | 'newLines'>): boolean {
  return JSON.stringify([first.oldLines, first.newLines]) === JSON.stringify([second.oldLines, second.newLines]);
}

/** Whether the hunk is never to be offered, however likely the model finds it. */
export function isUnwanted(
  hunk: FileHunk,
  file: SourceFile,
  edits: readonly FileHunk[],
  refused: readonly FileHunk[],
): boolean {
  const undoes = ({ path, line, oldLines, newLines }: FileHunk): boolean =>
    path === hunk.path &&
    hunk.line >= line &&
    hunk.line <= line + newLines.length &&
    hunk.oldLines.every((text) => newLines.includes(text)) &&
    hunk.newLines.every((text) => oldLines.includes(text));
  const alsoUndoes = ({ path, line, oldLines, newLines }: FileHunk): boolean =>
    path === hunk.path &&
    hunk.line <= line &&
    line + newLines.length <= hunk.line + hunk.oldLines.length &&
    (oldLines.length > 0
      ? oldLines.every((text) => hunk.newLines.includes(text))
      : hunk.newLines.length < hunk.oldLines.length) &&
    newLines.every((text) => !hunk.newLines.includes(text));
  return (
    changesOnlySpaces(hunk) ||
    Math.max(hunk.oldLines.length, hunk.newLines.length) > MOST_LINES ||
    ![...hunk.oldLines, ...hunk.newLines].every(isShowable) ||
    // An insertion or a deletion is placed by the end of the line above, which a redacted line has elsewhere.
    (hunk.oldLines.length !== hunk.newLines.length && isRedacted(file.lines[hunk.line - 1] ?? '')) ||
    hasCredentialAt(file, hunk.line, hunk.oldLines.length, hunk.newLines) ||
    edits.some((edit) => undoes(edit) || alsoUndoes(edit)) ||
    refused.some((refusal) => refusal.path === hunk.path && isSame(refusal, hunk)) ||
    addsErrors(file, hunk.line, hunk.oldLines.length, [hunk.oldLines, hunk.newLines])
  );
}
