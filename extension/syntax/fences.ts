import type { Node } from '@vscode/tree-sitter-wasm';
import { parserFor } from './grammars';
import type { Named } from './language';
import { languageOf } from './languages/list';

export function hasFences(file: Named): boolean {
  return languageOf(file).grammar === 'markdown';
}

/** The fenced code that holds the line with the number `row`: its lines from `start` up to `end`, and the language that it names. */
export function fencedCodeAt(
  file: Named,
  lines: readonly string[],
  row: number,
): { start: number; end: number; name: string } | undefined {
  const parser = lines.slice(0, row).some((line) => /```|~~~/.test(line)) && parserFor(file);
  const tree = parser && parser.parse(`${lines.join('\n')}\n`);
  if (!tree) return undefined;
  const content = (tree.rootNode.descendantsOfType('code_fence_content') as Node[]).find(
    ({ startPosition, endPosition }) => startPosition.row <= row && row < endPosition.row,
  );
  const name = content?.parent?.descendantsOfType('language')[0]?.text.toLowerCase();
  const found = content && name ? { start: content.startPosition.row, end: content.endPosition.row, name } : undefined;
  tree.delete();
  return found;
}
