import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));
export const manifest = readJson('package.json');

/** Runs a command in the project's folder, and ends this process if it fails. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the pinned packages unless they are there, so that every npm script works on a fresh clone. */
export function ensureDependencies() {
  const isInstalled = ([name, version]) =>
    existsSync(join(root, 'node_modules', name, 'package.json')) &&
    readJson('node_modules', name, 'package.json').version === version;
  if (Object.entries(manifest.devDependencies).every(isInstalled)) return;
  // An outer `npm install -g` or `npm pack` hands its flags down through the environment.
  const env = { ...process.env, npm_config_global: 'false', npm_config_dry_run: 'false' };
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error', '--prefix=.'], {
    env,
    stdio: ['ignore', 2, 2],
    shell: process.platform === 'win32',
  });
}
