// A file's names and scopes as plain data, which outlives its syntax tree. Offsets are in UTF-16 units.
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Named, ScopeRules } from '../language';

export interface Range {
  start: number;
  end: number;
}

export interface FileScopes extends Named {
  text: string;
  lines: TextDocument;
  rules: ScopeRules;
  top: Scope;
  /** In the order of the text. A shorthand property is here twice: as a variable, and as a key. */
  names: Name[];
  calls: Call[];
  /** Scopes that add members to a type which is defined elsewhere, as Rust's `impl` does. */
  extensions: Scope[];
  /** The namespace that the file declares, if its language has those in place of modules. */
  namespace?: string;
  /** Modules whose names are all imported. */
  wildcards: string[];
}

/** A `closure` keeps the `this` of the scope around it. In a `broken` scope the text does not parse, so no name is resolved. */
export type ScopeKind = 'file' | 'block' | 'closure' | 'function' | 'class' | 'broken';

export interface Scope extends Range {
  kind: ScopeKind;
  file: FileScopes;
  parent?: Scope;
  definitions: Map<string, Definition[]>;
  /** Names that the scope takes from the file's top or from the function around it, although it assigns to them. */
  escapes: Map<string, 'global' | 'nonlocal'>;
  /** The name of the function or the class. */
  name?: Name;
  parameters: Parameter[];
  /** The type whose members the scope holds or sees. */
  owner?: Name;
  /** Within it, `this` is something that the text does not tell. */
  rebindsSelf?: boolean;
  bases: Name[];
  /** A class's constructors, where they have its name. */
  constructors: Scope[];
}

export interface Name extends Range {
  text: string;
  scope: Scope;
  /** An `imported` name is one of `module`'s, and a `module` stands for that itself. */
  role: 'plain' | 'member' | 'keyword' | 'imported' | 'module';
  module?: string;
  /** For a member, the last name of the expression whose member it is. */
  receiver?: Name;
  /** For a keyword argument, its call. */
  call?: Call;
  definition?: Definition;
  /** The name whose type this one has, or that is its type. For a function it tells the result's. */
  type?: Name;
  isSelf?: boolean;
  isCalled?: boolean;
  /** For a callee, where the call's brackets hold all its arguments. */
  argumentCount?: number;
  /** Only a type can stand here. */
  isType?: boolean;
  /** The name stands for a key and a value at once, as in `{ size }`. */
  isShorthand?: boolean;
  /** The name gives its key to the expression at `start`, where `mark` would follow a key that is written out. */
  impliedKey?: { start: number; mark: string };
  /** The name declares again what is defined elsewhere, as a C prototype does. */
  isDeclaration?: boolean;
}

export type DefinitionKind =
  'variable' | 'local' | 'hoisted' | 'assigned' | 'parameter' | 'function' | 'class' | 'member' | 'import';

export interface Definition {
  name: Name;
  kind: DefinitionKind;
  scope: Scope;
  /** The offset after its statement. */
  visibleFrom: number;
  body?: Scope;
  /** What an import takes: one name of the module, or without `name` the module itself. */
  source?: { module: string; name?: string };
  /** No other file sees it. */
  isPrivate?: boolean;
  /** Only other files see it. */
  isForwarded?: boolean;
}

export interface Parameter extends Range {
  /** None for a pattern. */
  name?: Name;
  isOptional: boolean;
  isKeywordOnly: boolean;
  isVariadic: boolean;
}

export interface Argument extends Range {
  keyword?: string;
  isVariadic: boolean;
  mayBeSeveral: boolean;
}

/** A call's range is that of its arguments, with their brackets. */
export interface Call extends Range {
  callee: Name;
  arguments: Argument[];
}

/** The index of the first of the sorted `ranges` that starts at `offset` or later. */
export function indexFrom(ranges: readonly Range[], offset: number): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[middle].start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The sorted `ranges` that start within `outer`. */
export function within<T extends Range>(ranges: readonly T[], outer: Range): T[] {
  return ranges.slice(indexFrom(ranges, outer.start), indexFrom(ranges, outer.end));
}

/** The scope and those around it, the innermost first. */
export function scopesAround(scope: Scope): Scope[] {
  return scope.parent ? [scope, ...scopesAround(scope.parent)] : [scope];
}

export function namesOnLine({ names, lines }: FileScopes, line: number): Name[] {
  const [start, end] = [line, line + 1].map((at) => lines.offsetAt({ line: at, character: 0 }));
  return within(names, { start, end });
}

export function isDefining(name: Name): boolean {
  return name.isDeclaration === true || (name.definition !== undefined && name.definition.kind !== 'import');
}
