// A changed list of parameters reaches the function's calls.
//
//     def box(w, ⟦depth, ⟧h):
//     box(1, h=2)                 →    box(1, depth, h=2)
import { scopesOf } from '../../syntax/scopes/file-scopes';
import type { Call, FileScopes, Parameter, Scope } from '../../syntax/scopes/model';
import type { Project } from '../../syntax/scopes/project';
import { Resolver } from '../../syntax/scopes/resolver';
import { MOST_EDITS } from '../history/edit-log';
import { applied, type FileHunk, type SourceFile, trimmed } from '../history/hunks';

export interface SignatureChange {
  edit: FileHunk;
  body: Scope;
  /** As its calls spell it. */
  callee: string;
  /** Both without the parameter for `self`. */
  before: readonly Parameter[];
  after: readonly Parameter[];
}

/** A call as it has to become. */
export interface ChangedCall extends FileHunk {
  /** The text of a new argument, for which the model may know a better one. */
  added?: string;
}

function nameOf({ name }: Parameter): string {
  return name?.text ?? '*';
}

function passedIn({ parameters }: Scope): Parameter[] {
  return parameters.filter(({ name }, index) => index > 0 || !name?.isSelf);
}

function functionsIn({ names }: FileScopes): { start: number; body: Scope }[] {
  return names.flatMap(({ start, definition, scope }) => {
    const body = definition?.body ?? scope.constructors.find((other) => other.start <= start && start < other.end);
    return body ? { start, body } : [];
  });
}

/** The function whose parameters the edit added, removed or moved. A parameter that got another name in its place was renamed. */
export function signatureChangeIn(edit: FileHunk, source: SourceFile, project: Project): SignatureChange | undefined {
  const marksIn = (lines: readonly string[]): string => lines.join('').replace(/[^\w,]/g, '');
  const file = marksIn(edit.old) === marksIn(edit.now) ? undefined : project.at(edit.path);
  if (!file) return undefined;
  const lineOf = (offset: number): number => file.lines.positionAt(offset).line;
  const isEdited = ({ start, body }: { start: number; body: Scope }): boolean =>
    lineOf(start) <= edit.line &&
    edit.line <= lineOf(body.parameters.at(-1)?.end ?? start) + Number(edit.now.length === 0);
  const edited = functionsIn(file).findLast(isEdited);
  const earlier = applied(source.lines, { line: edit.line, old: edit.now, now: edit.old }).join('\n');
  const old = edited && scopesOf(source, earlier);
  const twin = old && functionsIn(old).find(({ start }) => start === edited.start)?.body;
  if (!twin || twin.name?.text !== edited.body.name?.text) return undefined;
  const { body } = edited;
  const [before, after] = [twin, body].map(passedIn);
  const [oldNames, newNames] = [before, after].map((list) => list.map(nameOf));
  const isRenamed = (name: string, index: number): boolean =>
    !newNames.includes(name) && !oldNames.includes(newNames[index]);
  if (before.length === after.length && oldNames.every((name, at) => name === newNames[at] || isRenamed(name, at)))
    return undefined;
  const isConstructor = !body.name || body.name.text === file.rules.constructorName;
  const callee = (isConstructor ? body.parent?.owner : body.name)?.text;
  return callee === undefined ? undefined : { edit, body, callee, before, after };
}

function positionalIn(parameters: readonly Parameter[]): readonly Parameter[] {
  const rest = parameters.findIndex(({ isVariadic }) => isVariadic);
  return rest < 0 ? parameters : parameters.slice(0, rest);
}

function fits(call: Call, parameters: readonly Parameter[]): boolean {
  const [count, slots] = [call.arguments.filter(({ keyword }) => !keyword).length, positionalIn(parameters).length];
  const isGiven = (parameter: Parameter, index: number): boolean =>
    index < Math.min(count, slots) || call.arguments.some(({ keyword }) => keyword === nameOf(parameter));
  return (
    (count <= slots || slots < parameters.length) &&
    parameters.every((parameter, index) => parameter.isOptional || parameter.isVariadic || isGiven(parameter, index))
  );
}

/** The texts of the call's arguments under the new parameters. Undefined if it did not fit the old ones, or the text cannot tell. */
function argumentsFor(
  call: Call,
  { before, after }: SignatureChange,
  file: FileScopes,
): { texts: string[]; added: string[] } | undefined {
  const all = call.arguments.map((argument) => ({ ...argument, text: file.text.slice(argument.start, argument.end) }));
  const [positional, named] = [all.filter(({ keyword }) => !keyword), all.filter(({ keyword }) => keyword)];
  const slots = positionalIn(before).map(nameOf);
  const isNamed = (name: string): boolean => named.some(({ keyword }) => keyword === name);
  const values = new Map(positional.slice(0, slots.length).map(({ text }, index) => [slots[index], text]));
  const isGiven = (parameter: Parameter): boolean => values.has(nameOf(parameter)) || isNamed(nameOf(parameter));
  if (!fits(call, before) || all.some(({ isVariadic }) => isVariadic) || new Set(slots).size < slots.length)
    return undefined;

  const isNew = (parameter: Parameter): boolean => !before.some((old) => nameOf(old) === nameOf(parameter));
  const isMissing = (parameter: Parameter): boolean =>
    !parameter.isOptional && !parameter.isVariadic && !isGiven(parameter);
  const surplus = positional.slice(slots.length).map(({ text }) => text);
  const leading = positionalIn(after);
  const firstNamed = leading.findIndex((parameter) => isNamed(nameOf(parameter)));
  const free = firstNamed < 0 ? leading : leading.slice(0, firstNamed);
  const count =
    surplus.length > 0 ? free.length : free.findLastIndex((one) => values.has(nameOf(one)) || isMissing(one)) + 1;
  const [byPosition, others] = [after.slice(0, count), after.slice(count)];
  const byKeyword = others.filter((parameter) => values.has(nameOf(parameter)) || isMissing(parameter));
  const { keywordMark } = file.rules;
  const added = [...byPosition, ...byKeyword].filter((parameter) => !values.has(nameOf(parameter)));
  if ((byKeyword.length > 0 && !keywordMark) || !added.every(isNew)) return undefined;
  const valueOf = (parameter: Parameter): string => values.get(nameOf(parameter)) ?? nameOf(parameter);
  const isKept = ({ keyword }: { keyword?: string }): boolean =>
    after.some((one) => nameOf(one) === keyword) || !before.some((one) => nameOf(one) === keyword);
  const texts = [
    ...byPosition.map(valueOf),
    ...surplus,
    ...named.filter(isKept).map(({ text }) => text),
    ...byKeyword.map((parameter) => nameOf(parameter) + keywordMark! + valueOf(parameter)),
  ];
  return { texts, added: added.map(nameOf) };
}

/** The call with these arguments, laid out as it is now. Undefined where a comment stands among them. */
function hunkWith(call: Call, texts: readonly string[], { path, text, lines }: FileScopes): FileHunk | undefined {
  const list = call.arguments;
  const [start, end] = [list[0]?.start ?? call.start + 1, list.at(-1)?.end ?? call.end - 1];
  const gaps = list.slice(1).map((argument, index) => text.slice(list[index].end, argument.start));
  const lead = /\n[ \t]*$/.exec(text.slice(call.start, start))?.[0];
  if (gaps.some((gap) => !/^\s*,\s*$/.test(gap)) || (list.length === 0 && text.slice(start, end).trim()))
    return undefined;
  const gapBefore = (argument: string, index: number): string =>
    gaps[list.findIndex((old) => text.slice(old.start, old.end) === argument) - 1] ??
    gaps[index - 1] ??
    gaps.at(-1) ??
    `,${lead ?? ' '}`;
  const written = texts.map((argument, index) => (index > 0 ? gapBefore(argument, index) : '') + argument).join('');
  const { line, character } = lines.positionAt(start);
  const head = text.slice(start - character, start);
  const [tail] = text.slice(end).split('\n', 1);
  const old = text.slice(start - head.length, end + tail.length).split('\n');
  const now = head + written + (written ? tail : tail.replace(/^,/, ''));
  return trimmed({ path, line, old, now: now.trim() ? now.split('\n') : [] });
}

/** In the order of the text. Calls that the user has changed since are as they want them. */
export function changedCalls(
  file: FileScopes,
  change: SignatureChange,
  edits: readonly FileHunk[],
  project: Project,
): ChangedCall[] {
  const [later, latest] = [edits.slice(edits.indexOf(change.edit) + 1), edits.at(-1)!];
  // Once the log forgets calls, one that fits both lists may have been changed already, unless the series has yet to reach it.
  const isForgetting = edits.length === MOST_EDITS && change.edit === edits[0];
  const isAhead = (line: number): boolean =>
    file.path === latest.path &&
    line > latest.line &&
    !(file.path === change.edit.path && latest.line < change.edit.line && change.edit.line < line);
  const resolver = new Resolver(project, [], [change.body.file]);
  return file.calls.flatMap((call) => {
    if (call.callee.text !== change.callee && call.callee.text !== change.body.name?.text) return [];
    const [first, last] = [call.start, call.end].map((offset) => file.lines.positionAt(offset).line);
    const isSettled =
      later.some(({ path, line, now }) => path === file.path && line <= last && first < line + now.length) ||
      (isForgetting && fits(call, change.after) && !isAhead(first));
    // `Base.run(self)` passes by hand what other calls pass by their receiver.
    const passesSelf =
      change.after.length < change.body.parameters.length &&
      !call.callee.receiver?.isSelf &&
      /^(self|cls)$/.test(file.text.slice(call.arguments[0]?.start ?? 0, call.arguments[0]?.end ?? 0));
    const fitted =
      !isSettled && !passesSelf && resolver.functionOf(call.callee) === change.body && argumentsFor(call, change, file);
    const hunk = fitted && hunkWith(call, fitted.texts, file);
    return hunk && hunk.old.length + hunk.now.length > 0 ? { ...hunk, added: fitted.added[0] } : [];
  });
}
