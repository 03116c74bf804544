// The signatures of what the code near the cursor uses, or is about to.
import { type Defined, isModule } from '../../documents/workspace/outline';
import { codeOf } from '../../syntax/lexer';
import { commentOf } from '../../syntax/comments';
import { wordsOf } from '../../syntax/tokens';
import { DOTTED_NAME, lastWordOf, nameAtEnd, receiverAtEnd, typeNameOf } from '../../syntax/words';
import { linesAbove } from '../cursor';
import type { Chunk } from '../prompt/frame';
import { likeliestFirst } from './likeness';
import type { Scope } from './scope';
import type { ScopedNames } from './scoped-names';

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

/** The members of the module or the variable before the dot that the cursor's word follows. */
function receiversMembers(scope: Scope, near: string): Defined[] {
  const { cursor, outline } = scope;
  const stem = receiverAtEnd(cursor.lineBefore);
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
  for (const name of wordsOf([codeOf(above, cursor)])) if (uses.has(name)) uses.set(name, uses.get(name)! + 1);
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

/** The wanted definitions in a language whose names are resolved by scope: the receiver's, then the latest used, then the imported. */
function wantedByScope({ cursor }: Scope, scoped: ScopedNames, near: string): Defined[] {
  const receiver = scoped.get(lastWordOf(receiverAtEnd(cursor.lineBefore) ?? ''));
  const members = likeliestFirst(receiver?.members ?? [], ({ name }) => name, near).slice(0, MOST_MEMBERS);
  const imported = [...scoped].filter(([, { isImported }]) => isImported).map(([name]) => name);
  const names = [...wordsOf([near]).toReversed(), ...imported];
  return [
    ...(receiver ? [{ ...receiver, members }] : []),
    ...names.flatMap((name) => scoped.get(name) ?? []).map((defined) => ({ ...defined, members: [] })),
  ];
}

/** The definitions that the prompt should show, each with the members to show, and the likeliest to be needed first. */
export function wantedDefinitions(scope: Scope, scoped: ScopedNames): Defined[] {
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
    ...wantedByScope(scope, scoped, near),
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
export function signaturesIn(
  scope: Scope,
  scoped: ScopedNames,
  budget: number,
  count: (text: string) => number,
): Chunk[] {
  const heading = (name: string): string => `${commentOf(name, scope.cursor)}\n`;
  let room = budget;
  const takesRoom = (text: string, spared = 0): boolean => count(text) <= room - spared && (room -= count(text)) >= 0;
  const told = (scope.cursor.answers?.signatures ?? [])
    .map((signature) => `${signature}\n`)
    .filter((line) => takesRoom(line, budget / 2));
  const files = new Map<string, Defined[]>();
  for (const defined of wantedDefinitions(scope, scoped)) {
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
