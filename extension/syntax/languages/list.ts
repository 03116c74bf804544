import { basename, extname } from 'node:path';
import type { Language, Named } from '../language';
import { cpp } from './cpp';
import { csharp } from './csharp';
import { go } from './go';
import { java, kotlin } from './java';
import { javascript, tsx, typescript } from './javascript';
import { html, svelte, vue, xml } from './markup';
import { OTHERS, unknown } from './others';
import { php } from './php';
import { python } from './python';
import { ruby } from './ruby';
import { rust } from './rust';

export const LANGUAGES = [
  python,
  javascript,
  typescript,
  tsx,
  go,
  rust,
  java,
  kotlin,
  csharp,
  cpp,
  php,
  ruby,
  html,
  xml,
  vue,
  svelte,
  ...OTHERS,
];

const BY_ID = new Map(LANGUAGES.flatMap((language) => language.ids.map((id) => [id, language])));
const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => language.extensions.map((name) => [name, language])));

/** Paths from the project's top. The build copies these files beside the bundles. */
export const RUNTIME_FILE = 'node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter.wasm';
export function grammarFile(grammar: string): string {
  return `node_modules/tree-sitter-wasm/out/${grammar}/tree-sitter-${grammar}.wasm`;
}

export function languageWithId(id: string): Language | undefined {
  return BY_ID.get(id);
}

function endingOf(path: string): string {
  return (extname(path).slice(1) || basename(path)).toLowerCase();
}

/** Only its id tells the language of a notebook cell or an untitled buffer. */
export function languageOf({ path, languageId = '' }: Named): Language {
  return BY_ID.get(languageId) ?? BY_EXTENSION.get(endingOf(path)) ?? unknown;
}

/** Equal for files that may import each other. Those of no known language go by their extension, or else by their name. */
export function familyOf(file: Named): string {
  const language = languageOf(file);
  return language === unknown ? endingOf(file.path) : (language.family ?? language.ids[0]);
}
