import { fencedCodeAt, hasFences } from '../../syntax/fences';
import { loadGrammar, parserFor } from '../../syntax/grammars';
import type { Cursor } from '../cursor';

/** A fence further up than this is not looked for. */
const MOST_LINES = 400;
const blocks = new WeakMap<Cursor, Cursor>();

function blockAround(cursor: Cursor): Cursor | undefined {
  const above = cursor.above.slice(-MOST_LINES);
  const lines = [...above, `${cursor.lineBefore}x${cursor.lineAfter}`, ...cursor.below.slice(0, MOST_LINES)];
  const row = above.length;
  const code = fencedCodeAt(cursor, lines, row);
  return (
    code && {
      ...cursor,
      path: `block.${code.name}`,
      languageId: code.name,
      above: lines.slice(code.start, row),
      below: lines.slice(row + 1, code.end),
    }
  );
}

/** In Markdown's fenced code, the cursor as if the block were a file of its language. Elsewhere the cursor itself. */
export function inOwnLanguage(cursor: Cursor): Cursor {
  if (!hasFences(cursor) || !parserFor(cursor)) return cursor;
  if (!blocks.has(cursor)) blocks.set(cursor, blockAround(cursor) ?? cursor);
  return blocks.get(cursor)!;
}

/** Loads the grammar of the file, and that of the code block around the cursor. */
export function loadGrammarsAt(cursor: Cursor): Promise<void> {
  const loading = loadGrammar(cursor);
  return hasFences(cursor) ? loading.then(() => loadGrammar(inOwnLanguage(cursor))) : loading;
}
