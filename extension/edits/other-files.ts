import { dirname, parse } from 'node:path';
import { Projects } from '../documents/workspace/projects';
import { importsIn } from '../syntax/imports/statements';
import { languageOf } from '../syntax/languages/list';
import { linesOf, type SourceFile } from '../documents/history/hunks';
import { isWord } from '../syntax/tokens';
import type { Search } from './ranking/search';
import { mayList } from './sources/sibling';

/** The nearest files in which like lines are sought. */
const MOST_FILES = 96;

/** The workspace's other files of the user's language, the nearest first. */
export class OtherFiles extends Projects {
  at(path: string): SourceFile | undefined {
    const text = this.textAt(path);
    return text === undefined ? undefined : { path, lines: linesOf(text) };
  }

  nameOf(path: string): string {
    return this.workspace.nameOf(path);
  }

  /**
   * The files that have a word which the last edit removed or called, or the siblings of what an edit added or removed, and that
   * were edited too or are tied to an edited file.
   */
  likeliest({ file: userFile, examples, listChanges, edits }: Search): SourceFile[] {
    const fresh = examples.filter(({ age }) => age === 0).flatMap(({ substitutions }) => substitutions);
    const words = fresh.flatMap(({ removed, callee }) =>
      removed.some(isWord) ? removed.filter(isWord) : (callee ?? []),
    );
    if (words.length + listChanges.length === 0) return [];
    const mayHavePlace = (text = ''): boolean =>
      words.some((word) => text.includes(word)) || listChanges.some((change) => mayList(text, change));
    const edited = [...new Set(edits.map(({ path }) => path))];
    const stemOf = (path: string): string =>
      /^(index|__init__|mod)$/.test(parse(path).name) ? parse(dirname(path)).name : parse(path).name;
    const importsOf = (text: string): Set<string> =>
      new Set(
        importsIn(text)
          .join(' ')
          .match(/[\w-]+/g),
      );
    const ownImports = importsOf(userFile.lines.join('\n'));
    const isTied = (path: string): boolean => {
      const isNeighbour =
        languageOf(userFile).scopes?.seesFiles !== undefined && dirname(path) === dirname(userFile.path);
      const imports = importsOf(this.textAt(path)!);
      return (
        isNeighbour ||
        ownImports.has(stemOf(path)) ||
        edited.some((editedPath) => editedPath === path || imports.has(stemOf(editedPath)))
      );
    };
    return this.pathsNear(userFile)
      .slice(0, MOST_FILES)
      .filter((path) => mayHavePlace(this.textAt(path)) && isTied(path))
      .map((path) => this.at(path)!);
  }
}
