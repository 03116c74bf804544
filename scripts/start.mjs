// Builds, shows speculation at work on one of our own source files, packages the extension and opens it in VS Code.
// Arguments go to `foredraft demo`, as in: npm start -- --model smollm2-1.7b
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './dependencies.mjs';

const SAMPLE = { file: 'extension/protocol/messages.ts', from: 'export const Describe' };

run(process.execPath, ['scripts/build.mjs']);
const line =
  readFileSync(join(root, SAMPLE.file), 'utf8')
    .split('\n')
    .findIndex((text) => text.startsWith(SAMPLE.from)) + 1;
run(process.execPath, ['dist/cli.js', 'demo', SAMPLE.file, '--line', String(line), ...process.argv.slice(2)]);
console.log();
run(process.execPath, ['scripts/package.mjs']);

const vsix = `foredraft-${process.platform}-${process.arch}.vsix`;
const code = (...args) =>
  spawnSync('code', args, { cwd: root, stdio: 'ignore', shell: process.platform === 'win32' }).status === 0;
if (code('--install-extension', vsix, '--force') && code('--new-window', '.', SAMPLE.file))
  console.log('Installed it, and opened VS Code.');
else
  console.log(
    `No working "code" command was found. In VS Code, run "Extensions: Install from VSIX" and choose ${vsix}.`,
  );
