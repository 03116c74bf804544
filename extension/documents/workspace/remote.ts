import { dirname, join, relative, resolve, sep } from 'node:path';
import { decodeText } from '../decoding';
import { globMatcher, type PathTest } from '../globs';
import {
  type FolderRules,
  type GitConfig,
  isIgnored,
  NO_RULES,
  type Reading,
  rulesInside,
  topAbove,
} from './git-ignore';
import { maybeSource } from './sources';

/** Each file is a round trip to the other machine. */
const MOST = { files: 300, folders: 200, bytes: 128 * 1024 };
const HOME = /^[\\/](?:root|(?:home|Users)[\\/][^\\/]+)(?=[\\/]|$)/;

/** A file system that only the editor can reach. Paths are given by their parts from the root, which may be `..`. */
export interface RemoteFiles {
  /** Plain files and folders, without links. */
  list(parts: string[]): PromiseLike<{ name: string; isFolder: boolean }[]>;
  /** Undefined for a file of more than `mostBytes`. */
  read(parts: string[], mostBytes: number): PromiseLike<Uint8Array | undefined>;
}

/** Git cannot be asked on the other machine, so the user's settings are known only for a repository in their home folder. */
function* configOf(top: string): Reading<GitConfig> {
  const home = HOME.exec(top)?.[0];
  if (!home) return { ignoresCase: true };
  const named = /^\s*excludesfile\s*=\s*"?([^"\r\n]*[^"\s])/im.exec((yield join(home, '.gitconfig')) ?? '')?.[1];
  return { ignoresCase: true, excludesFile: resolve(top, (named ?? '~/.config/git/ignore').replace(/^~/, home)) };
}

/** A workspace folder on another machine. What the rules leave out is never read. */
export class RemoteFolder {
  private readonly rules = new Map<string, Promise<FolderRules>>();
  private readonly listings = new Map<string, ReturnType<RemoteFiles['list']>>();
  private readonly isExcluded: PathTest;
  private readonly top: Promise<string | undefined>;

  constructor(
    private readonly root: string,
    private readonly files: RemoteFiles,
    excluded: readonly string[],
  ) {
    this.isExcluded = globMatcher(excluded);
    this.top = this.read(topAbove(root));
  }

  /** Whether the path is a plain file or folder under the root that no rule leaves out. */
  async admits(path: string, isFolder = false): Promise<boolean> {
    if (!path.startsWith(join(this.root, sep)) || !maybeSource(path, isFolder, this.root, this.isExcluded))
      return false;
    const isListed = (await this.list(dirname(path))).some(({ name }) => join(dirname(path), name) === path);
    return isListed && !isIgnored(await this.rulesOf(dirname(path)), path, isFolder);
  }

  /** Shallowest first. */
  async *sources(): AsyncGenerator<{ path: string; text: string }> {
    const folders = [this.root];
    let count = 0;
    for (let index = 0; index < Math.min(folders.length, MOST.folders); index++)
      for (const { name, isFolder } of await this.list(folders[index])) {
        const path = join(folders[index], name);
        if (!(await this.admits(path, isFolder))) continue;
        if (isFolder) folders.push(path);
        else if (count++ < MOST.files) yield { path, text: (await this.textOf(path, true)) ?? '' };
        else return;
      }
  }

  private partsOf(path: string): string[] {
    return relative(this.root, path).split(sep).filter(Boolean);
  }

  private list(folder: string): ReturnType<RemoteFiles['list']> {
    const listing = this.listings.get(folder) ?? Promise.resolve(this.files.list(this.partsOf(folder))).catch(() => []);
    this.listings.set(folder, listing);
    return listing;
  }

  private async textOf(path: string, fatal: boolean): Promise<string | undefined> {
    try {
      const bytes = await this.files.read(this.partsOf(path), MOST.bytes);
      return bytes && decodeText(bytes, { fatal });
    } catch {
      return undefined;
    }
  }

  private rulesOf(folder: string): Promise<FolderRules> {
    const enter = async (): Promise<FolderRules> => {
      const outer = folder === ((await this.top) ?? this.root) ? NO_RULES : await this.rulesOf(dirname(folder));
      return this.read(rulesInside(folder, outer, configOf));
    };
    if (!this.rules.has(folder)) this.rules.set(folder, enter());
    return this.rules.get(folder)!;
  }

  /** Ignore rules hold whatever their comments are written in. */
  private async read<T>(reading: Reading<T>): Promise<T> {
    for (let step = reading.next(); ; step = reading.next(await this.textOf(step.value, false)))
      if (step.done) return step.value;
  }
}
