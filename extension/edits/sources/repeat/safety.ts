// Keeps the repetition of a change away from names. What a name means is for scope to say, and not for the look of its line.
import { languageOf } from '../../../syntax/languages/list';
import { isDefining, type Name, namesOnLine } from '../../../syntax/scopes/model';
import type { Project } from '../../../syntax/scopes/project';
import { Resolver } from '../../../syntax/scopes/resolver';
import { type Example, examplesIn, isBlock, isSameChange } from '../../history/examples';
import type { FileHunk } from '../../../documents/history/hunks';
import { replacementsIn } from '../../history/replacements';
import { wordsOnlyIn } from '../../../syntax/tokens';
import { type ChangedName, isSameReplacement, type Rename } from '../rename';

/**
 * Whether the example may be done again elsewhere. A rename may not, until the user has made the same one on a second
 * definition. Nor may the use of another member, or of another thing in place of one that the file defines,
 * until they have done that twice.
 * Where scopes are not known, any word has to be replaced twice.
 */
function isRepeatable(
  example: Example,
  examples: readonly Example[],
  changes: readonly ChangedName[],
  renames: readonly Rename[],
  project: Project,
): boolean {
  const isOnce = (change: ChangedName): boolean => {
    const { name, from } = change;
    const same = changes.filter((candidate) => isSameReplacement(change, candidate));
    const defining = same.filter((candidate) => isDefining(candidate.name));
    const resolver = new Resolver(project, [from, name.text]);
    const things = new Set(defining.map((definer) => resolver.meaningOf(definer.name).at(-1)));
    if (defining.length > 0) return !isDefining(name) || things.size < 2 || name.role === 'member';
    if (renames.some((rename) => rename.from === from && rename.to === name.text)) return true;
    if (name.role === 'member') return same.length < 2;
    const [replaced] = new Resolver(project).meaningOf({ ...name, text: from, definition: undefined });
    return same.length < 2 && replaced?.scope.file === name.scope.file && replaced.kind !== 'import';
  };
  const [word] = example.substitutions.length > 0 ? replacementsIn(example.oldLines[0], example.newLines[0]) : [];
  if (word && /^\D/.test(word.from) && !project.at(example.path) && !languageOf(example).isProse)
    return examples.some((candidate) => candidate !== example && isSameChange(example, candidate));
  return !changes.some((change) => change.edit.path === example.path && change.line === example.line && isOnce(change));
}

/** The examples in the user's edits that may be done again elsewhere. The latest last. */
export function examplesToRepeat(
  edits: readonly FileHunk[],
  changes: readonly ChangedName[],
  renames: readonly Rename[],
  project: Project,
): Example[] {
  const examples = examplesIn(edits);
  const barred = examples.filter((example) => !isRepeatable(example, examples, changes, renames, project));
  const holds = ({ path, line, newLines }: Example, inner: Example): boolean =>
    inner.path === path && line <= inner.line && inner.line < line + newLines.length;
  return examples.filter(
    (example) => !barred.some((other) => other === example || (isBlock(example) && holds(example, other))),
  );
}

/** Whether the hunk takes away a definition that is used outside it. */
export function leavesUses({ path, line, oldLines, newLines }: FileHunk, project: Project): boolean {
  const file = project.at(path);
  if (!file) return false;
  const [inside, lost] = [oldLines.flatMap((_, at) => namesOnLine(file, line + at)), wordsOnlyIn(oldLines, newLines)];
  const resolver = new Resolver(project);
  const isUsed = ({ text, definition }: Name): boolean =>
    file.names.some((use) => use.text === text && !inside.includes(use) && resolver.meaningOf(use)[0] === definition);
  return inside.some((name) => name.definition && lost.includes(name.text) && isUsed(name));
}

/** Whether a twin or a deletion loses a definition that is in use, or a line changes a definition's name although its example changed only a use or an import. */
export function dropsDefinition(hunk: FileHunk, example: Example, project: Project): boolean {
  if (example.substitutions.length === 0) return leavesUses(hunk, project);
  const definesOneOf = ({ path, line }: FileHunk, words?: readonly string[]): boolean => {
    const file = project.at(path);
    return (file ? namesOnLine(file, line) : []).some(
      (name) => isDefining(name) && (words?.includes(name.text) ?? true),
    );
  };
  const [lost, gained] = [wordsOnlyIn(hunk.oldLines, hunk.newLines), wordsOnlyIn(example.newLines, example.oldLines)];
  if (lost.length === 0 || !definesOneOf(hunk, lost)) return false;
  return !definesOneOf(example, gained.length > 0 ? gained : undefined);
}
