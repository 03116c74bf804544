import { redacted } from '../documents/credentials/redaction';
import { Document } from '../documents/document';
import type { FileHunk } from '../documents/history/hunks';
import { withLineFeeds } from '../documents/text';
import { startsTopLevel } from '../syntax/lines';

/** Far more than any context size takes. Text beyond it is never looked at, so a huge file costs no more than a small one. */
export const CURSOR_REACH = { before: 256 * 1024, after: 32 * 1024 };
const STATEMENT_LINES = 200;

/** What an editor's language features know of the cursor's line. */
export interface EditorAnswers {
  /** The signatures of the function that is being called, and of the receiver's members. */
  signatures: readonly string[];
  /** Where the names on the line are defined. */
  definitions: readonly { path: string; line: number }[];
}

/** A place in a document, with line feeds for line ends, no byte order mark, and its credentials redacted. */
export interface Cursor {
  readonly path: string;
  readonly languageId?: string;
  /** Whole lines above the cursor's, without their ends. */
  readonly above: readonly string[];
  /** The number of the cursor's line in the file, from 0. */
  readonly line: number;
  /** The text is a window that slides over a file, so its line numbers say nothing. */
  readonly isSliding?: boolean;
  /** The cursor is inside a credential or at its end, where the model has nothing to go on. */
  readonly isInCredential?: boolean;
  readonly lineBefore: string;
  readonly lineAfter: string;
  readonly below: readonly string[];
  /** The document's own line end. */
  readonly eol: '\n' | '\r\n';
  /** The import statements that are too far up to be in `above`. */
  readonly farImports: readonly string[];
  /** Lines of the document that were changed or deleted lately, as they were. They only guide drafts. */
  readonly deletions: readonly string[];
  /** The user's last edits that a prompt may show, in this file and others. The latest is last. */
  readonly edits?: readonly FileHunk[];
  readonly answers?: EditorAnswers;
}

/** A copy of what lies around `offset`. Later edits of the document leave it as it is. */
export function cursorAt(document: Document, offset: number): Cursor {
  const { path, languageId, text } = document;
  const start = Math.max(0, offset - CURSOR_REACH.before);
  const end = Math.min(text.length, offset + CURSOR_REACH.after);
  const credentials = document.credentialsIn(start, end);
  const before = redacted(text, start, offset, credentials).replace(/^\uFEFF/, '');
  const after = redacted(text, offset, end, credentials);
  const above = withLineFeeds(before).split('\n');
  const [lineAfter, ...below] = withLineFeeds(after).split('\n');
  if (below.at(-1) === '') below.pop(); // a final line end, or none, makes no difference
  const lineBefore = above.pop()!;
  const lastEnd = before.lastIndexOf('\n');
  const isCrlf = lastEnd >= 0 ? before[lastEnd - 1] === '\r' : after[after.indexOf('\n') - 1] === '\r';
  return {
    path,
    languageId,
    above,
    line: (start > 0 ? document.positionAt(start).line : 0) + above.length,
    isInCredential: credentials.some((span) => span.start < offset && offset <= span.end),
    lineBefore,
    lineAfter,
    below,
    eol: isCrlf ? '\r\n' : '\n',
    farImports: document.importsBefore(start),
    deletions: document.deletions.map((deleted) => redacted(deleted)),
  };
}

/** In a document that exists for one request, as on the command line and in the server. */
export function cursorOf({ path, prefix, suffix }: { path: string; prefix: string; suffix: string }): Cursor {
  return cursorAt(new Document(path, prefix + suffix), prefix.length);
}

/** The cursor of a notebook's cell, with the earlier cells as the lines above it, and a blank line after each. */
export function belowCells(cursor: Cursor, cells: readonly Document[]): Cursor {
  if (cells.length === 0 || cursor.above.length < cursor.line) return cursor;
  const earlier = cursorOf({ path: cursor.path, prefix: cells.map(({ text }) => `${text}\n\n`).join(''), suffix: '' });
  const above = [...earlier.above, ...cursor.above];
  const edits = cursor.edits?.map((edit) =>
    edit.path === cursor.path ? { ...edit, line: earlier.line + edit.line } : edit,
  );
  return { ...cursor, above, line: earlier.line + cursor.line, farImports: earlier.farImports, edits };
}

/** The cursor once `text` is typed at it, in place of `replaced` units after it. */
export function advance(cursor: Cursor, text: string, replaced = 0): Cursor {
  const lines = (cursor.lineBefore + text).split('\n');
  const lineBefore = lines.pop()!;
  const lineAfter = cursor.lineAfter.slice(replaced);
  return { ...cursor, above: [...cursor.above, ...lines], line: cursor.line + lines.length, lineBefore, lineAfter };
}

/** The lines above the cursor from number `start` up to `end`, each with its line feed. */
export function linesAbove({ above, line }: Cursor, start: number, end = line): string {
  const first = line - above.length;
  return above
    .slice(Math.max(0, start - first), Math.max(0, end - first))
    .map((text) => `${text}\n`)
    .join('');
}

/** The first line below the cursor's that holds text. */
export function nextCode({ below }: Cursor): string | undefined {
  return below.find((line) => !isBlank(line));
}

/** Whether the next line of code is deeper, and so is the body of the cursor's. */
export function headsNextLine(cursor: Cursor): boolean {
  return depthOf(nextCode(cursor) ?? '') > depthOf(cursor.lineBefore);
}

/** The text on each side of the cursor, as far as the lines that start something at the top level. */
export function statementAround({ above, lineBefore, lineAfter, below }: Cursor): { before: string; after: string } {
  const [up, down] = [above.slice(-STATEMENT_LINES), below.slice(0, STATEMENT_LINES)];
  const start = up.findLastIndex((line, index) => startsTopLevel(line, up[index - 1]));
  const end = down.findIndex((line, index) => index > 0 && startsTopLevel(line, down[index - 1]));
  return {
    before: [...up.slice(Math.max(0, start)), lineBefore].join('\n'),
    after: [lineAfter, ...(end < 0 ? down : down.slice(0, end))].join('\n'),
  };
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}

/** Columns of indentation, with four to a tab. */
export function depthOf(line: string): number {
  return indentOf(line).replaceAll('\t', '    ').length;
}
