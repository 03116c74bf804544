// The signatures of what the code near the cursor uses, or is about to.
import { type Defined, isModule } from '../../documents/workspace/outline';
import { codeOf } from '../../syntax/lexer';
import { linesAbove } from '../cursor';
import type { Chunk } from '../prompt/frame';
import { likeliestFirst } from './likeness';
import { DOTTED_NAME, nameAtEnd, type Scope } from './scope';

/** The lines that count as near end at a multiple of `grid`, so that typing leaves the choice alone. */
const NEAR = { lines: 24, grid: 8 };
/** No more names are looked up at a time, since no more could fit. */
const MOST_CANDIDATES = 64;
const MOST_MEMBERS = 8;
const CONSTRUCTOR = /^(__init__|constructor)$/;

function withConstructor(defined: Defined): Defined {
  return { ...defined, members: defined.members.filter(({ name }) => CONSTRUCTOR.test(name)).slice(0, 1) };
}

function definitionsOf(scope: Scope, names: readonly string[]): Defined[] {
  return [...new Set(names)].slice(0, MOST_CANDIDATES).flatMap((name) => {
    const { meaning } = scope.lookUp(name) ?? {};
    return meaning && !isModule(meaning) ? withConstructor(meaning) : [];
  });
}

/** The name of a variable's type, by its declaration. That of `self` and `this` is the class that theirs extends. */
function typeNameOf(variable: string, above: string): string | undefined {
  const last = variable.split('.').at(-1)!.replaceAll('$', '\\$');
  const declaration = /^(self|this)$/.test(variable)
    ? /^[ \t]*(?:export +)?(?:abstract +)?class +\w+(?:\(|.*?\bextends +)?([\w.]*)/gm
    : new RegExp(String.raw`\b${last}\b\?? *(?::=|[:=])? *(?:new +|[&*"'])?((?:\w+\.)?[A-Z]\w*)`, 'g');
  return [...above.matchAll(declaration)].at(-1)?.[1];
}

/** The members of the module or the variable before the dot that the cursor's word follows. */
function receiversMembers(scope: Scope, near: string): Defined[] {
  const { cursor, outline } = scope;
  const stem = /^(.*)\.[\p{L}\d_$]*$/u.exec(cursor.lineBefore)?.[1];
  const receiver = stem && nameAtEnd(stem);
  if (!receiver) return [];
  const above = linesAbove(cursor, 0);
  const { meaning } = scope.lookUp(receiver) ?? scope.lookUp(typeNameOf(receiver, above) ?? '') ?? {};
  if (!meaning) return [];
  if (!isModule(meaning))
    return [{ ...meaning, members: likeliestFirst(meaning.members, ({ name }) => name, near).slice(0, MOST_MEMBERS) }];
  const used = new Set(above.match(DOTTED_NAME));
  const unused = outline.namesOf(meaning).names.filter((name) => !/^__/.test(name) && !used.has(`${receiver}.${name}`));
  const neighbours = outline.usesNear(cursor.path);
  const usersOf = (name: string): number => neighbours.filter((uses) => uses.has(`${receiver}.${name}`)).length;
  const ranked = likeliestFirst(unused, (name) => name, linesAbove(cursor, cursor.line - NEAR.lines) + stem, usersOf);
  return definitionsOf(
    scope,
    ranked.map((name) => `${receiver}.${name}`),
  );
}

/** The imported names that stand nowhere else above: those that the file does not use at all, and then by their next use. */
function unusedImports({ cursor, bindings }: Scope, above: string, near: string): string[] {
  const uses = new Map(bindings.map(({ local }) => [local, 0]));
  for (const name of codeOf(above, cursor).match(/[\p{L}\d_$]+/gu) ?? [])
    if (uses.has(name)) uses.set(name, uses.get(name)! + 1);
  const unused = new Set([...uses.keys()].filter((name) => uses.get(name)! <= 1));
  const below = new Set(
    codeOf(cursor.below.join('\n'), cursor)
      .match(DOTTED_NAME)
      ?.map((name) => name.split('.')[0]),
  );
  return [
    ...likeliestFirst(
      [...unused].filter((name) => !below.has(name)),
      (name) => name,
      near,
    ),
    ...[...below].filter((name) => unused.has(name)),
  ];
}

/** Each with the members that are to be shown, and the likeliest to be needed first. */
export function wantedDefinitions(scope: Scope): Defined[] {
  const { cursor, outline } = scope;
  const end = cursor.line - (cursor.line % NEAR.grid);
  const near = linesAbove(cursor, end - NEAR.lines, end);
  // Of the cursor's own line, only a finished name before a bracket or a dot is worth a change of the prompt.
  const called = [...cursor.lineBefore.matchAll(DOTTED_NAME)]
    .filter(({ 0: name, index }) => cursor.lineBefore[index + name.length] === '(')
    .map(([name]) => name);
  const told = (cursor.answers?.definitions ?? []).flatMap(({ path, line }) => outline.definitionAt(path, line) ?? []);
  return [
    ...definitionsOf(scope, called.toReversed()),
    ...told.map(withConstructor),
    ...receiversMembers(scope, near),
    ...definitionsOf(scope, unusedImports(scope, linesAbove(cursor, 0, Math.max(end, 1)), near)),
    ...definitionsOf(scope, (codeOf(near, cursor).match(DOTTED_NAME) ?? []).toReversed()),
  ].filter(({ path }) => path !== cursor.path);
}

/** Go's methods stand outside their type. */
function linesOf({ signature, members }: Defined): string {
  const lines = members.map((member) => (member.signature.startsWith('func ') ? '' : '    ') + member.signature);
  return [signature, ...lines, ''].join('\n');
}

/** A chunk for each file that defines some, of at most `budget` tokens in all. The same choice gives the same text. */
export function signaturesIn(scope: Scope, budget: number, count: (text: string) => number): Chunk[] {
  const heading = (name: string): string => `${scope.system?.comment ?? '//'} ${name}\n`;
  let room = budget;
  const takesRoom = (text: string, spared = 0): boolean => count(text) <= room - spared && (room -= count(text)) >= 0;
  const told = (scope.cursor.answers?.signatures ?? [])
    .map((signature) => `${signature}\n`)
    .filter((line) => takesRoom(line, budget / 2));
  const files = new Map<string, Defined[]>();
  for (const defined of wantedDefinitions(scope)) {
    const name = scope.outline.workspace.nameOf(defined.path);
    const others = files.get(name) ?? [];
    const isNew = others.every(({ line }) => line !== defined.line);
    if (isNew && takesRoom((others.length > 0 ? '' : heading(name)) + linesOf(defined)))
      files.set(name, [...others, defined]);
  }
  const chunks = [...files.keys()].sort().map((name) => {
    const inOrder = files.get(name)!.sort((a, b) => a.line - b.line);
    return { name, text: heading(name) + inOrder.map(linesOf).join('') };
  });
  return told.length > 0 ? [...chunks, { name: 'signatures', text: told.join('') }] : chunks;
}
