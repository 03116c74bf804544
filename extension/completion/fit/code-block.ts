import type { Node } from '@vscode/tree-sitter-wasm';
import { extensionOf } from '../../documents/language';
import { loadGrammar, parserFor } from '../../documents/parsers';
import type { Cursor } from '../cursor';

/** A fence further up than this is not looked for. */
const MOST_LINES = 400;
const blocks = new WeakMap<Cursor, Cursor>();

function blockAround(cursor: Cursor): Cursor | undefined {
  const above = cursor.above.slice(-MOST_LINES);
  const lines = [...above, `${cursor.lineBefore}x${cursor.lineAfter}`, ...cursor.below.slice(0, MOST_LINES)];
  const parser = above.some((line) => /```|~~~/.test(line)) && parserFor(cursor);
  const tree = parser && parser.parse(`${lines.join('\n')}\n`);
  if (!tree) return undefined;
  const row = above.length;
  const content = (tree.rootNode.descendantsOfType('code_fence_content') as Node[]).find(
    ({ startPosition, endPosition }) => startPosition.row <= row && row < endPosition.row,
  );
  const language = (content?.parent?.descendantsOfType('language')[0]?.text ?? '').toLowerCase();
  const block = content &&
    language && {
      ...cursor,
      path: `block.${language}`,
      languageId: language,
      above: lines.slice(content.startPosition.row, row),
      below: lines.slice(row + 1, content.endPosition.row),
    };
  tree.delete();
  return block || undefined;
}

/** In Markdown's fenced code, the cursor as if the block were a file of its language. Elsewhere the cursor itself. */
export function inOwnLanguage(cursor: Cursor): Cursor {
  if (extensionOf(cursor) !== 'md' || !parserFor(cursor)) return cursor;
  if (!blocks.has(cursor)) blocks.set(cursor, blockAround(cursor) ?? cursor);
  return blocks.get(cursor)!;
}

/** Loads the grammar of the file, and that of the code block around the cursor. */
export function loadGrammarsAt(cursor: Cursor): Promise<void> {
  const loading = loadGrammar(cursor);
  return extensionOf(cursor) === 'md' ? loading.then(() => loadGrammar(inOwnLanguage(cursor))) : loading;
}
