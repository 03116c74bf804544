// Nests the captured scopes, and says which one holds an offset.
import type { CaptureName, Captured, Captures, Match } from './captures';
import { type FileScopes, indexFrom, type Range, type Scope, type ScopeKind } from './model';

/** Where one node is captured as several, the last counts. */
const KINDS: [CaptureName, ScopeKind][] = [
  ['scope', 'block'],
  ['scope.closure', 'closure'],
  ['scope.function', 'function'],
  ['scope.class', 'class'],
  ['broken', 'broken'],
];

export function newScope(kind: ScopeKind, { start, end }: Range, file: FileScopes, parent?: Scope): Scope {
  return {
    kind,
    start,
    end,
    file,
    parent,
    definitions: new Map(),
    escapes: new Map(),
    parameters: [],
    bases: [],
    constructors: [],
  };
}

export class ScopeTree {
  private readonly byNode = new Map<number, Scope>();
  /** The text in consecutive parts, each with its innermost scope. */
  private readonly parts: (Range & { scope: Scope })[] = [];

  constructor(captures: Captures, file: FileScopes) {
    const regions = new Map<string, Captured & { kind?: ScopeKind }>();
    for (const [outer] of captures.each('outer')) regions.set(`outer ${outer.node.id}`, outer);
    for (const [name, kind] of KINDS)
      for (const [captured] of captures.each(name)) regions.set(String(captured.node.id), { ...captured, kind });

    const open = [{ end: Infinity, scope: file.top }];
    const startPart = (start: number): void => void this.parts.push({ start, ...open.at(-1)! });
    const closeUpTo = (offset: number): void => {
      while (open.at(-1)!.end <= offset) startPart(open.pop()!.end);
    };
    startPart(0);
    for (const region of [...regions.values()].sort((a, b) => a.start - b.start || b.end - a.end)) {
      closeUpTo(region.start);
      const around = open.at(-1)!.scope;
      const scope = region.kind ? newScope(region.kind, region, file, around) : (around.parent ?? around);
      if (region.kind) this.byNode.set(region.node.id, scope);
      open.push({ end: region.end, scope });
      startPart(region.start);
    }
    closeUpTo(file.text.length);
  }

  at(offset: number): Scope {
    return this.parts[indexFrom(this.parts, offset + 1) - 1].scope;
  }

  /** The scope that the pattern captured. */
  of(match: Match): Scope | undefined {
    const captured = KINDS.map(([name]) => match[name]).find(Boolean);
    return captured && this.byNode.get(captured.node.id);
  }
}
