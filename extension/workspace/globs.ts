import picomatch from 'picomatch';

/** Tests a path against globs. A glob may match from any folder down, and one that matches a folder covers its files. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.trim().replace(/^\.?\/+|\/+$/g, ''))
    .filter(Boolean)
    .flatMap((glob) => [`**/${glob}`, `**/${glob}/**`]);
  const matches = picomatch(patterns, { dot: true });
  return (path) => matches(path.replaceAll('\\', '/').replace(/^(\.{0,2}\/)+/, ''));
}
