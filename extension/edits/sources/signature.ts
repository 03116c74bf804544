// A changed list of parameters reaches the function's calls.
//
//     def box(w, ⟦depth, ⟧h):
//     box(1, h=2)                 →    box(1, depth, h=2)
import { joined } from '../../documents/credentials/span';
import { scopesOf } from '../../syntax/scopes/file-scopes';
import { type Call, type FileScopes, type Parameter, type Range, type Scope, within } from '../../syntax/scopes/model';
import type { Project } from '../../syntax/scopes/project';
import { Resolver } from '../../syntax/scopes/resolver';
import { MOST_EDITS } from '../../documents/history/edit-log';
import { applied, type FileHunk, inverseOf, type SourceFile, trimmed } from '../../documents/history/hunks';
import { argumentsFor, fits, laidOut, nameOf, type ParameterChange } from './arguments';

export interface SignatureChange extends ParameterChange {
  edit: FileHunk;
  body: Scope;
  /** As its calls spell it. */
  callee: string;
}

/** A call as it has to become. */
export interface ChangedCall extends FileHunk {
  /** The text of a new argument, for which the model may know a better one. */
  added?: string;
}

function passedIn({ parameters }: Scope): Parameter[] {
  return parameters.filter(({ name }, index) => index > 0 || !name?.isSelf);
}

function functionsIn({ names }: FileScopes): { start: number; body: Scope }[] {
  return names.flatMap(({ start, definition, scope }) => {
    const body =
      definition?.body ??
      scope.constructors.find((constructor) => constructor.start <= start && start < constructor.end);
    return body ? { start, body } : [];
  });
}

/** The function whose parameters the edit added, removed or moved. A parameter that got another name in its place was renamed. */
function changeIn(
  edit: FileHunk,
  source: SourceFile,
  project: Project,
  isWanted: (callee: string, body: Scope) => boolean,
): SignatureChange | undefined {
  const marksIn = (lines: readonly string[]): string => lines.join('').replace(/[^\w,]/g, '');
  const file = marksIn(edit.oldLines) === marksIn(edit.newLines) ? undefined : project.at(edit.path);
  if (!file) return undefined;
  const lineOf = (offset: number): number => file.lines.positionAt(offset).line;
  const isEdited = ({ start, body }: { start: number; body: Scope }): boolean =>
    lineOf(start) <= edit.line &&
    edit.line <= lineOf(body.parameters.at(-1)?.end ?? start) + Number(edit.newLines.length === 0);
  const edited = functionsIn(file).findLast(isEdited);
  const isConstructor = !edited?.body.name || edited.body.name.text === file.rules.constructorName;
  const callee = (isConstructor ? edited?.body.parent?.owner : edited.body.name)?.text;
  if (!edited || callee === undefined || !isWanted(callee, edited.body)) return undefined;
  const earlier = applied(source.lines, inverseOf(edit)).join('\n');
  const old = scopesOf(source, earlier);
  const twin = old && functionsIn(old).find(({ start }) => start === edited.start)?.body;
  if (!twin || twin.name?.text !== edited.body.name?.text) return undefined;
  const { body } = edited;
  const [before, after] = [twin, body].map(passedIn);
  const [oldNames, newNames] = [before, after].map((list) => list.map(nameOf));
  const isRenamed = (name: string, index: number): boolean =>
    !newNames.includes(name) && !oldNames.includes(newNames[index]);
  if (before.length === after.length && oldNames.every((name, at) => name === newNames[at] || isRenamed(name, at)))
    return undefined;
  return { edit, body, callee, before, after };
}

/** The latest change of the function that the user's last edit is in, or that it calls. */
export function signatureChangeIn(
  edits: readonly FileHunk[],
  fileAt: (path: string) => SourceFile | undefined,
  project: Project,
): SignatureChange | undefined {
  const { path, line } = edits.at(-1)!;
  const file = project.at(path);
  if (!file) return undefined;
  const isEdited = ({ start, end }: Range): boolean =>
    file.lines.positionAt(start).line <= line && line <= file.lines.positionAt(end).line;
  const callees = file.calls.filter(isEdited).map(({ callee }) => callee.text);
  const isWanted = (callee: string, body: Scope): boolean =>
    callees.includes(callee) || (body.file === file && isEdited(body));
  for (const edit of edits.toReversed()) {
    const change = changeIn(edit, fileAt(edit.path)!, project, isWanted);
    if (change) return change;
  }
  return undefined;
}

/** In the order of the text. Calls that the user has changed since are as they want them. */
function outdatedCalls(
  file: FileScopes,
  change: SignatureChange,
  edits: readonly FileHunk[],
  project: Project,
): Call[] {
  const { edit, body } = change;
  const [later, latest] = [edits.slice(edits.indexOf(edit) + 1), edits.at(-1)!];
  // Once the log forgets calls, one that fits both lists may have been changed already, unless the series has yet to reach it.
  const isForgetting = edits.length === MOST_EDITS && edits.indexOf(edit) < 2;
  const isAhead = (line: number): boolean =>
    file.path === latest.path &&
    line > latest.line &&
    !(file.path === edit.path && latest.line < edit.line && edit.line < line);
  const resolver = new Resolver(project, [], [body.file]);
  // `Base.run(thing)` passes as an argument what other calls pass as their receiver.
  const takesReceiver = body.parameters[0]?.name?.text === 'self' || body.name?.definition?.kind === 'member';
  const passesReceiver = ({ callee: { receiver } }: Call): boolean =>
    takesReceiver &&
    receiver !== undefined &&
    resolver.meaningOf(receiver).some(({ kind }) => kind === 'class') &&
    !receiver.isCalled &&
    !/^[{(]/.test(file.text[receiver.end]);
  return file.calls.filter((call) => {
    if (call.callee.text !== change.callee && call.callee.text !== body.name?.text) return false;
    const [first, last] = [call.start, call.end].map((offset) => file.lines.positionAt(offset).line);
    const isSettled =
      later.some(({ path, line, newLines }) => path === file.path && line <= last && first < line + newLines.length) ||
      (isForgetting && fits(call, change.after) && !isAhead(first));
    return !isSettled && !passesReceiver(call) && resolver.functionOf(call.callee) === body;
  });
}

/** In the order of the text. Calls that share a line, nested or not, change together. */
export function changedCalls(
  file: FileScopes,
  change: SignatureChange,
  edits: readonly FileHunk[],
  project: Project,
): ChangedCall[] {
  const { path, text, lines } = file;
  const outdated = outdatedCalls(file, change, edits, project);
  let added: string | undefined;
  const rewritten = new Map<Call, string>();
  const textOf = (range: Range): string => {
    let [written, at] = ['', range.start];
    for (const call of within(outdated, range))
      if (call.start >= at && call.end <= range.end)
        [written, at] = [written + text.slice(at, call.start) + callText(call), call.end];
    return written + text.slice(at, range.end);
  };
  const callText = (call: Call): string => {
    if (!rewritten.has(call)) {
      const fitted = argumentsFor(call, change, textOf);
      added ??= fitted?.added[0];
      rewritten.set(call, (fitted && laidOut(call, fitted.texts, textOf)) ?? text.slice(call.start, call.end));
    }
    return rewritten.get(call)!;
  };
  const spans = outdated.map((call) => {
    const lineEnd = text.indexOf('\n', call.end);
    return { start: text.lastIndexOf('\n', call.start) + 1, end: lineEnd < 0 ? text.length : lineEnd };
  });
  return joined(spans).flatMap((span) => {
    added = undefined;
    const [oldLines, newLines] = [text.slice(span.start, span.end), textOf(span)].map((side) => side.split('\n'));
    const hunk = trimmed({ path, line: lines.positionAt(span.start).line, oldLines, newLines });
    return hunk.oldLines.length + hunk.newLines.length > 0 ? { ...hunk, added } : [];
  });
}
