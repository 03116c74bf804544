// Builds, runs the tests, and ends with a count. Usage: node scripts/test.mjs [editor | measure] [VITEST ARGUMENT...]
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './dependencies.mjs';

const inEditor = ['editor', 'measure'].includes(process.argv[2]);
run(process.execPath, [inEditor ? 'scripts/package.mjs' : 'scripts/build.mjs']);

const results = join(root, '.cache', 'test-results.json');
rmSync(results, { force: true });
const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${results}`];
const { status } = spawnSync(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', ...reporters, ...process.argv.slice(inEditor ? 3 : 2)],
  {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, FOREDRAFT_TESTS: inEditor ? process.argv[2] : '' },
  },
);
const counts = existsSync(results) ? JSON.parse(readFileSync(results, 'utf8')) : {};
const { numPassedTests = 0, numFailedTests = 0, numTotalTests = 0 } = counts;
console.log(`${numTotalTests - numPassedTests - numFailedTests} skipped`);
// A file that does not load, or an error outside any test, fails the run without failing a test.
console.log(`${numPassedTests} passed, ${status === 0 ? 0 : Math.max(1, numFailedTests)} failed`);
process.exitCode = status ?? 1;
