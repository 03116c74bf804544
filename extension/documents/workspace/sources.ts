import { basename } from 'node:path';
import type { PathTest } from '../globs';
import { isSecret } from '../secrets';
import { hasSourceName } from '../text';

/** Never source of the project's own, whether or not a .gitignore says so. */
const FOREIGN_FOLDER = /[\\/](\.git|\.hg|\.svn|node_modules|__pycache__|\.venv)[\\/]/;

/** Whether a path under the workspace folder `root` may be source, or hold some, by its name and the user's globs. */
export function maybeSource(path: string, isFolder: boolean, root: string, isExcluded: PathTest): boolean {
  if (FOREIGN_FOLDER.test(path.slice(root.length - 1) + (isFolder ? '/' : ''))) return false;
  return (isFolder || (!isSecret(path) && hasSourceName(basename(path)))) && !isExcluded(path, root);
}
