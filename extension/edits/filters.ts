import type { Cursor } from '../completion/cursor';
import { errorsWith } from '../completion/fit/syntax-check';
import { holdsCredential, isRedacted } from '../documents/credentials/redaction';
import { isShowable } from './history/examples';
import { changesOnlySpaces, type FileHunk, type Hunk, type SourceFile } from '../documents/history/hunks';

/** Lines on each side of a hunk that are handed to the parser. */
const REACH = 2000;
/** And those that may show its text to be a credential, as a key's header does. */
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
  const errorsOf = (own: readonly string[]): number => {
    const { here = 0, elsewhere = 0 } = errorsWith(cursor, own.join('\n')) ?? {};
    return here + elsewhere;
  };
  const errors = errorsOf(after);
  return errors > 0 && errors > errorsOf(before);
}

/** Whether the user is in the middle of the edit that was made in the file. */
export function isUnfinished(edit: FileHunk, file: SourceFile): boolean {
  return edit.path === file.path && addsErrors(file, edit.line, edit.now.length, [edit.old, edit.now]);
}

/** Whether `text` is or holds a credential, in the place of `count` lines from `line`. */
function hasCredentialAt({ lines }: SourceFile, line: number, count: number, text: readonly string[]): boolean {
  const above = [...lines.slice(Math.max(0, line - CREDENTIAL_REACH), line), ''];
  const below = ['', ...lines.slice(line + count, line + count + CREDENTIAL_REACH)];
  return text.length > 0 && holdsCredential(above.join('\n'), text.join('\n'), below.join('\n'));
}

/** Whether an edit that was made in a redacted file wrote or removed a credential. Its lines come as the user typed them. */
export function touchesCredential({ line, old, now }: Hunk, file: SourceFile): boolean {
  return (
    file.lines.slice(line, line + now.length).some(isRedacted) ||
    [old, now].some((text) => hasCredentialAt(file, line, now.length, text))
  );
}

function isSame(first: Pick<Hunk, 'old' | 'now'>, second: Pick<Hunk, 'old' | 'now'>): boolean {
  return JSON.stringify([first.old, first.now]) === JSON.stringify([second.old, second.now]);
}

/** Whether the hunk is never to be offered, however likely the model finds it. */
export function isUnwanted(
  hunk: FileHunk,
  file: SourceFile,
  edits: readonly FileHunk[],
  refused: readonly FileHunk[],
): boolean {
  const undoes = ({ path, line, old, now }: FileHunk): boolean =>
    path === hunk.path &&
    hunk.line >= line &&
    hunk.line <= line + now.length &&
    hunk.old.every((text) => now.includes(text)) &&
    hunk.now.every((text) => old.includes(text));
  return (
    changesOnlySpaces(hunk) ||
    ![...hunk.old, ...hunk.now].every(isShowable) ||
    // An insertion or a deletion is placed by the end of the line above, which a redacted line has elsewhere.
    (hunk.old.length !== hunk.now.length && isRedacted(file.lines[hunk.line - 1] ?? '')) ||
    hasCredentialAt(file, hunk.line, hunk.old.length, hunk.now) ||
    edits.some(undoes) ||
    refused.some((one) => one.path === hunk.path && isSame(one, hunk)) ||
    addsErrors(file, hunk.line, hunk.old.length, [hunk.old, hunk.now])
  );
}
