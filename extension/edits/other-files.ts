import { dirname, parse } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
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

function stemOf(path: string): string {
  return /^(index|__init__|mod)$/.test(parse(path).name) ? parse(dirname(path)).name : parse(path).name;
}

function importedWordsIn(text: string): Set<string> {
  return new Set(
    importsIn(text)
      .join(' ')
      .match(/[\w-]+/g),
  );
}

/** Tells whether a file was edited, imports an edited one, or is one whose names the user's file sees. */
function tiesOf({ file, edits }: Search): (path: string, text: string) => boolean {
  const edited = [...new Set(edits.map(({ path }) => path))];
  const ownImports = importedWordsIn(file.lines.join('\n'));
  const seesNeighbours = languageOf(file).scopes?.seesFiles !== undefined;
  return (path, text) => {
    const imports = importedWordsIn(text);
    return (
      (seesNeighbours && dirname(path) === dirname(file.path)) ||
      ownImports.has(stemOf(path)) ||
      edited.some((editedPath) => editedPath === path || imports.has(stemOf(editedPath)))
    );
  };
}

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
  async *likeliest(search: Search, signal?: AbortSignal): AsyncGenerator<SourceFile> {
    const { file: userFile, examples, latest, listChanges, fileAt } = search;
    if (latest.length + listChanges.length === 0) return;
    const cues = latest.map((example) => new Cues(example, fileAt(example.path)!));
    const repeated = cues.filter((_, index) => isRepeated(latest[index], examples));
    const openIn = (text: string): Cues[] => cues.filter((cue) => cue.lacksInserted(text) !== false);
    const isTied = tiesOf(search);
    const grounds: { left: number; holds: (text: string, path: string) => boolean }[] = [
      { left: MOST_SEARCHED.withLine, holds: (text) => openIn(text).some((cue) => cue.hasLine(text)) },
      {
        left: MOST_SEARCHED.withPart,
        holds: (text) => repeated.some((cue) => cue.lacksInserted(text) ?? cue.hasPart(text)),
      },
      {
        left: MOST_SEARCHED.tied,
        holds: (text, path) =>
          (openIn(text).some((cue) => cue.hasPart(text)) || listChanges.some((change) => mayList(text, change))) &&
          isTied(path, text),
      },
    ];
    const paths = this.pathsNear(userFile).slice(0, MOST_FILES).sort();
    for (const path of [
      ...paths.filter((later) => later > userFile.path),
      ...paths.filter((earlier) => earlier < userFile.path),
    ]) {
      // A file that is not cached has to be read, which a keystroke must not wait for.
      await nextTurn();
      if (signal?.aborted || grounds.every(({ left }) => left === 0)) return;
      const text = this.textAt(path);
      const met = text ? grounds.filter(({ left, holds }) => left > 0 && holds(text, path)) : [];
      for (const ground of met) ground.left--;
      const file = met.length > 0 && fileAt(path);
      if (file) yield file;
    }
  }
}
