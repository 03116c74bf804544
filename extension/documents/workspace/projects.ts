import { LRUCache } from 'lru-cache';
import type { Named } from '../../syntax/language';
import { familyOf, languageOf } from '../../syntax/languages/list';
import { asScript, loadScopeGrammars } from '../../syntax/scopes/file-scopes';
import { Project } from '../../syntax/scopes/project';
import type { SourceFile } from '../history/hunks';
import type { Workspace } from './workspace';

/** The nearest files that are looked at, and those of the user's language in which names are resolved. */
const MOST = { lookedAt: 10_000, forUses: 1000, cachedCharacters: 16 * 2 ** 20 };

/** JavaScript, TypeScript and their components import each other. */
function kinOf(file: Named): unknown {
  return languageOf(asScript(file)).modules ?? familyOf(file);
}

/** Makes a project of a file and the workspace's others of its language, and keeps their texts. */
export class Projects {
  private readonly texts = new LRUCache<string, string>({
    maxSize: MOST.cachedCharacters,
    sizeCalculation: (text) => text.length + 64,
  });

  constructor(protected readonly workspace: Workspace) {}

  async around(userFile: SourceFile): Promise<Project> {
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

  /** The other files of its language, the nearest first. */
  pathsNear(userFile: SourceFile): string[] {
    const kin = kinOf(userFile);
    return this.workspace
      .filesNear(userFile.path)
      .slice(0, MOST.lookedAt)
      .filter((file) => file.path !== userFile.path && kinOf(file) === kin)
      .map(({ path }) => path);
  }

  textAt(path: string): string | undefined {
    const file = this.workspace.fileAt(path);
    if (!file) return undefined;
    const key = `${file.changedMs} ${path}`;
    if (!this.texts.has(key)) this.texts.set(key, this.workspace.read(file) ?? '');
    return this.texts.get(key);
  }
}
