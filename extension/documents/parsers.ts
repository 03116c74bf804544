import { existsSync } from 'node:fs';
import { join } from 'node:path';
import treeSitter, { type Parser } from '@vscode/tree-sitter-wasm';
import grammars from './grammars.json';
import { extensionOf, type Named } from './language';

type Grammar = keyof typeof grammars;

/** Beside the bundle, or in its package's `folder` when the source is run. */
function wasmPath(name: string, folder: string): string {
  const bundled = join(__dirname, 'grammars', name);
  return existsSync(bundled) ? bundled : join(__dirname, '../../node_modules', folder, name);
}

let starting: Promise<void> | undefined;
const loading = new Map<Grammar, Promise<void>>();
const parsers = new Map<Grammar | undefined, Parser>();

function grammarOf(file: Named): Grammar | undefined {
  const extension = extensionOf(file);
  return (Object.keys(grammars) as Grammar[]).find((name) => grammars[name].extensions.includes(extension));
}

async function loadParser(grammar: Grammar): Promise<void> {
  await (starting ??= treeSitter.Parser.init({
    locateFile: (name: string) => wasmPath(name, '@vscode/tree-sitter-wasm/wasm'),
  }));
  const language = await treeSitter.Language.load(wasmPath(`tree-sitter-${grammar}.wasm`, grammars[grammar].folder));
  parsers.set(grammar, new treeSitter.Parser().setLanguage(language));
}

/** Loads the grammar of the file's language, if there is one and this is its first use. */
export async function loadGrammar(file: Named): Promise<void> {
  const grammar = grammarOf(file);
  if (grammar && !loading.has(grammar)) loading.set(grammar, loadParser(grammar));
  if (grammar) await loading.get(grammar);
}

/** Undefined for a language without a grammar, and before `loadGrammar`. */
export function parserFor(file: Named): Parser | undefined {
  return parsers.get(grammarOf(file));
}
