import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { decodeText } from '../decoding';
import { realPathOf } from '../exclusion';
import {
  type FolderRules,
  type GitConfig,
  isIgnored,
  NO_RULES,
  type Reading,
  rulesInside,
  topAbove,
} from './git-ignore';

const GIT_TIMEOUT_MS = 2000;

function readRules(path: string): string | undefined {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined; // reading a pipe or a device may never end
    return decodeText(readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Only git knows all the files that its settings come from. `git config` runs nothing that a repository names. */
function configOf(top: string): GitConfig {
  const setting = (name: string, type: string): string | undefined => {
    try {
      const options = { encoding: 'utf8', stdio: 'pipe', timeout: GIT_TIMEOUT_MS, windowsHide: true } as const;
      return execFileSync('git', ['-C', top, 'config', `--type=${type}`, '--get', name], options).trim();
    } catch {
      return undefined; // not set, or no git
    }
  };
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  return {
    excludesFile: resolve(top, setting('core.excludesFile', 'path') ?? usual),
    ignoresCase: setting('core.ignoreCase', 'bool') === 'true',
  };
}

/** Which paths under one folder of the disk git ignores. */
export class IgnoreRules {
  private readonly byFolder = new Map<string, FolderRules>();
  /** The texts of the files of rules that no watcher of the folder reports: those above it, and git's own. */
  private readonly unwatched = new Map<string, string | undefined>();
  /** `root` without links, as git sees it. */
  private readonly realRoot: string;
  private top: string;

  /** With `isNamed` the user has asked for this very folder, so it is read even if its repository ignores it. */
  constructor(
    readonly root: string,
    readonly isNamed = false,
  ) {
    this.realRoot = realPathOf(root);
    this.top = this.read(topAbove(this.realRoot)) ?? this.realRoot;
    if (isNamed && this.rulesOf(this.realRoot).isIgnored) {
      this.top = this.realRoot;
      this.byFolder.clear();
    }
  }

  contains(path: string): boolean {
    return path.startsWith(join(this.root, sep));
  }

  /** Whether the rules ignore a path, which they have to contain. */
  ignores(path: string, isFolder: boolean): boolean {
    const real = join(this.realRoot, path.slice(this.root.length));
    return isIgnored(this.rulesOf(dirname(real)), real, isFolder);
  }

  get isOutdated(): boolean {
    return [...this.unwatched].some(([path, text]) => readRules(path) !== text);
  }

  private rulesOf(folder: string): FolderRules {
    let rules = this.byFolder.get(folder);
    rules ??= this.read(rulesInside(folder, folder === this.top ? NO_RULES : this.rulesOf(dirname(folder)), configOf));
    this.byFolder.set(folder, rules);
    return rules;
  }

  private read<T>(reading: Reading<T>): T {
    for (let step = reading.next(); ;) {
      if (step.done) return step.value;
      const [path, text] = [step.value, readRules(step.value)];
      const isInside = path.startsWith(join(this.realRoot, sep));
      if (!isInside || (text !== undefined && path.endsWith(join('info', 'exclude')))) this.unwatched.set(path, text);
      step = reading.next(text);
    }
  }
}
