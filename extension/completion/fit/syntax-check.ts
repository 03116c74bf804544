// What the grammar says of the document with something inserted at the cursor.
import { Document } from '../../documents/document';
import { languageOf } from '../../syntax/languages/list';
import { parserFor } from '../../syntax/grammars';
import { errorsIn, type SyntaxErrors } from '../../syntax/tree';
import { startsTopLevel } from '../../syntax/lines';
import { type Cursor, CURSOR_REACH } from '../cursor';
import type { Insertion } from './closers';

/** Up to this many lines on a side are parsed whole. Past that, the side is cut where something starts at the top level. */
const WHOLE_LINES = 1024;
/** The cut above moves in steps of this many lines, so that the last parse can be reused. */
const LINE_GRID = 256;

/** Trials differ from each other only at the cursor, so they are edits of one document, which is parsed incrementally. */
let trial: Document | undefined;
const surroundings = new WeakMap<Cursor, { before: string; after: string }>();

export function textAround({ above, below }: Cursor): { before: string; after: string } {
  const latest = Math.floor((above.length - WHOLE_LINES) / LINE_GRID) * LINE_GRID;
  const start = above.findLastIndex((_, index) => index <= latest && startsTopLevel(above[index], above[index - 1]));
  const isCut =
    below.length > WHOLE_LINES || below.reduce((sum, line) => sum + line.length + 2, 0) >= CURSOR_REACH.after;
  const end = isCut
    ? below.findLastIndex((_, index) => index <= WHOLE_LINES && startsTopLevel(below[index], below[index - 1]))
    : -1;
  return {
    before: [...above.slice(Math.max(0, start)), ''].join('\n'),
    after: ['', ...(end < 0 ? below : below.slice(0, end)), ''].join('\n'),
  };
}

/**
 * The errors of the document with `lines` in place of the cursor's line. `linesBelow` more count as here. Undefined without a
 * syntax tree, and in prose, where any text parses.
 */
export function errorsWith(cursor: Cursor, lines: string, linesBelow = 0): SyntaxErrors | undefined {
  if (!parserFor(cursor) || languageOf(cursor).isProse) return undefined;
  if (!surroundings.has(cursor)) surroundings.set(cursor, textAround(cursor));
  const { before, after } = surroundings.get(cursor)!;
  if (trial?.path !== cursor.path || trial.languageId !== cursor.languageId) {
    trial?.dispose();
    trial = new Document(cursor.path, '', cursor.languageId);
  }
  trial.setText(before + lines + after);
  const tree = trial.syntaxTreeAt(before.length);
  const here = [lines, ...cursor.below.slice(0, linesBelow)].join('\n');
  return tree && errorsIn(tree, before.length, before.length + here.length);
}

/** The cursor's line once the insertion is made. */
export function linesWith({ lineBefore, lineAfter }: Cursor, { text, replaced }: Insertion): string {
  return lineBefore + text + lineAfter.slice(replaced);
}

/** Whether the insertion leaves its lines free of errors, and causes none elsewhere. */
export function parsesWith(cursor: Cursor, insertion: Insertion): boolean {
  const errors = errorsWith(cursor, linesWith(cursor, insertion));
  if (!errors || errors.here > 0) return false;
  return (
    errors.elsewhere === 0 ||
    errors.elsewhere <= (errorsWith(cursor, cursor.lineBefore + cursor.lineAfter)?.elsewhere ?? 0)
  );
}
