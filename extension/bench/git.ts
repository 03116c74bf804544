// The changed source files in a repository's history.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { linesOf } from '../documents/history/hunks';
import { InputError, messageOf } from '../errors';
import { CODE_FILES, lot } from './cases';

const MOST_COMMITS = 2000;

export interface ChangedFile {
  commit: string;
  /** From the folder that was named. */
  path: string;
  read(): [before: string[], after: string[]];
}

function git(folder: string, args: string[], env?: NodeJS.ProcessEnv): string {
  try {
    const options = { encoding: 'utf8', maxBuffer: 2 ** 28, stdio: 'pipe', env: { ...process.env, ...env } } as const;
    return execFileSync('git', ['-C', folder, '-c', 'core.quotePath=false', ...args], options);
  } catch (error) {
    throw new InputError(`Cannot read changes from ${folder}: ${messageOf(error).trim().split('\n').at(-1)}`);
  }
}

/** In a fixed random order. */
export function changedFiles(folder: string): ChangedFile[] {
  const shown = ['--raw', '--relative', '--no-abbrev', '--format=%H'];
  const log = git(folder, ['log', `-${MOST_COMMITS}`, '--no-merges', '--diff-filter=M', ...shown, '--', '.']);
  const linesIn = (blob: string): string[] => linesOf(git(folder, ['cat-file', 'blob', blob]));
  return log
    .split(/^(?=\w+$)/m)
    .flatMap((entry) =>
      [...entry.matchAll(/^:\d+ \d+ (\w+) (\w+) M\t(.*)$/gm)].map(([, before, after, path]) => ({
        commit: entry.split('\n', 1)[0],
        path,
        order: lot(after),
        read: (): ReturnType<ChangedFile['read']> => [linesIn(before), linesIn(after)],
      })),
    )
    .filter(({ path }) => CODE_FILES.test(extname(path)))
    .sort((a, b) => a.order - b.order);
}

/** Gives `work` an empty folder, and removes it afterwards. */
export async function withScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'foredraft-replay-')));
  try {
    return await work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives `work` a temporary copy of the folder as it was before the commit. The repository is left as it is. */
export function withFolderBefore<T>(folder: string, commit: string, work: (copy: string) => Promise<T>): Promise<T> {
  return withScratch((scratch) => {
    const copy = join(scratch, basename(folder));
    mkdirSync(copy);
    const [gitFolder, tree] = git(folder, ['rev-parse', '--absolute-git-dir', `${commit}^:./`])
      .trim()
      .split('\n');
    const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: copy, GIT_INDEX_FILE: `${copy}.index`, GIT_LFS_SKIP_SMUDGE: '1' };
    git(copy, ['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', tree], env);
    return work(copy);
  });
}
