import { dirname, join } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import {
  type Binding,
  bindingsInList,
  childrenOf,
  type Definition,
  definitionOf,
  type Exports,
  fieldText,
  type ModuleFiles,
  type ModuleSystem,
  type SourceTree,
} from './module-system';

const ES_IMPORT =
  /^(?:import|export) +(?:type +)?(?:([\w$]+)[ ,]+)?(?:\{([^}]{0,4000})\} *|(\*) *(?:as +([\w$]+) +)?)?from *['"](.+?)['"]/gm;
const REQUIRE = /^(?:const|let|var) +(?:\{([^}]{0,4000})\}|([\w$]+)) *= *require\(['"](.+?)['"]\)(?:\.([\w$]+))?;?$/gm;
const LIST_START = /^(?:(?:import|export)\b[\w$, ]*|const *)\{(?:[^{}]*,)?\s*(?![^])/m;
const LIST_END = /^[^{}]*\} *(?:from *|= *require\()['"]([^'"]+)['"](?!\)\.)/;
const EXTENSIONS = ['ts', 'tsx', 'd.ts', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs'];
const SCRIPT = /\.[cm]?[jt]sx?$/;
const COMMON_JS_EXPORT = /^(?:module\.)?exports(?:\.([\w$]+))?$/;

function bindingsIn(text: string): Binding[] {
  const imported = [...text.matchAll(ES_IMPORT)].flatMap(([, first, list = '', star, whole, module]): Binding[] => [
    ...(first ? [{ module, name: 'default', local: first }] : []),
    ...bindingsInList(module, list, /\sas\s/),
    ...(star ? [whole ? { module, local: whole } : { module, name: '*', local: '*' }] : []),
  ]);
  const required = [...text.matchAll(REQUIRE)].flatMap(([, list, local, module, name]): Binding[] =>
    local ? [{ module, name, local }] : name ? [] : bindingsInList(module, list, /:/),
  );
  return [...imported, ...required];
}

/** TypeScript's imports may name the JavaScript file that the source becomes. */
function filesOf(module: string, importer: string, workspace: SourceTree): ModuleFiles | undefined {
  if (!module.startsWith('.')) return undefined;
  const named = join(dirname(importer), module);
  const stems = [named.replace(SCRIPT, ''), join(named, 'index')];
  const typed = /\.[cm]?tsx?$/.test(importer)
    ? ['ts', 'tsx', 'd.ts'].map((extension) => `${stems[0]}.${extension}`)
    : [];
  const paths = [...typed, named, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`))];
  const path = paths.find((candidate) => SCRIPT.test(candidate) && workspace.fileAt(candidate));
  return path ? { paths: [path] } : undefined;
}

function membersIn(body: Node | null, owner: string): Definition[] {
  return childrenOf(body).flatMap((member) => {
    const name = fieldText(member, 'name') ?? fieldText(member, 'property');
    const isPrivate = /^(#|private\b)/.test(member.text);
    return name && !isPrivate ? [definitionOf(name, member, member.childForFieldName('body'), owner)] : [];
  });
}

function definitionsIn(node: Node): Definition[] {
  if (/^(lexical|variable|ambient)_declaration$|^expression_statement$/.test(node.type))
    return childrenOf(node).flatMap(definitionsIn);
  const name = node.childForFieldName('name');
  if (!name) return [];
  if (node.type === 'variable_declarator') {
    const value = node.childForFieldName('value');
    const names = /^require\(/.test(value?.text ?? '') ? [] : name.text.match(/[\p{L}\d_$]+/gu);
    const { signature, line } = definitionOf(name.text, node, value?.childForFieldName('body'));
    return (names ?? []).map((declared) => ({ name: declared, signature: `const ${signature}`, line }));
  }
  const body = node.childForFieldName('body');
  const hasMembers = /class|interface|enum/.test(node.type);
  return [definitionOf(name.text, node, body), ...(hasMembers ? membersIn(body, name.text) : [])];
}

function addExport(outline: Exports, node: Node): void {
  const declaration = node.childForFieldName('declaration');
  const declared = declaration ? definitionsIn(declaration) : [];
  const [clause] = childrenOf(node);
  const source = fieldText(node, 'source')?.slice(1, -1);
  outline.definitions.push(...declared);
  if (/^export\s+default\b/.test(node.text))
    outline.exports.set('default', declared[0]?.name ?? fieldText(node, 'value')?.slice(0, 100));
  else if (declared.length > 0)
    for (const { name } of declared.filter(({ owner }) => !owner)) outline.exports.set(name, name);
  else if (clause?.type === 'export_clause') {
    for (const { name, local } of bindingsInList('', clause.text.slice(1, -1), /\sas\s/))
      outline.exports.set(local, source ? local : name);
  } else if (clause?.type === 'namespace_export') {
    const name = clause.text.split(/\s/).at(-1)!;
    outline.exports.set(name, name);
  } else if (source) outline.passedOn.push(source);
  else outline.isDynamic = true;
}

/** Whether the statement assigns to `exports`. */
function addCommonJsExport(outline: Exports, node: Node): boolean {
  const [assignment] = node.type === 'expression_statement' ? childrenOf(node) : [];
  const target = assignment && COMMON_JS_EXPORT.exec(fieldText(assignment, 'left') ?? '');
  const value = target && assignment.childForFieldName('right');
  if (!value) return false;
  const items = target[1] ? [value] : value.type === 'object' ? childrenOf(value) : undefined;
  if (!items) {
    outline.exports.set('default', fieldText(value, 'name') ?? value.text.slice(0, 100));
    outline.definitions.push(...definitionsIn(value));
  }
  if (!items || items.some(({ type }) => type === 'spread_element')) outline.isDynamic = true;
  for (const item of items?.filter(({ type }) => !/comment|spread/.test(type)) ?? []) {
    const name = target[1] ?? fieldText(item, 'key') ?? fieldText(item, 'name') ?? item.text;
    const meant = item.childForFieldName('value') ?? item;
    const isName = meant.type.endsWith('identifier');
    outline.exports.set(name, isName ? meant.text : name);
    if (!isName) outline.definitions.push(definitionOf(name, target[1] ? node : item, meant.childForFieldName('body')));
    if (!/^[\w$]+$/.test(name)) outline.isDynamic = true;
  }
  return true;
}

export const javascript: ModuleSystem = {
  bindingsIn,
  filesOf,
  outlineOf(root) {
    const outline: Exports = { definitions: [], exports: new Map(), passedOn: [], isDynamic: false };
    let unreadExports = root.text.match(/\bmodule\.exports\b|(?<![\w.])exports[.[,)]/g)?.length ?? 0;
    for (const node of childrenOf(root)) {
      if (node.type === 'export_statement') addExport(outline, node);
      else if (addCommonJsExport(outline, node)) unreadExports--;
      else outline.definitions.push(...definitionsIn(node));
    }
    const isScript = outline.exports.size + outline.passedOn.length === 0;
    return { ...outline, isDynamic: outline.isDynamic || unreadExports > 0 || isScript };
  },
  importAt: (before, after) => (LIST_START.test(before) ? LIST_END.exec(after)?.[1] : undefined),
};
