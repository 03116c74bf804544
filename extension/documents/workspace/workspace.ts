import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import { redacted } from '../credentials/redaction';
import { decodeText } from '../decoding';
import { exclusionOf, isInLibrary, realPathOf } from '../exclusion';
import { globMatcher } from '../globs';
import { hasSourceName, looksHandWritten, withLineFeeds } from '../text';
import { IgnoreRules } from './ignore-rules';
import { maybeSource } from './sources';

const LARGEST_FILE_BYTES = 512 * 1024;
export const MOST_FILES = 200_000;

export interface WorkspaceFile {
  path: string;
  bytes: number;
  /** When it last changed, on the disk or in the editor. It tells one version from another. */
  changedMs: number;
  /** An open document's text, which outranks the disk. */
  text?: string;
}

/** Folders between two files: 0 for neighbours. */
function distance(from: readonly string[], path: string): number {
  const to = dirname(path).split(sep);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return from.length + to.length - 2 * shared;
}

/** The user's source files. It learns of them in small steps, so that the work fits into idle time. */
export class Workspace {
  /** Grows whenever a file comes, goes or changes. */
  version = 0;
  private readonly onDisk = new Map<string, WorkspaceFile>();
  /** For each folder above a file of `onDisk`, those of its entries that are or hold such a file. */
  private readonly entries = new Map<string, Set<string>>();
  private readonly open = new Map<string, WorkspaceFile>();
  private rules: IgnoreRules[] = [];
  /** The ignore rules of open files outside the workspace, by their folder. */
  private readonly outsideRules = new LRUCache<string, IgnoreRules>({ max: 32 });
  private isExcluded = globMatcher([]);
  private isExcludedByUser = globMatcher([]);
  /** Files and folders to look at, the next one last. */
  private pending: string[] = [];
  private sorted = { key: '', files: [] as WorkspaceFile[] };

  /**
   * `hidden` are the editor's own globs, which unlike `excluded` leave a library's signatures alone. With `areNamed` the user has
   * asked for these very folders, so one is read even if its repository ignores it.
   */
  setFolders(
    folders: readonly string[],
    excluded: readonly string[],
    { hidden = [] as readonly string[], areNamed = false } = {},
  ): void {
    this.isExcluded = globMatcher([...excluded, ...hidden]);
    this.isExcludedByUser = globMatcher(excluded);
    this.rules = folders.map((folder) => new IgnoreRules(resolve(folder), areNamed));
    this.pending = this.rules.map(({ root }) => root);
    this.onDisk.clear();
    this.entries.clear();
    this.dropUnadmitted();
  }

  /** The workspace folder that holds the path. */
  rootOf(path: string): string | undefined {
    return this.rulesFor(path)?.root;
  }

  /** The name of the workspace folder that holds the path, or else of its own folder. */
  repositoryOf(path: string): string {
    return basename(this.rootOf(path) ?? dirname(path));
  }

  /** The path as a prompt shows it: from its workspace folder. */
  nameOf(path: string): string {
    const rules = this.rulesFor(path);
    return (rules ? relative(rules.root, path) : basename(path)).replaceAll(sep, '/');
  }

  /** Is told that files or folders were made, changed or deleted, as by a save or a branch switch. */
  markChanged(paths: readonly string[]): void {
    for (const path of paths) {
      const rules = this.rulesFor(path);
      if (!rules) continue;
      if (basename(path) === '.gitignore' && this.admits(dirname(path), true)) this.renewRules(rules, dirname(path));
      else this.pending.push(path);
    }
    this.pending = [...new Set(this.pending)];
  }

  /** Gives an open document's text, or with none says that it was closed. */
  setOpen(path: string, text: string | undefined): void {
    if (text === this.open.get(path)?.text) return;
    if (text === undefined || text.length > LARGEST_FILE_BYTES || !this.admitsOpen(path)) this.open.delete(path);
    else this.open.set(path, { path, bytes: text.length, changedMs: performance.timeOrigin + performance.now(), text });
    this.version++;
  }

  /** Looks at what is pending, and yields after each entry. It may be left and taken up again. */
  *scan(): Generator<void> {
    for (const rules of this.rules) if (rules.isOutdated) this.renewRules(rules, rules.root);
    for (let path = this.pending.pop(); path !== undefined; path = this.pending.pop()) {
      this.visit(path);
      yield;
    }
  }

  /** Whether nothing of the file may reach a model, even while the user edits it. */
  isWithheld(path: string): boolean {
    return (
      exclusionOf(path, (asked) =>
        (isInLibrary(asked) ? this.isExcludedByUser : this.isExcluded)(asked, this.rootOf(asked)),
      ) !== undefined
    );
  }

  /** Whether a prompt for another file may show the signatures that this one defines. */
  mayQuote(path: string): boolean {
    return (
      !this.isWithheld(path) &&
      [path, realPathOf(path)].every((spelling) => isInLibrary(spelling) || !this.isIgnored(spelling))
    );
  }

  fileAt(path: string): WorkspaceFile | undefined {
    return this.open.get(path) ?? this.onDisk.get(path);
  }

  /** From a file's own folder up to its workspace folder. None for a file outside the workspace. */
  foldersAbove(path: string): string[] {
    const [root, folders] = [this.rootOf(path), [] as string[]];
    for (let at = path; root !== undefined && at !== root; at = dirname(at)) folders.push(dirname(at));
    return folders;
  }

  /** What a folder of the workspace holds, ignored and generated files too, since code may import those. Hidden files are left out. */
  entriesOf(folder: string): { name: string; isFolder: boolean; isWithheld: boolean }[] {
    try {
      return (this.rootOf(resolve(folder)) ? readdirSync(folder, { withFileTypes: true }) : [])
        .filter(({ name }) => !name.startsWith('.'))
        .map((entry) => ({
          name: entry.name,
          isFolder: !entry.isFile(),
          isWithheld: this.isWithheld(join(folder, entry.name)),
        }));
    } catch {
      return []; // gone or unreadable
    }
  }

  /** Open documents first, then by nearness to `path`, and the latest first among equals. */
  filesNear(path: string): readonly WorkspaceFile[] {
    const key = `${this.version} ${dirname(path)}`;
    if (this.sorted.key !== key) this.sorted = { key, files: this.sortFrom(dirname(path).split(sep)) };
    return this.sorted.files;
  }

  private sortFrom(from: readonly string[]): WorkspaceFile[] {
    return [...this.open.values(), ...[...this.onDisk.values()].filter((file) => !this.open.has(file.path))]
      .map((file) => ({ file, rank: file.text === undefined ? distance(from, file.path) : -1 }))
      .sort((a, b) => a.rank - b.rank || b.file.changedMs - a.file.changedMs || (a.file.path < b.file.path ? -1 : 1))
      .map(({ file }) => file);
  }

  /** The file's text with its credentials redacted, or undefined if it is gone, binary, generated or in another encoding. */
  read(file: WorkspaceFile): string | undefined {
    let { text } = file;
    try {
      const bytes = text === undefined && statSync(file.path).isFile() && readFileSync(file.path);
      if (bytes) text = decodeText(bytes, { fatal: true });
    } catch {
      return undefined;
    }
    return text && looksHandWritten(text) ? redacted(withLineFeeds(text)) : undefined;
  }

  textAt(path: string): string | undefined {
    const file = this.fileAt(path);
    return file && this.read(file);
  }

  private rulesFor(path: string): IgnoreRules | undefined {
    return this.rules.findLast((rules) => rules.contains(path) || rules.root === path);
  }

  /** Whether git ignores a file, in the workspace or outside it. An untitled one has no folder. */
  private isIgnored(path: string): boolean {
    if (!isAbsolute(path)) return false;
    const own = this.rulesFor(path);
    const rules = own ?? this.outsideRules.get(dirname(path)) ?? new IgnoreRules(dirname(path));
    if (!own) this.outsideRules.set(dirname(path), rules);
    return rules.ignores(path, false);
  }

  private admits(path: string, isFolder: boolean): boolean {
    const rules = this.rulesFor(path);
    if (!rules || path === rules.root) return rules !== undefined;
    return maybeSource(path, isFolder, rules.root, this.isExcluded) && !rules.ignores(path, isFolder);
  }

  /** A link is admitted only if the file that it leads to is. */
  private admitsOpen(path: string): boolean {
    const isAdmitted = (spelling: string): boolean =>
      this.rulesFor(spelling)
        ? this.admits(spelling, false)
        : hasSourceName(basename(spelling)) && !this.isIgnored(spelling);
    return !this.isWithheld(path) && [path, realPathOf(path)].every(isAdmitted);
  }

  /** What the new rules leave out goes at once. The next scan finds the rest of the folder again. */
  private renewRules(old: IgnoreRules, folder: string): void {
    this.rules = this.rules.map((rules) => (rules === old ? new IgnoreRules(old.root, old.isNamed) : rules));
    this.remove(folder);
    this.pending.push(folder);
    this.dropUnadmitted();
  }

  private dropUnadmitted(): void {
    this.outsideRules.clear();
    for (const path of this.open.keys()) if (!this.admitsOpen(path)) this.open.delete(path);
    this.version++;
  }

  /** Symbolic links are not followed: one may lead to a secret, or in a circle. */
  private visit(path: string): void {
    const rules = this.rulesFor(path);
    try {
      const stats = path === rules?.root ? undefined : lstatSync(path);
      const isFolder = stats?.isDirectory() ?? true;
      if (!this.admits(path, isFolder) || (!isFolder && (!stats?.isFile() || stats.size > LARGEST_FILE_BYTES))) {
        this.remove(path);
      } else if (isFolder) {
        for (const name of readdirSync(path)) this.pending.push(join(path, name));
      } else if (this.onDisk.size < MOST_FILES && this.onDisk.get(path)?.changedMs !== stats!.mtimeMs) {
        this.onDisk.set(path, { path, bytes: stats!.size, changedMs: stats!.mtimeMs });
        this.enter(path);
        this.version++;
      }
    } catch {
      this.remove(path); // gone or unreadable
    }
  }

  private enter(path: string): void {
    const folder = dirname(path);
    const known = this.entries.get(folder);
    if (known) return void known.add(path);
    if (folder === path) return;
    this.entries.set(folder, new Set([path]));
    this.enter(folder);
  }

  private remove(path: string): void {
    for (const entry of this.entries.get(path) ?? []) this.remove(entry);
    this.entries.delete(path);
    this.entries.get(dirname(path))?.delete(path);
    if (this.onDisk.delete(path)) this.version++;
  }
}
