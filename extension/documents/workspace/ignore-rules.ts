import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import type { PathTest } from '../globs';
import { isSecret } from '../secrets';
import { decoderFor, hasSourceName } from '../text';

/** Never source of the project's own, whether or not a .gitignore says so. */
const FOREIGN_FOLDERS = new Set(['.git', '.hg', '.svn', 'node_modules', '__pycache__', '.venv']);

function readRules(path: string): string {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return ''; // reading a pipe or a device may never end
    const bytes = readFileSync(path);
    return decoderFor(bytes).decode(bytes);
  } catch {
    return '';
  }
}

/** Which paths under one workspace folder are left out: by .gitignore files, the user's globs, and the secret list. */
export class IgnoreRules {
  private readonly byFolder = new Map<string, Ignore | undefined>();

  constructor(
    readonly root: string,
    private readonly isExcluded: PathTest,
    private readonly read = readRules,
  ) {}

  contains(path: string): boolean {
    return path.startsWith(this.root.endsWith(sep) ? this.root : this.root + sep);
  }

  /** For an entry of a folder that is itself admitted. */
  admitsEntry(path: string, isFolder: boolean): boolean {
    if (isFolder ? FOREIGN_FOLDERS.has(basename(path)) : isSecret(path) || !hasSourceName(basename(path))) return false;
    if (this.isExcluded(path, this.root)) return false;
    // The nearest .gitignore that speaks of the path decides.
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const verdict = this.rulesOf(folder)?.test(
        path.slice(folder.length).replaceAll(sep, '/').replace(/^\//, '') + (isFolder ? '/' : ''),
      );
      if (verdict?.ignored || verdict?.unignored) return verdict.unignored;
      if (folder === this.root) return true;
    }
  }

  admits(path: string, isFolder: boolean): boolean {
    return path === this.root || (this.admits(dirname(path), true) && this.admitsEntry(path, isFolder));
  }

  private rulesOf(folder: string): Ignore | undefined {
    if (!this.byFolder.has(folder)) {
      const local = folder === this.root ? this.read(join(folder, '.git', 'info', 'exclude')) : '';
      const rules = `${local}\n${this.read(join(folder, '.gitignore'))}`;
      this.byFolder.set(folder, rules.trim() ? ignore({ allowRelativePaths: true }).add(rules) : undefined);
    }
    return this.byFolder.get(folder);
  }
}
