import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import treeSitter, { type Parser } from '@vscode/tree-sitter-wasm';
import type { Named } from './language';
import { grammarFile, languageOf, RUNTIME_FILE } from './languages/list';

/** Beside the bundle, or in its package when the source is run. */
function wasmPath(file: string): string {
  const bundled = join(__dirname, 'grammars', basename(file));
  return existsSync(bundled) ? bundled : join(__dirname, '../..', file);
}

let starting: Promise<void> | undefined;
const loading = new Map<string, Promise<void>>();
const parsers = new Map<string | undefined, Parser>();

async function loadParser(grammar: string): Promise<void> {
  await (starting ??= treeSitter.Parser.init({ locateFile: () => wasmPath(RUNTIME_FILE) }));
  const language = await treeSitter.Language.load(wasmPath(grammarFile(grammar)));
  parsers.set(grammar, new treeSitter.Parser().setLanguage(language));
}

/** Loads the grammar of the file's language, if there is one and this is its first use. */
export async function loadGrammar(file: Named): Promise<void> {
  const { grammar } = languageOf(file);
  if (!grammar) return;
  if (!loading.has(grammar)) loading.set(grammar, loadParser(grammar));
  await loading.get(grammar);
}

/** Undefined for a language without a grammar, and before `loadGrammar`. */
export function parserFor(file: Named): Parser | undefined {
  return parsers.get(languageOf(file).grammar);
}
