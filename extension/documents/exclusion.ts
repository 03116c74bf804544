import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isSecret } from './secrets';

/** The path with its links followed, or as it is if this machine has no such file. */
export function realPathOf(path: string): string {
  try {
    return isAbsolute(path) ? realpathSync(path) : path;
  } catch {
    return path;
  }
}

/** Package managers put libraries there. Git and the editor ignore those folders, but they hold nothing of the user's. */
export function isInLibrary(path: string): boolean {
  return /[\\/](node_modules|(site|dist)-packages)([\\/]|$)/.test(path);
}

/**
 * Why a file is never to reach a model, if it is not. `isExcluded` tests it against `foredraft.exclude`. A link counts as the
 * file that it leads to as well.
 */
export function exclusionOf(path: string, isExcluded: (path: string) => boolean): string | undefined {
  const names = [...new Set([path, realPathOf(path)])];
  if (names.some(isSecret)) return 'files of this kind hold secrets';
  return names.some((name) => isExcluded(name)) ? 'the file matches foredraft.exclude' : undefined;
}
