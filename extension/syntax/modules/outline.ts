import type { Named } from '../language';
import { languageOf } from '../languages/list';
import { withTree } from '../tree';
import type { FileOutline } from './module-system';

/** Undefined for a language without a module system, and before `loadGrammar`. */
export function outlineOf(file: Named, text: string): FileOutline | undefined {
  const { modules } = languageOf(file);
  if (!modules) return undefined;
  return withTree(file, text, (root) => {
    const bindings = modules.bindingsIn(text);
    const outline = modules.outlineOf(root, bindings);
    const locals = new Set(bindings.map(({ local }) => local));
    const uses = new Set(text.match(/(?<![\w$.])[\w$]+\.[\w$]+/g)?.filter((use) => locals.has(use.split('.')[0])));
    const mayHideNames = root.isError || root.children.some((child) => child?.isError);
    // The copy keeps no slice of the file's text in memory.
    return structuredClone({ ...outline, bindings, uses, isDynamic: outline.isDynamic || mayHideNames });
  });
}
