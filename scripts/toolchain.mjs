// Fetches Zig, whose C++ compiler builds the addon for every platform. Zig's makers publish it on PyPI.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { root } from './dependencies.mjs';

const REQUIREMENTS = join(root, 'scripts', 'toolchain.txt');
const PYTHONS = process.platform === 'win32' ? ['py', 'python'] : ['python3', 'python'];

/** Outside the checkout, so that a git install and every clone share the download and what was compiled. */
export const buildCache = process.env.FOREDRAFT_BUILD_CACHE ?? join(homedir(), '.cache', 'foredraft-build');
export const zigVersion = /ziglang==(\S+)/.exec(readFileSync(REQUIREMENTS, 'utf8'))[1];

export class ToolchainError extends Error {}

function install(folder) {
  const python = PYTHONS.find((name) => spawnSync(name, ['-m', 'pip', '--version']).status === 0);
  if (!python) throw new ToolchainError('The C++ compiler is fetched with pip, and no Python with pip was found.');
  console.error(`Fetching Zig ${zigVersion} (100 MB) into ${buildCache}`);
  mkdirSync(buildCache, { recursive: true });
  const partial = mkdtempSync(`${folder}-`);
  try {
    const flags = ['--quiet', '--disable-pip-version-check', '--no-compile', '--require-hashes', '--only-binary=:all:'];
    const pip = spawnSync(python, ['-m', 'pip', 'install', ...flags, '--target', partial, '-r', REQUIREMENTS]);
    if (pip.status !== 0) throw new ToolchainError(`pip could not fetch the C++ compiler:\n${pip.stderr}`);
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
}

/** The path of the `zig` program. */
export function ensureZig() {
  const folder = join(buildCache, `zig-${zigVersion}`);
  if (!existsSync(folder)) install(folder);
  return join(folder, 'ziglang', process.platform === 'win32' ? 'zig.exe' : 'zig');
}
