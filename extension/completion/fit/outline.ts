import type { Node } from '@vscode/tree-sitter-wasm';
import { isProse } from '../../documents/language';
import { parserFor } from '../../documents/parsers';
import type { Cursor } from '../cursor';

/** What a parser makes of code that breaks off anywhere. */
export interface Outline {
  /** The text with spaces for its comments and quotes for its strings. */
  code: string;
  /** Offsets of the brackets that are still open at the end, and last of a string that is. */
  open: number[];
}

export type Syntax = (text: string) => Outline;

const LITERAL = /string|char(acter)?_literal|rune_literal|regex$|heredoc_body|text_block/;
/** Only these strings run over line ends. */
const OPENS_LONG_STRING = /^[a-z]{0,2}("""|'''|`)$/i;

function outlineOf(root: Node, text: string): Outline {
  const code = text.split('');
  const open: number[] = [];
  const mask = (start: number, end: number, filler: string): void => {
    for (let at = start; at < end; at++) if (code[at] !== '\n') code[at] = filler;
  };
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { type, startIndex, endIndex } = node;
    if (node.isMissing) continue;
    if (node.childCount === 0 && OPENS_LONG_STRING.test(text.slice(startIndex, endIndex))) {
      mask(startIndex, text.length, '"');
      open.push(startIndex);
      break;
    }
    if (type.includes('comment')) mask(startIndex, endIndex, ' ');
    else if (node.isNamed && !node.hasError && LITERAL.test(type)) mask(startIndex, endIndex, '"');
    else if (node.childCount > 0) pending.push(...(node.children as Node[]).toReversed());
    else if (/^[$#]?[([{]$/.test(type)) open.push(startIndex);
    else if (/^[)\]}]$/.test(type)) open.pop();
  }
  return { code: code.join(''), open };
}

/** Undefined for a language without a grammar, and for prose. */
export function syntaxFor(cursor: Cursor): Syntax | undefined {
  const parser = parserFor(cursor);
  if (!parser || isProse(cursor)) return undefined;
  return (text) => {
    const tree = parser.parse(text)!;
    try {
      return outlineOf(tree.rootNode, text);
    } finally {
      tree.delete();
    }
  };
}
