import { existsSync } from 'node:fs';
import { join } from 'node:path';
import treeSitter, { type Parser } from '@vscode/tree-sitter-wasm';
import grammars from './grammars.json';
import { extensionOf } from './language';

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

/** Tree-sitter for the file's language, if there is a grammar for it. A grammar loads at its first use. */
export async function parserFor(file: { path: string; languageId?: string }): Promise<Parser | undefined> {
  const extension = extensionOf(file);
  const grammar = Object.entries(grammars).find(([, extensions]) => extensions.includes(extension))?.[0];
  if (grammar && !parsers.has(grammar)) parsers.set(grammar, loadParser(grammar));
  return grammar ? parsers.get(grammar) : undefined;
}
