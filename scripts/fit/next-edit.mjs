// Fits next edit's trees and weights again, from the `fit` packages of models/packages.txt. Usage: npm run fit:next-edit
import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from '../dependencies.mjs';

const MODEL = 'smollm2-360m';
const [releases, work, environment] = ['releases/fit', 'next-edit', 'fitting'].map((name) =>
  join(root, '.cache', name),
);
const python = join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');

function runInto(file, program, args) {
  const output = openSync(file, 'w');
  const { status } = spawnSync(program, args, { cwd: root, stdio: ['ignore', output, 'inherit'] });
  closeSync(output);
  if (status !== 0) process.exit(status ?? 1);
}

run(process.execPath, ['scripts/build.mjs']);
run(process.execPath, ['scripts/releases.mjs', 'fit', releases]);
run(process.env.FOREDRAFT_PYTHON || 'python3', ['-m', 'venv', environment]);
run(python, ['-m', 'pip', 'install', '--quiet', '-r', 'models/fitting/requirements.txt']);
const { bundleScript } = await import('../bundling.mjs');

const [places, asked, scored] = ['places', 'asked.jsonl', 'scored.jsonl'].map((name) => join(work, name));
rmSync(work, { recursive: true, force: true });
mkdirSync(places, { recursive: true });
const placesScript = await bundleScript('scripts/fit/edit-places.ts');
for (const name of readdirSync(releases))
  runInto(join(places, `${name}.jsonl`), process.execPath, [placesScript, join(releases, name)]);
runInto(asked, python, ['-B', 'models/fitting/edit_ranking.py', places, 'extension/edits/ranking/trees.json']);
runInto(scored, process.execPath, [await bundleScript('scripts/fit/edit-probabilities.ts'), MODEL, asked]);
run(python, ['-B', 'models/fitting/edit_judging.py', scored, 'extension/edits/writing/weights.json']);
