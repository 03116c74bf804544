// What the file's scopes say of the names that an edit would remove and add. No other file is read for this than the example's.
import type { SourceFile } from '../../documents/history/hunks';
import {
  type Definition,
  type FileScopes,
  indexFrom,
  type Name,
  namesOnLine,
  scopesAround,
} from '../../syntax/scopes/model';
import { Project } from '../../syntax/scopes/project';
import { Resolver } from '../../syntax/scopes/resolver';
import { wordsOnlyIn } from '../../syntax/tokens';
import type { Site } from '../sources/site';

/** Each has this value where it does not apply, and all have it in a language without scopes. */
const UNKNOWN = {
  /** How many names the place's old lines have, and the example's new ones. A comment or a string has none. */
  names: -1,
  exampleNames: -1,
  /** The example's new lines define a word that it added. */
  exampleDefines: -1,
  /** 1 if the place and the example are in one class, and 2 if in one function. */
  sharedScope: -1,
  /** Of the names that the place would lose: whether one is a member, and whether one is defined nowhere in the file. */
  losesMember: -1,
  losesUndefined: -1,
  /** Whether one of those names is a local variable or a parameter, and whether one is imported. */
  losesLocal: -1,
  losesImported: -1,
  /** The place would lose a definition, which has this many uses. */
  lostDefinitionUses: -1,
  /** Whether a name that the place would gain is defined for the example, and not for the place. */
  gainsUndefined: -1,
  /** Whether such a name is a local variable or a parameter there, so that no import can bring it. */
  gainsOthersLocal: -1,
};
export type NameFeatures = typeof UNKNOWN;

const projects = new WeakMap<SourceFile, Project>();

function namesOn(file: FileScopes, line: number, count: number): Name[] {
  return Array.from({ length: count }, (_, index) => namesOnLine(file, line + index)).flat();
}

/** The first name on the line or after it, whose scope stands for the line's. */
function nameFrom({ names, lines }: FileScopes, line: number): Name | undefined {
  return names[indexFrom(names, lines.offsetAt({ line, character: 0 }))];
}

function sharedScopeOf(first: Name | undefined, second: Name | undefined): number {
  const shared =
    first && second ? scopesAround(first.scope).filter((scope) => scopesAround(second.scope).includes(scope)) : [];
  const has = (...kinds: string[]): boolean => shared.some(({ kind }) => kinds.includes(kind));
  return has('function', 'closure') ? 2 : Number(has('class'));
}

function anyOf<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.length > 0 ? Number(items.some(test)) : -1;
}

function projectOf(source: SourceFile): Project {
  if (!projects.has(source)) projects.set(source, Project.ofOne({ ...source, text: source.lines.join('\n') }));
  return projects.get(source)!;
}

export function nameFeatures(
  { example, line, oldLines, newLines }: Site,
  source: SourceFile,
  home: SourceFile,
): NameFeatures {
  const project = projectOf(source);
  const file = project.at(source.path);
  if (!file) return UNKNOWN;
  const resolver = new Resolver(project);
  const definitionOf = (name: Name): Name['definition'] => resolver.meaningOf(name)[0];
  const [lostWords, gainedWords] = [wordsOnlyIn(oldLines, newLines), wordsOnlyIn(newLines, oldLines)];
  const names = namesOn(file, line, oldLines.length);
  const lost = names.filter(({ text }) => lostWords.includes(text));
  const lostUses = lost.filter(({ role, definition }) => role === 'plain' && !definition);
  const usesOf = (defining: Name): number =>
    file.names.filter(({ text, start }) => text === defining.text && start !== defining.start).length;
  const features = {
    ...UNKNOWN,
    names: names.length,
    losesMember: anyOf(lost, ({ role }) => role === 'member'),
    losesUndefined: anyOf(lostUses, (name) => !definitionOf(name)),
    losesLocal: anyOf(lostUses, (name) => (definitionOf(name)?.scope ?? file.top) !== file.top),
    losesImported: anyOf(lost, (name) => definitionOf(name)?.kind === 'import'),
    lostDefinitionUses: Math.max(-1, ...lost.filter(({ definition }) => definition).map(usesOf)),
  };
  const here = nameFrom(file, line);
  const homeFile = projectOf(home).at(home.path);
  if (!homeFile || !here) return features;
  const exampleNames = namesOn(homeFile, example.line, example.newLines.length);
  const addedWords = wordsOnlyIn(example.newLines, example.oldLines);
  const homeResolver = new Resolver(projectOf(home));
  const gained = exampleNames.filter(({ role, text }) => role === 'plain' && gainedWords.includes(text));
  const meanings = gained.flatMap((name) => homeResolver.meaningOf(name).slice(0, 1));
  const missing = meanings.filter(
    ({ name }) =>
      !definitionOf({ ...name, role: 'plain', scope: here.scope, start: here.start, definition: undefined }),
  );
  const isLocal = ({ name, scope }: Definition): boolean =>
    !['file', 'class'].includes(scope.kind) && !gained.some(({ text, definition }) => definition && text === name.text);
  return {
    ...features,
    exampleNames: exampleNames.length,
    exampleDefines: Number(exampleNames.some(({ text, definition }) => definition && addedWords.includes(text))),
    sharedScope: sharedScopeOf(here, nameFrom(homeFile, example.line)),
    gainsUndefined: anyOf(meanings, (meaning) => missing.includes(meaning)),
    gainsOthersLocal: Number(missing.some(isLocal)),
  };
}
