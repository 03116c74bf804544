import { dirname, parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Projects } from '../documents/workspace/projects';
import { importsIn } from '../syntax/imports/statements';
import { languageOf } from '../syntax/languages/list';
import { linesOf, type SourceFile } from '../documents/history/hunks';
import { Cues, isRepeated } from './history/cues';
import type { Search } from './ranking/search';
import { mayList } from './sources/sibling';

/** The nearest files whose text is looked at for cues, and how many of them are then searched, on each ground. */
const MOST_FILES = 200;
const MOST_SEARCHED = { withLine: 2, withPart: 1, tied: 2 };

/** The workspace's other files of the user's language, the nearest first. */
export class OtherFiles extends Projects {
  /** What is worked out of a file's lines is kept with them. */
  private readonly split = new LRUCache<string, { text: string; file: SourceFile }>({ max: 64 });

  at(path: string): SourceFile | undefined {
    const text = this.textAt(path);
    if (text === undefined) return undefined;
    if (this.split.get(path)?.text !== text) this.split.set(path, { text, file: { path, lines: linesOf(text) } });
    return this.split.get(path)!.file;
  }

  nameOf(path: string): string {
    return this.workspace.nameOf(path);
  }

  /**
   * The next few files that may have a place for the last edit, in the order of their paths from the user's on. Any file will do that
   * has its very line, or a part of it once it was repeated. Otherwise the file has to be tied to an edited one.
   */
  likeliest({ file: userFile, examples, latest, listChanges, edits, fileAt }: Search): SourceFile[] {
    const cues = latest.map((example) => new Cues(example, fileAt(example.path)!));
    const repeated = cues.filter((_, index) => isRepeated(latest[index], examples));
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
    const sorted = this.pathsNear(userFile).slice(0, MOST_FILES).sort();
    const paths = [...sorted.filter((path) => path > userFile.path), ...sorted.filter((path) => path < userFile.path)];
    const firstWith = (count: number, test: (text: string, path: string) => boolean): string[] => {
      const found: string[] = [];
      for (const path of paths)
        if (found.length < count && this.textAt(path) && test(this.textAt(path)!, path)) found.push(path);
      return found;
    };
    const mayHavePlace = (text: string): boolean =>
      cues.some((cue) => cue.lacksInserted(text) !== false && cue.hasPart(text)) ||
      listChanges.some((change) => mayList(text, change));
    const found = new Set([
      ...firstWith(MOST_SEARCHED.withLine, (text) =>
        cues.some((cue) => cue.lacksInserted(text) !== false && cue.hasLine(text)),
      ),
      ...firstWith(MOST_SEARCHED.withPart, (text) =>
        repeated.some((cue) => cue.lacksInserted(text) ?? cue.hasPart(text)),
      ),
      ...firstWith(MOST_SEARCHED.tied, (text, path) => mayHavePlace(text) && isTied(path)),
    ]);
    return paths.filter((path) => found.has(path)).map((path) => this.at(path)!);
  }
}
