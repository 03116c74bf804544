// Checks the C++ with clang-format and clang-tidy 19. With --fix, it formats it.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './dependencies.mjs';
import { FLAGS, nativeFiles, sourcesFor } from './native.mjs';

const TESTS = join(root, 'test/runtime/native');
const tests = readdirSync(TESTS).filter((name) => /\.(cc|h)$/.test(name));
const isFixing = process.argv[2] === '--fix';
run('clang-format-19', [
  ...(isFixing ? ['-i'] : ['--dry-run', '-Werror']),
  ...nativeFiles(),
  ...tests.map((name) => join(TESTS, name)),
]);

for (const { path, features } of isFixing ? [] : sourcesFor(process.arch)) {
  const target =
    process.arch === 'x64' ? features.map((name) => `-m${name}`) : [`-march=${['armv8.2-a', ...features].join('+')}`];
  run('clang-tidy-19', ['--quiet', path, '--', ...FLAGS, ...target]);
}
