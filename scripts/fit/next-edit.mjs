// Fits next edit's trees and weights again, from the `fit` packages of models/packages.txt. Usage: npm run fit:next-edit
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root, run } from '../dependencies.mjs';

const MODEL = 'smollm2-360m';
const [releases, work, environment] = ['releases/fit', 'next-edit', 'fitting'].map((name) =>
  join(root, '.cache', name),
);
const python = join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');

async function runInto(file, program, args) {
  const output = openSync(file, 'w');
  const [status] = await once(spawn(program, args, { cwd: root, stdio: ['ignore', output, 'inherit'] }), 'close');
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
const waiting = readdirSync(releases);
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (let name = waiting.pop(); name; name = waiting.pop())
      await runInto(join(places, `${name}.jsonl`), process.execPath, [placesScript, join(releases, name)]);
  }),
);
await runInto(asked, python, ['-B', 'models/fitting/edit_ranking.py', places, 'extension/edits/ranking/trees.json']);
await runInto(scored, process.execPath, [await bundleScript('scripts/fit/edit-probabilities.ts'), MODEL, asked]);
run(python, ['-B', 'models/fitting/edit_judging.py', scored, 'extension/edits/writing/weights.json']);
