// What git ignores, as gitignore(5) has it. A file that is tracked although a rule matches it counts as ignored.
import { dirname, join, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';

/**
 * Work that yields the path of each file that it needs, and is given its text, or undefined if there is none. So the same
 * rules serve the disk and a file system that answers later.
 */
export type Reading<T> = Generator<string, T, string | undefined>;

/** A repository's `core.excludesFile` and `core.ignoreCase`. */
export interface GitConfig {
  excludesFile?: string;
  ignoresCase: boolean;
}

export type ConfigOf = (top: string) => Reading<GitConfig> | GitConfig;

/** The patterns that are relative to one folder. */
interface RuleSet {
  folder: string;
  patterns: Ignore;
}

/** What holds for the entries of a folder. */
export interface FolderRules {
  /** The folder itself is ignored, and so is all in it. */
  isIgnored: boolean;
  ignoresCase: boolean;
  /** The nearest first. The first that speaks of a path decides. */
  sets: readonly RuleSet[];
}

/** The rules of a folder outside any repository. Its .gitignore files count all the same. */
export const NO_RULES: FolderRules = { isIgnored: false, ignoresCase: true, sets: [] };

function patternsOf(rules: (string | Ignore)[], ignoresCase: boolean): Ignore {
  return rules.reduce<Ignore>(
    (all, rule) => all.add(rule),
    ignore({ ignoreCase: ignoresCase, allowRelativePaths: true }),
  );
}

function nameIn({ folder }: RuleSet, path: string, isFolder: boolean): string {
  return path.slice(folder.length).replaceAll(sep, '/').replace(/^\//, '') + (isFolder ? '/' : '');
}

/** Whether git ignores an entry of the folder that has these rules. */
export function isIgnored(rules: FolderRules, path: string, isFolder: boolean): boolean {
  if (rules.isIgnored) return true;
  for (const set of rules.sets) {
    const { ignored, unignored } = set.patterns.test(nameIn(set, path, isFolder));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** If the folder is the top of a repository, where that keeps `info/exclude`. In a worktree or a submodule, `.git` names the place. */
function* gitFolderOf(folder: string): Reading<string | undefined> {
  const gitPath = join(folder, '.git');
  const link = /^gitdir: *(.+)/.exec((yield gitPath) ?? '')?.[1];
  if (!link)
    return ((yield join(gitPath, 'HEAD')) ?? (yield join(gitPath, 'info', 'exclude'))) === undefined
      ? undefined
      : gitPath;
  const linked = resolve(folder, link);
  return resolve(linked, (yield join(linked, 'commondir'))?.trim() ?? '');
}

/** The top of the repository that holds the folder, if one does. */
export function* topAbove(folder: string): Reading<string | undefined> {
  for (let at = folder; ; at = dirname(at)) {
    if (yield* gitFolderOf(at)) return at;
    if (at === dirname(at)) return undefined;
  }
}

/** The rules inside a folder, from those of the folder that holds it. A repository inside another has only its own. */
export function* rulesInside(folder: string, outer: FolderRules, configOf: ConfigOf): Reading<FolderRules> {
  if (isIgnored(outer, folder, true)) return { ...NO_RULES, isIgnored: true };
  const gitFolder = yield* gitFolderOf(folder);
  const asked = gitFolder ? configOf(folder) : outer;
  const { ignoresCase, excludesFile }: GitConfig = 'next' in asked ? yield* asked : asked;
  const files = [excludesFile, gitFolder && join(gitFolder, 'info', 'exclude'), join(folder, '.gitignore')];
  const texts: string[] = [];
  for (const file of files) if (file) texts.push((yield file) ?? '');
  const folderRules = texts.some((text) => text.trim()) ? [{ folder, patterns: patternsOf(texts, ignoresCase) }] : [];
  // A set that ignores this folder would ignore all in it, although a nearer one has taken the folder back.
  const inherited = (gitFolder ? [] : outer.sets).map((set) => {
    const name = nameIn(set, folder, true);
    if (!set.patterns.ignores(name)) return set;
    return { ...set, patterns: patternsOf([set.patterns, `!/${name.replace(/[\\*?[ ]/g, '\\$&')}`], ignoresCase) };
  });
  return { isIgnored: false, ignoresCase, sets: [...folderRules, ...inherited] };
}
