// A renamed definition reaches its uses.
//
//     def area(⟦r → radius⟧):          def area(radius):
//         return r * r            →        return radius * radius
import { languageOf } from '../../syntax/languages/list';
import { asScript } from '../../syntax/scopes/file-scopes';
import { type Definition, type FileScopes, type Name, namesOnLine } from '../../syntax/scopes/model';
import type { Project } from '../../syntax/scopes/project';
import { Resolver } from '../../syntax/scopes/resolver';
import { MOST_EDITS } from '../../documents/history/edit-log';
import { LONGEST_LINE } from '../history/examples';
import type { FileHunk } from '../../documents/history/hunks';
import { replacementsIn } from '../history/replacements';
import type { References } from '../outcome';

/** A name that the user has put where `from` was. */
export interface ChangedName {
  name: Name;
  from: string;
  edit: FileHunk;
  line: number;
  isKeyed?: boolean;
}

export interface Rename {
  from: string;
  to: string;
  definition: Definition;
  /** This resolver takes the two names for one. */
  resolver: Resolver;
}

/** A second definition of one of these kinds in a scope is another thing, and not a new value for the first. */
const DEFINED_ONCE = ['function', 'class', 'parameter', 'variable'];

/** The latest last. */
export function changedNamesIn(edits: readonly FileHunk[], project: Project): ChangedName[] {
  return edits.flatMap((edit) =>
    (edit.oldLines.length === edit.newLines.length ? edit.newLines : []).flatMap((text, index) => {
      const line = edit.line + index;
      return (text.length > LONGEST_LINE ? [] : replacementsIn(edit.oldLines[index], text)).flatMap((word) => {
        const file = project.at(edit.path);
        const end = file && file.lines.offsetAt({ line, character: word.column + word.to.length });
        const name =
          file && namesOnLine(file, line).find((candidate) => candidate.start < end! && end! <= candidate.end);
        // A name may have a mark that the word lacks, as `@size` has, or lack one that it has, as in "$size".
        const cut = name?.text.includes(word.to) ? 0 : 1;
        return name
          ? {
              name,
              from: name.text.replace(word.to.slice(cut), () => word.from.slice(cut)),
              edit,
              line,
              isKeyed: word.isKeyed,
            }
          : [];
      });
    }),
  );
}

export function isSameReplacement(first: ChangedName, second: ChangedName): boolean {
  return first.from === second.from && first.name.text === second.name.text;
}

/** Whether a use of a local variable was given a name that means nothing yet, which is how some people begin a rename. */
function beginsAtUse({ name, isKeyed }: ChangedName, { scope }: Definition, project: Project): boolean {
  const { file } = name.scope;
  return (
    !['file', 'class'].includes(scope.kind) &&
    name.role === 'plain' &&
    !isKeyed &&
    !(name.definition ?? name.isCalled ?? name.isType ?? name.isShorthand) &&
    !languageOf(asScript(file)).builtIns?.test(name.text) &&
    new Resolver(project).meaningOf(name).length === 0
  );
}

/** `changes` are those of one replacement. With `areAll`, the user has made no others that the log has forgotten. */
function renameOf(changes: readonly ChangedName[], areAll: boolean, project: Project): Rename | undefined {
  const latest = changes.at(-1)!;
  const [from, to] = [latest.from, latest.name.text];
  const changed = new Set(changes.map(({ name }) => name));
  const files = [...new Set(changes.map(({ name }) => name.scope.file))];
  const resolver = new Resolver(project, [from, to], files);
  const meaning = resolver.meaningOf(latest.name);
  const means = (name: Name, definition: Definition): boolean => resolver.meaningOf(name).includes(definition);
  const renamed = meaning.findLast((definition) =>
    [...changed].some((name) => name === definition.name || (name.isDeclaration && means(name, definition))),
  );
  const definition = renamed ?? (meaning[0] && beginsAtUse(latest, meaning[0], project) ? meaning[0] : undefined);
  if (!definition) return undefined;
  const isCopy = resolver
    .twinsOf(definition)
    .some(
      (twin) =>
        twin !== definition &&
        twin.name.text === from &&
        !(twin.name.isDeclaration ?? definition.name.isDeclaration) &&
        DEFINED_ONCE.includes(twin.kind),
    );
  // Where the new name was in use before, one thing took the place of another, or a rename would join the two.
  const wasInUse = (name: Name): boolean => name.text === to && !changed.has(name) && means(name, definition);
  const isTaken = areAll && files.some(({ names }) => names.some((name) => wasInUse(name) && !name.isShorthand));
  return isCopy || isTaken ? undefined : { from, to, definition, resolver };
}

/** The renames that the user's changes are a part of, one for each pair of names. */
export function renamesIn(changes: readonly ChangedName[], edits: readonly FileHunk[], project: Project): Rename[] {
  return changes
    .filter((change, index) => !changes.slice(index + 1).some((later) => isSameReplacement(change, later)))
    .flatMap((latest) => {
      const same = changes.filter((change) => isSameReplacement(change, latest));
      return renameOf(same, edits.length < MOST_EDITS || same[0].edit !== edits[0], project) ?? [];
    });
}

/** The files that may have a use, the user's first. */
export function pathsFor({ from, definition: { kind, scope } }: Rename, project: Project): readonly string[] {
  const { path, rules } = scope.file;
  if (['file', 'class'].includes(scope.kind) || (kind === 'parameter' && scope.parent?.kind === 'class'))
    return project.pathsWith(from);
  const callee = kind === 'parameter' && rules.keywordMark ? scope.name?.text : undefined;
  return callee ? project.pathsWith(from).filter((holder) => project.pathsWith(callee).includes(holder)) : [path];
}

/** The language's own server outranks the tree, in the files where it found uses of this very definition. */
function usesIn(file: FileScopes, { from, definition, resolver }: Rename, references?: References): Name[] {
  const isReference = ({ start, scope }: Name): boolean => {
    const { line, character } = scope.file.lines.positionAt(start);
    return references!.places.some(
      (place) => place.path === scope.file.path && place.line === line && Math.abs(place.character - character) <= 1,
    );
  };
  // The tree is sure of a local name. A server's answer for an import or a shorthand covers more than the user renames.
  const isShared =
    ['file', 'class'].includes(definition.scope.kind) && definition.kind !== 'import' && !definition.name.isShorthand;
  const isAnswered =
    isShared &&
    references?.places.some(({ path }) => path === file.path) &&
    from.replace(/^\W+/, '') === references.name.replace(/^\W+/, '') &&
    isReference(definition.name);
  const isUse = (name: Name): boolean => resolver.meaningOf(name).includes(definition);
  const isKey = definition.scope.kind === 'class' && definition.kind !== 'parameter';
  return file.names
    .filter((name) => name.text === from && (isAnswered ? isReference(name) : isUse(name)))
    .filter((name, index, all) => all[index + (isKey ? 1 : -1)]?.start !== name.start)
    .map((name) => (name.isShorthand && isKey ? { ...name, role: 'member' } : name));
}

/** A shorthand keeps its key where the variable is renamed, and its value where the key is. */
function respelt(before: string, { isShorthand, role, text }: Name, to: string, after: string): string {
  if (!isShorthand) return before + to + after;
  const [key, value] = role === 'member' || role === 'keyword' ? [to, text] : [text, to];
  // Rust's `ref` and `mut` belong to the value, and Ruby's shorthand has its colon already.
  const [marks] = /(\bref )?(\bmut )?$/.exec(before)!;
  return `${before.slice(0, before.length - marks.length)}${key}: ${marks}${value}${after.replace(/^:/, '')}`;
}

/** Makes a line anew from its text before `start`, and its text from there on. */
interface Splice {
  start: number;
  kind: 'definition' | 'use' | 'key';
  join: (before: string, rest: string) => string;
}

/** A key that was taken from the old name is written out, since other code reads it. */
function splicesFor(name: Name, { to, definition }: Rename): Splice[] {
  const { start, text, impliedKey: key } = name;
  const join: Splice['join'] = (before, rest) => respelt(before, name, to, rest.slice(text.length));
  const renamed: Splice = { start, kind: name === definition.name ? 'definition' : 'use', join };
  return key
    ? [renamed, { start: key.start, kind: 'key', join: (before, rest) => before + text + key.mark + rest }]
    : [renamed];
}

/** A hunk for each line with a use: a definition that still has the old name, then down from line `from`, and then from the top. */
export function renamedLines(
  file: FileScopes,
  renames: readonly Rename[],
  from: number,
  references?: References,
): FileHunk[] {
  const lines = file.text.split('\n');
  const splices = renames.flatMap((rename) =>
    usesIn(file, rename, references).flatMap((name) => splicesFor(name, rename)),
  );
  const hunks = new Map<number, FileHunk & { order: number }>();
  // From the end, so that offsets hold. A key goes in after the name that starts where it does.
  splices.sort((a, b) => b.start - a.start || Number(a.kind === 'key') - Number(b.kind === 'key'));
  for (const { start, kind, join } of splices) {
    const { line, character } = file.lines.positionAt(start);
    const hunk = hunks.get(line) ?? {
      path: file.path,
      line,
      oldLines: [lines[line]],
      newLines: [lines[line]],
      order: line < from ? lines.length + line : line,
    };
    const text = join(hunk.newLines[0].slice(0, character), hunk.newLines[0].slice(character));
    hunks.set(line, { ...hunk, newLines: [text], order: kind === 'definition' ? -1 : hunk.order });
  }
  return [...hunks.values()]
    .sort((a, b) => a.order - b.order)
    .map(({ path, line, oldLines, newLines }) => ({ path, line, oldLines, newLines }));
}
