import { dirname, parse } from 'node:path';
import { Projects } from '../documents/workspace/projects';
import { importsIn } from '../syntax/imports/statements';
import { languageOf } from '../syntax/languages/list';
import { linesOf, type SourceFile } from '../documents/history/hunks';
import { isWord } from '../syntax/tokens';
import type { Search } from './ranking/search';

/** The nearest files in which like lines are sought. */
const MOST_FILES = 96;

/** The workspace's other files of the user's language, the nearest first. */
export class OtherFiles extends Projects {
  at(path: string): SourceFile | undefined {
    const text = this.textAt(path);
    return text === undefined ? undefined : { path, lines: linesOf(text) };
  }

  /** The files that have a word which the last edit removed or called, and that were edited too or are tied to an edited file. */
  likeliest({ file: userFile, examples, edits }: Search): SourceFile[] {
    const fresh = examples.filter(({ age }) => age === 0).flatMap(({ substitutions }) => substitutions);
    const words = fresh.flatMap(({ removed, callee }) =>
      removed.some(isWord) ? removed.filter(isWord) : (callee ?? []),
    );
    if (words.length === 0) return [];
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
      .filter((path) => words.some((word) => this.textAt(path)?.includes(word)) && isTied(path))
      .map((path) => this.at(path)!);
  }
}
