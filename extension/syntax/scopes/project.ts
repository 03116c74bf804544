import { dirname } from 'node:path';
import type { Named } from '../language';
import type { SourceTree } from '../modules/module-system';
import { scopesOf } from './file-scopes';
import type { FileScopes } from './model';

/** The files that may use each other's names. Each is read and parsed once, when it is first needed. */
export class Project {
  private readonly parsed = new Map<string, FileScopes | undefined>();
  private readonly found = new Map<string, readonly string[]>();

  /** `paths` are the files beside the user's, the nearest first. */
  constructor(
    private readonly userFile: Named & { text: string },
    private readonly paths: readonly string[],
    private readonly sources: SourceTree,
  ) {}

  /** Without other files, so that what they define has no meaning. */
  static ofOne(file: Named & { text: string }): Project {
    const nothing = (): undefined => undefined;
    return new Project(file, [], { fileAt: nothing, textAt: nothing, foldersAbove: () => [], entriesOf: () => [] });
  }

  at(path: string): FileScopes | undefined {
    if (!this.parsed.has(path)) {
      const text = this.textAt(path);
      this.parsed.set(
        path,
        text === undefined ? text : scopesOf(path === this.userFile.path ? this.userFile : { path }, text),
      );
    }
    return this.parsed.get(path);
  }

  /** The paths of the files whose text has the word, the user's first. */
  pathsWith(word: string): readonly string[] {
    return this.remembered(`word ${word}`, () =>
      [this.userFile.path, ...this.paths].filter((path) => this.textAt(path)?.includes(word)),
    );
  }

  /** The other files whose top-level names this one sees without an import, as far as they have one of the words. */
  seenBy({ path, rules }: FileScopes, words: readonly string[]): FileScopes[] {
    if (!rules.seesFiles) return [];
    const isSeen = (candidate: string): boolean =>
      candidate !== path && (rules.seesFiles === 'workspace' || dirname(candidate) === dirname(path));
    return this.among(
      this.remembered(`seen ${path}`, () => [this.userFile.path, ...this.paths].filter(isSeen)),
      words,
    );
  }

  /** Empty for a module that is not in the workspace. */
  pathsOf(module: string, { path, rules }: FileScopes): readonly string[] {
    return this.remembered(`module ${module} ${path}`, () => rules.filesOf?.(module, path, this.sources) ?? []);
  }

  /** The files of a module or a namespace that may define one of the words. */
  filesOf(module: string, importer: FileScopes, words: readonly string[]): FileScopes[] {
    if (importer.rules.filesOf) return this.among(this.pathsOf(module, importer), words);
    return this.seenBy(importer, words).filter(({ namespace }) => namespace === module);
  }

  /** A file that has none of the words cannot define them, so it is not parsed. */
  private among(paths: readonly string[], words: readonly string[]): FileScopes[] {
    const hasWord = (path: string): boolean => words.some((word) => this.textAt(path)?.includes(word));
    return (paths.length === 1 ? paths : paths.filter(hasWord)).flatMap((path) => this.at(path) ?? []);
  }

  textAt(path: string): string | undefined {
    return path === this.userFile.path ? this.userFile.text : this.sources.textAt(path);
  }

  private remembered(key: string, find: () => readonly string[]): readonly string[] {
    if (!this.found.has(key)) this.found.set(key, find());
    return this.found.get(key)!;
  }
}
