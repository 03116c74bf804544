import { execSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { REAL_HOME, SMOLLM2 } from '../support/models';

/** As in a user's shell: without the settings that `npm test` hands down. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV$)/.test(name)));
const sh = (command, cwd?) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

async function expectInstalls(spec) {
  const project = folderWith({ 'package.json': '{}', 'a.py': 'import os\nimport numpy a' });
  sh(`npm install "${spec}"`, project);
  const entry = join(project, 'node_modules/foredraft/dist/cli.js');
  const args = ['complete', 'a.py', '--line', '2', '--column', '15', '--model', SMOLLM2];
  expect(await foredraft(args, { entry, cwd: project, env: { FOREDRAFT_HOME: REAL_HOME } })).toMatchObject({
    status: 0,
    stdout: 's np\n',
  });
  expect((await foredraft(['doctor'], { entry, cwd: project })).stdout).toContain("operators: Foredraft's");
  expect(existsSync(join(project, 'node_modules/.bin/foredraft'))).toBe(true);
  expect(existsSync(join(project, 'node_modules/onnxruntime-node'))).toBe(false); // whose install script downloads CUDA
}

test('the VSIX takes the bundles, one ONNX Runtime, the grammars, the training scripts, the media and the notices, and nothing else', () => {
  const files = sh('node node_modules/@vscode/vsce/vsce ls --no-dependencies --readme-path docs/marketplace.md').split(
    /\r?\n/,
  );
  expect(files.filter((name) => !/^dist\/(native|grammars|training)\//.test(name)).sort()).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'dist/THIRD-PARTY-NOTICES.txt',
    'dist/cli.js',
    'dist/engine-client.js',
    'dist/engine.js',
    'dist/extension.js',
    'dist/remote-folders.js',
    'docs/marketplace.md',
    'media/dashboard.css',
    'media/icon.png',
    'media/screenshot.png',
    'package.json',
  ]);
  expect(files).toEqual(expect.arrayContaining(['dist/training/run.py', 'dist/training/requirements.txt']));
  expect(files.filter((name) => name.endsWith('.node')).sort()).toEqual([
    'dist/native/foredraft.node',
    'dist/native/onnxruntime_binding.node',
  ]);
  expect(readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8')).toMatch(
    /onnxruntime-node [\d.]+ \(MIT\)\s+Copyright \(c\) Microsoft/,
  );
  expect(readFileSync('dist/extension.js', 'utf8')).not.toMatch(/onnxruntime|picomatch|jsonrpc/);
});

test.each([
  ['./engine-client.js', 'withDaemon'],
  ['./remote-folders.js', 'RemoteFolder'],
])('the extension loads %s later', (bundle, name) => {
  expect(readFileSync('dist/extension.js', 'utf8')).toContain(`require("${bundle}")`);
  expect(createRequire(resolve('dist/extension.js'))(bundle)[name]).toBeTypeOf('function');
});

test("the command line completes code outside the checkout, from npm pack's tarball", async () => {
  const folder = folderWith();
  await expectInstalls(join(folder, sh(`npm pack --pack-destination "${folder}"`).split('\n').at(-1)));
});

test('and from a git URL', async () => {
  const repository = folderWith();
  for (const name of sh('git ls-files --cached --others --exclude-standard').split('\n').filter(existsSync))
    cpSync(name, join(repository, name));
  sh(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm test',
    repository,
  );
  await expectInstalls(`git+${pathToFileURL(repository).href}`);
});
