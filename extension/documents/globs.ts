import { basename, relative } from 'node:path';
import picomatch from 'picomatch';

/** Tests a path, which lies in the workspace folder `root` if it lies in one. */
export type PathTest = (path: string, root?: string) => boolean;

function normalised(path: string): string {
  return path
    .trim()
    .replaceAll('\\', '/')
    .replace(/^(\.{0,2}\/)+|\/+$/g, '');
}

/**
 * A glob matches from any folder of the workspace down, and one that matches a folder covers its files. One with a slash may
 * also start with the workspace folder's name or its full path. The folders above the workspace count for nothing else.
 */
export function globMatcher(globs: readonly string[]): PathTest {
  const matcher = (patterns: string[]): ((path: string) => boolean) =>
    picomatch(
      patterns.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true },
    );
  const patterns = globs.map(normalised).filter(Boolean);
  const anywhere = matcher(patterns.map((glob) => `**/${glob}`));
  const fromTop = matcher(patterns.filter((glob) => /^[^*]+\/(?!\*\*$)/.test(glob)));
  return (path, root) => {
    if (!root) return anywhere(normalised(path));
    const inside = normalised(relative(root, path));
    return inside !== '' && (anywhere(inside) || fromTop(`${basename(root)}/${inside}`) || fromTop(normalised(path)));
  };
}
