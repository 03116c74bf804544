// Enters a file's definitions, imports and base types into their scopes.
import type { CaptureName, Captured, Captures, Match } from './captures';
import {
  type Definition,
  type DefinitionKind,
  type FileScopes,
  type Name,
  type Scope,
  scopesAround,
  within,
} from './model';
import type { Names } from './names';
import { newScope, type ScopeTree } from './scope-tree';

/** Where one name is captured as several, the first counts. */
const KINDS: [CaptureName, DefinitionKind][] = [
  ['define.import', 'import'],
  ['define.parameter', 'parameter'],
  ['define.function', 'function'],
  ['define.class', 'class'],
  ['define.member', 'member'],
  ['define', 'variable'],
  ['define.local', 'local'],
  ['define.hoisted', 'hoisted'],
  ['assign', 'assigned'],
];

export interface Reading {
  file: FileScopes;
  captures: Captures;
  scopes: ScopeTree;
  names: Names;
}

function enter(definition: Definition, scope = definition.scope): void {
  const { text } = definition.name;
  if (!scope.definitions.get(text)?.push(definition)) scope.definitions.set(text, [definition]);
}

function classAround(scope: Scope): Scope | undefined {
  return scopesAround(scope).find(({ kind }) => kind === 'class');
}

function moduleIn({ module, qualified }: Match, { text }: FileScopes): string | undefined {
  if (qualified) return text.slice(qualified.start, qualified.end).replace(/^\\|[.\\]?[^.\\]*$/g, '');
  return module && text.slice(module.start, module.end);
}

/** The scope that gets the definition, if it is one. An assignment to another thing's member is none. */
function homeOf(name: Name, kind: DefinitionKind, body: Scope | undefined): Scope | undefined {
  if (kind === 'member' && body?.owner) {
    const extension = { ...newScope('class', body, body.file, body.parent), owner: body.owner };
    body.file.extensions.push(extension);
    return extension;
  }
  if (kind === 'member') return name.role === 'plain' || name.receiver?.isSelf ? classAround(name.scope) : undefined;
  if (name.role !== 'plain' && kind !== 'import') return undefined;
  if (kind !== 'hoisted') return name.scope;
  const home = scopesAround(name.scope).find((scope) => scope.kind !== 'block' || scope.definitions.has(name.text));
  return home?.kind === 'block' ? undefined : home;
}

function enterDefinitions({ file, captures, scopes, names }: Reading): void {
  const skipped = captures.sorted('skip');
  const namesIn = (pattern: Captured): Name[] => {
    const [whole, skips] = [names.at(pattern), within(skipped, pattern).filter(({ end }) => end <= pattern.end)];
    const isDefined = (name: Name): boolean => !skips.some(({ start, end }) => start <= name.start && name.end <= end);
    return whole ? [whole] : within(names.all, pattern).filter(isDefined);
  };
  for (const [capture, kind] of KINDS)
    for (const [pattern, match] of captures.each(capture))
      for (const name of namesIn(pattern)) {
        const body = kind === 'parameter' ? undefined : scopes.of(match);
        if (body && name.scope === body) name.scope = body.parent!;
        if (body) body.name = name;
        if (name.definition) name.definition.body ??= body;
        const scope = name.definition ? undefined : homeOf(name, kind, body);
        if (!scope) continue;
        // In a class's body that runs, as Python's does, `size = size` takes the value from outside.
        const statementEnd = scope.kind === 'class' ? pattern.node.parent?.endIndex : match.statement?.end;
        const module = moduleIn(match, file);
        const taken = match.whole ? undefined : ((match.imported && names.at(match.imported)) ?? name).text;
        const source = module === undefined ? undefined : { module, name: taken };
        enter((name.definition = { name, kind, scope, body, source, visibleFrom: statementEnd ?? name.end }));
      }
  if (!file.rules.includes?.test(file.path))
    for (const [range] of captures.each('private'))
      for (const { definition } of within(names.all, range)) if (definition) definition.isPrivate = true;
  for (const [field] of captures.each('field')) {
    const { definition } = names.at(field) ?? {};
    const scope = definition && classAround(definition.scope);
    if (scope && scope !== definition.scope) enter(definition, scope);
  }
}

function enterImports({ file, captures, names }: Reading): void {
  const submodules = captures.sorted('submodule');
  const moduleOf = (match: Match): string | undefined => {
    const isInline = submodules.some(
      ({ start, end }) => match.module && start < match.module.start && match.module.end < end,
    );
    return isInline ? moduleIn(match, file)!.replace(/^super/, 'self') : moduleIn(match, file);
  };
  for (const capture of ['imported', 'root'] as const)
    for (const [captured, match] of captures.each(capture))
      Object.assign(names.at(captured) ?? {}, { module: moduleOf(match) });
  const imported = { kind: 'import', scope: file.top, visibleFrom: 0 } as const;
  for (const [, match] of captures.each('export')) {
    const name = names.at(match.imported!);
    if (name) enter({ ...imported, name, source: { module: name.module!, name: name.text }, isForwarded: true });
  }
  for (const [{ start, end }, match] of captures.each('implicit')) {
    const module = moduleIn(match, file)!;
    const text = module.replace(/\/v\d+$/, '').replace(/.*\//, '');
    enter({ ...imported, name: { start, end, text, scope: file.top, role: 'module', module }, source: { module } });
  }
  file.wildcards = captures.each('wildcard').map(([, match]) => moduleOf(match)!);
  file.namespace = captures.sorted('namespace')[0]?.node.text;
}

/** The names in a class's or a method's head are looked up outside it. */
function enterHeads({ file, captures, scopes, names }: Reading): void {
  for (const capture of ['owner', 'base', 'declaration'] as const)
    for (const [captured, match] of captures.each(capture)) {
      const [scope, name] = [scopes.of(match), names.headOf(captured)];
      if (!scope || !name) continue;
      if (capture === 'owner') scope.owner = name;
      if (capture === 'base') scope.bases.push(name);
      if (match.constructor) scope.parent!.constructors.push(scope);
      if (match.constructor) name.isType = true;
      if (name.scope === scope && !match['define.parameter']) name.scope = scope.parent!;
      if (capture === 'owner' && scope.kind === 'class' && !match['define.class']) file.extensions.push(scope);
    }
}

export function enterAll(reading: Reading): void {
  enterHeads(reading);
  for (const [, match] of reading.captures.each('rebinding')) reading.scopes.of(match)!.rebindsSelf = true;
  enterDefinitions(reading);
  enterImports(reading);
  for (const how of ['global', 'nonlocal'] as const)
    for (const [captured] of reading.captures.each(how)) {
      const name = reading.names.at(captured);
      name?.scope.escapes.set(name.text, how);
    }
}
