// What a language's scope query may capture. Captures of one pattern belong together, and a name that is not listed here only serves a predicate.
import treeSitter, { type Node, type Query } from '@vscode/tree-sitter-wasm';
import type { ScopeRules } from '../language';
import type { Range } from './model';

export type CaptureName =
  // Names. The others of this group outrank `name`.
  | 'name' // is looked up in the scopes around it
  | 'name.type' // is a type's, in a language where a variable may have the same
  | 'ignore' // is no name after all
  | 'self' // `this` or `super`
  | 'member' // belongs to `receiver`, or without one to something unknown
  | 'receiver'
  | 'shorthand' // a variable that is its own key
  | 'key' // a shorthand whose key is a member of `receiver`
  | 'key.unknown' // a member of something without a name, unless another pattern says more
  | 'projection' // an expression whose last name is its key too, as in C#'s `new { a.Size }`
  | 'projection.tuple' // likewise, where a key is written with a colon
  | 'keyword' // names a parameter in a call
  | 'token' // a word in a macro's arguments, which have no tree
  | 'template' // a format string with `{name}` in it
  // Scopes.
  | 'scope' // a block
  | 'scope.closure' // a function that keeps the `this` around it
  | 'scope.function'
  | 'scope.class' // holds members; its pattern captures the type's name as `define.class` and `owner`
  | 'owner' // the type whose members the scope of its pattern holds, or whose method that scope is
  | 'base' // a type that the class inherits from
  | 'outer' // lies in a scope, but is evaluated in the one around it
  | 'rebinding' // a scope with a `this` of unknown type
  | 'global' // in this scope the name is the file's, as after Python's `global`; it defines nothing
  | 'nonlocal' // likewise, for the function around this one
  // Definitions. A pattern defines all the names in it but those under `skip`.
  | 'define' // in the whole scope
  | 'define.local' // from the end of its pattern's `statement`, or without one from the end of the name
  | 'define.hoisted' // in the whole function
  | 'define.parameter' // a parameter's name; `parameter` is its place in the list
  | 'define.function' // in the whole scope around its pattern's `scope.function`
  | 'define.class' // likewise, around `scope.class`
  | 'define.member' // of the class around it, if it has no receiver but `self`, or of its pattern's `owner`
  | 'assign' // defines, unless a block around it has the variable
  | 'field' // a parameter that is a member too
  | 'declaration' // of what is defined elsewhere
  | 'constructor' // a declaration that has its class's name
  | 'private' // what it defines is for this file alone
  | 'statement'
  | 'skip'
  // Imports.
  | 'define.import' // takes its own name from `module`, or the name `imported`
  | 'imported'
  | 'module'
  | 'qualified' // the module with the imported name at its end
  | 'whole' // the import stands for the module itself
  | 'wildcard' // all names of `module` are imported
  | 'implicit' // the module is imported under the last part of its path
  | 'export' // passes `imported` on
  | 'root' // a word that stands for `module`
  | 'submodule' // a module within the file, for which `super` is the file
  | 'namespace'
  // Types and calls.
  | 'typed' // has the type of `type`
  | 'type'
  | 'expression' // has the type of its part `head`
  | 'head'
  | 'callee'
  | 'constructed' // a callee that is a type
  | 'arguments'
  | 'parameter' // one item of a function's list, which may also be one of the next three
  | 'optional'
  | 'keyword.only'
  | 'variadic'
  | 'results' // an argument that may stand for several values, as a call does in Go when it is the only one
  | 'broken';

export interface Captured extends Range {
  node: Node;
}

export type Match = Partial<Record<CaptureName, Captured>>;

const queries = new WeakMap<ScopeRules, Query>();

export class Captures {
  private readonly matches = new Map<string, Match[]>();

  constructor(root: Node, rules: ScopeRules) {
    if (!queries.has(rules))
      queries.set(rules, new treeSitter.Query(root.tree.language, `${rules.query}\n(ERROR) @broken`));
    for (const { captures } of queries.get(rules)!.matches(root)) {
      const match: Match = Object.create(null) as Match;
      for (const { name, node } of captures) {
        if (node.isExtra && !node.isError) continue; // a comment
        match[name as CaptureName] = { node, start: node.startIndex, end: node.endIndex };
        if (!this.matches.get(name)?.push(match)) this.matches.set(name, [match]);
      }
    }
  }

  /** Each capture of this name, with the others of its pattern. */
  each(name: CaptureName): [Captured, Match][] {
    return (this.matches.get(name) ?? []).map((match) => [match[name]!, match]);
  }

  /** In the order of the text. */
  sorted(name: CaptureName): Captured[] {
    return this.each(name)
      .map(([captured]) => captured)
      .sort((a, b) => a.start - b.start);
  }

  idsOf(name: CaptureName): Set<number> {
    return new Set(this.each(name).map(([{ node }]) => node.id));
  }
}
