import { dirname, parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import { importsIn } from '../documents/imports';
import { languageGroupOf } from '../documents/language';
import type { Workspace, WorkspaceFile } from '../documents/workspace/workspace';
import { linesOf, type SourceFile } from './hunks';
import type { Search } from './search';
import { isWord } from './tokens';

const MOST = { lookedAt: 10_000, read: 96, cachedCharacters: 8 * 2 ** 20 };
/** In these, the files of one folder see each other's names without an import. */
const SHARES_FOLDER = /^(go|java|kt|cs|swift|scala|c)$/;

/** The workspace's other files of the user's language, the nearest first. */
export class OtherFiles {
  private readonly texts = new LRUCache<string, string>({
    maxSize: MOST.cachedCharacters,
    sizeCalculation: (text) => text.length + 64,
  });

  constructor(private readonly workspace: Workspace) {}

  at(path: string): SourceFile | undefined {
    const file = this.workspace.fileAt(path);
    return file && { path, lines: linesOf(this.textOf(file)) };
  }

  near(own: SourceFile): SourceFile[] {
    return this.filesNear(own).map((file) => ({ path: file.path, lines: linesOf(this.textOf(file)) }));
  }

  /** Those that have a word which the last edit removed or called, and that were edited too or are tied to an edited file. */
  likeliest({ file: own, examples, edits }: Search): SourceFile[] {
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
    const ownImports = importsOf(own.lines.join('\n'));
    const isTied = (file: WorkspaceFile): boolean => {
      const isNeighbour = SHARES_FOLDER.test(languageGroupOf(own)) && dirname(file.path) === dirname(own.path);
      const imports = importsOf(this.textOf(file));
      return (
        isNeighbour ||
        ownImports.has(stemOf(file.path)) ||
        edited.some((path) => path === file.path || imports.has(stemOf(path)))
      );
    };
    return this.filesNear(own)
      .filter((file) => words.some((word) => this.textOf(file).includes(word)) && isTied(file))
      .map((file) => ({ path: file.path, lines: linesOf(this.textOf(file)) }));
  }

  private filesNear(own: SourceFile): WorkspaceFile[] {
    const group = languageGroupOf(own);
    return this.workspace
      .filesNear(own.path)
      .slice(0, MOST.lookedAt)
      .filter((file) => file.path !== own.path && languageGroupOf(file) === group)
      .slice(0, MOST.read);
  }

  private textOf(file: WorkspaceFile): string {
    const key = `${file.changedMs} ${file.path}`;
    const text = this.texts.get(key) ?? this.workspace.read(file) ?? '';
    this.texts.set(key, text);
    return text;
  }
}
