import { LRUCache } from 'lru-cache';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { loadGrammar } from '../grammars';
import type { Named } from '../language';
import { languageOf } from '../languages/list';
import { withTree } from '../tree';
import { readCalls, readParameters } from './calls';
import { Captures } from './captures';
import { enterAll } from './definitions';
import type { FileScopes } from './model';
import { Names } from './names';
import { newScope, ScopeTree } from './scope-tree';

/** In characters of source. */
const MOST_CACHED = 2 * 2 ** 20;

const cache = new LRUCache<string, { text: string; scopes?: FileScopes }>({
  maxSize: MOST_CACHED,
  sizeCalculation: ({ text }) => text.length + 1000,
});

/** The file as one of the language in which its code is written. For a Vue component that is the language of its script. */
export function asScript(file: Named): Named {
  const { script } = languageOf(file);
  return script ? { path: file.path, languageId: script.languageId } : file;
}

export async function loadScopeGrammars(files: readonly Named[]): Promise<void> {
  await Promise.all(files.map((file) => loadGrammar(asScript(file))));
}

function read(named: Named, text: string): FileScopes | undefined {
  const { scopes: rules } = languageOf(asScript(named));
  if (!rules) return undefined;
  const script = languageOf(named).script?.extract(text) ?? text;
  return withTree(asScript(named), script, (root) => {
    const { path, languageId } = named;
    const lines = TextDocument.create(path, '', 0, text);
    const file = { path, languageId, text, lines, rules, extensions: [], wildcards: [] } as unknown as FileScopes;
    file.top = newScope('file', { start: 0, end: text.length }, file);
    const captures = new Captures(root, rules);
    const scopes = new ScopeTree(captures, file);
    const reading = { file, captures, scopes, names: new Names(captures, scopes, script) };
    enterAll(reading);
    readParameters(reading);
    return Object.assign(file, { names: reading.names.all, calls: readCalls(reading) });
  });
}

/** Undefined for a language without scope rules, before `loadScopeGrammars`, and for a text that is too long to parse whole. */
export function scopesOf(file: Named, text: string): FileScopes | undefined {
  const key = `${languageOf(file).ids[0]} ${text.length} ${file.path}`;
  const known = cache.get(key);
  if (known?.text === text && known.scopes) return known.scopes;
  const scopes = read(file, text);
  cache.set(key, { text, scopes });
  return scopes;
}
