import { existsSync } from 'node:fs';
import { join } from 'node:path';
import treeSitter, { type Node, type Parser } from '@vscode/tree-sitter-wasm';
import type { Cursor } from './cursor';
import grammars from './grammars.json';
import { extensionOf } from './language';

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

/** Beside the bundle, or in the package when the source is run. */
function wasmPath(name: string): string {
  const bundled = join(__dirname, 'grammars', name);
  return existsSync(bundled) ? bundled : join(__dirname, '../../node_modules/@vscode/tree-sitter-wasm/wasm', name);
}

let starting: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  await (starting ??= treeSitter.Parser.init({ locateFile: wasmPath }));
  return new treeSitter.Parser().setLanguage(await treeSitter.Language.load(wasmPath(`tree-sitter-${grammar}.wasm`)));
}

/** Tree-sitter for the file's language, if there is a grammar for it. */
export async function syntaxFor(cursor: Cursor): Promise<Syntax | undefined> {
  const extension = extensionOf(cursor);
  const grammar = Object.entries(grammars).find(([, extensions]) => extensions.includes(extension))?.[0];
  if (!grammar) return undefined;
  if (!parsers.has(grammar)) parsers.set(grammar, loadParser(grammar));
  const parser = await parsers.get(grammar)!;
  return (text) => {
    const tree = parser.parse(text)!;
    try {
      return outlineOf(tree.rootNode, text);
    } finally {
      tree.delete();
    }
  };
}
