import { dirname, parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import { importsIn } from '../documents/imports';
import type { Workspace } from '../documents/workspace/workspace';
import type { Named } from '../syntax/language';
import { familyOf, languageOf } from '../syntax/languages/list';
import { asScript, loadScopeGrammars } from '../syntax/scopes/file-scopes';
import { Project } from '../syntax/scopes/project';
import { linesOf, type SourceFile } from '../documents/history/hunks';
import { isWord } from '../syntax/tokens';
import type { Search } from './ranking/search';

/** The nearest files: of any language, of the user's for uses of a name, and of the user's for like lines. */
const MOST = { lookedAt: 10_000, forUses: 1000, forLikeLines: 96, cachedCharacters: 16 * 2 ** 20 };

/** JavaScript, TypeScript and their components import each other. */
function kinOf(file: Named): unknown {
  return languageOf(asScript(file)).modules ?? familyOf(file);
}

/** The workspace's other files of the user's language, the nearest first. */
export class OtherFiles {
  private readonly texts = new LRUCache<string, string>({
    maxSize: MOST.cachedCharacters,
    sizeCalculation: (text) => text.length + 64,
  });

  constructor(private readonly workspace: Workspace) {}

  at(path: string): SourceFile | undefined {
    const text = this.textAt(path);
    return text === undefined ? undefined : { path, lines: linesOf(text) };
  }

  async projectOf(userFile: SourceFile): Promise<Project> {
    const { workspace } = this;
    const paths = this.pathsNear(userFile).slice(0, MOST.forUses);
    await loadScopeGrammars([userFile, ...paths.map((path) => ({ path }))]);
    return new Project({ ...userFile, text: userFile.lines.join('\n') }, paths, {
      textAt: (path) => this.textAt(path),
      fileAt: (path) => workspace.fileAt(path),
      foldersAbove: (path) => workspace.foldersAbove(path),
      entriesOf: (folder) => workspace.entriesOf(folder),
    });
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
      .slice(0, MOST.forLikeLines)
      .filter((path) => words.some((word) => this.textAt(path)?.includes(word)) && isTied(path))
      .map((path) => this.at(path)!);
  }

  private pathsNear(userFile: SourceFile): string[] {
    const kin = kinOf(userFile);
    return this.workspace
      .filesNear(userFile.path)
      .slice(0, MOST.lookedAt)
      .filter((file) => file.path !== userFile.path && kinOf(file) === kin)
      .map(({ path }) => path);
  }

  private textAt(path: string): string | undefined {
    const file = this.workspace.fileAt(path);
    if (!file) return undefined;
    const key = `${file.changedMs} ${path}`;
    if (!this.texts.has(key)) this.texts.set(key, this.workspace.read(file) ?? '');
    return this.texts.get(key);
  }
}
