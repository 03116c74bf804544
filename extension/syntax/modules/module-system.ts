import type { Node } from '@vscode/tree-sitter-wasm';

/** The user's source files, as far as finding a module needs them. */
export interface SourceTree {
  fileAt(path: string): object | undefined;
  textAt(path: string): string | undefined;
  /** From a file's own folder up to the top of its project. */
  foldersAbove(path: string): string[];
  /** Ignored and generated files too. */
  entriesOf(folder: string): { name: string; isFolder: boolean; isWithheld: boolean }[];
}

/** What an import statement brings into a file. */
export interface Binding {
  /** As the statement spells it. */
  module: string;
  /** The name that is taken from the module: `*` for all of them, and none for the module itself. */
  name?: string;
  /** What the file calls it. */
  local: string;
}

export interface Definition {
  name: string;
  /** The class or type that it is a member of. */
  owner?: string;
  /** The definition's head on one line, without its body. */
  signature: string;
  /** From 0. */
  line: number;
}

/** What a file takes from others, and offers to them. */
export interface FileOutline {
  definitions: Definition[];
  bindings: Binding[];
  /** The members that it uses of what it imports, such as `errors.Timeout`. */
  uses: Set<string>;
  /** From the name that importers use to the file's own. */
  exports: Map<string, string>;
  /** The modules whose names it passes on wholesale. */
  passedOn: string[];
  /** The file may make further names when it runs. */
  isDynamic: boolean;
}

export type Exports = Omit<FileOutline, 'bindings' | 'uses'>;

/** Where a module's names come from. */
export interface ModuleFiles {
  paths: string[];
  /** Names that the module has by the files beside it. */
  submodules?: string[];
  /** The module has further names, in files that may not be read. */
  isPartial?: boolean;
}

/** How a language imports, and what its files export. */
export interface ModuleSystem {
  /** Reads text and not a tree, since the file that is being typed in seldom parses. */
  bindingsIn(text: string): Binding[];
  /** Undefined for a module that is not in the workspace. */
  filesOf(module: string, importer: string, workspace: SourceTree): ModuleFiles | undefined;
  outlineOf(root: Node, bindings: Binding[]): Exports;
  /** The module of an unfinished import statement, if one of its names is to come between the two texts. */
  importAt?(before: string, after: string): string | undefined;
}

const LONGEST = { head: 200, value: 80 };

export function childrenOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []) as Node[];
}

export function fieldText(node: Node, field: string): string | undefined {
  return node.childForFieldName(field)?.text;
}

/** `node` as the definition of `name`. Its signature runs up to `body`, or without one is the start of its first line. */
export function definitionOf(name: string, node: Node, body?: Node | null, owner?: string): Definition {
  const head = body ? node.text.slice(0, body.startIndex - node.startIndex) : node.text.split('\n', 1)[0];
  const signature = head
    .replace(/(^|\s)(#|\/\/) .*|\/\*[^]*?\*\//g, '')
    .replace(/\s+/g, ' ')
    .replace(/(?<=[([<]) |,? (?=[)\]])/g, '')
    .trim()
    .slice(0, body ? LONGEST.head : LONGEST.value);
  return { name, owner, signature, line: node.startPosition.row };
}

/** The names in a list such as `a, b as c`, each with what it is called after `rename`. */
export function bindingsInList(module: string, list: string, rename: RegExp): Required<Binding>[] {
  return list
    .replace(/(#|\/\/).*|\/\*[^]*?\*\//g, '')
    .split(',')
    .map((item) => item.replace(/^\s*type\s+(?!as\b)/, '').split(rename))
    .map(([name, local = name]) => ({ module, name: name.trim(), local: local.trim() }))
    .filter(({ local }) => /^([\p{L}\d_$]+|\*)$/u.test(local));
}
