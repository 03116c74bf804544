import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../store/files';
import { storeHome } from '../store/home';
import { withLock } from '../store/lock';
import type { Prompts } from './prompts';

export const WRITTEN_TOKENS = 96;

export interface Job {
  script: 'medusa.py' | 'distill.py';
  /** A model's source, and its revision. */
  target: { source: string; revision: string };
  draft?: { source: string; revision: string };
  prompts: Prompts;
  epochs: number;
  threads: number;
}

export function trainingFolder(): string {
  return join(storeHome(), 'training');
}

function findPython(): string {
  const names = process.env.FOREDRAFT_PYTHON ? [process.env.FOREDRAFT_PYTHON] : ['python3', 'python', 'py'];
  const found = names.find((name) => spawnSync(name, ['--version']).status === 0);
  if (found) return found;
  throw new Error(
    `Training needs Python 3.11 or later, and ${names.join(' or ')} does not run. Install it, or name it in FOREDRAFT_PYTHON.`,
  );
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/**
 * Runs a script of `scripts`, the folder that holds run.py, and gives `collect` the folder with its results. Folders are
 * named after what they depend on, so the same job run again goes on where it stopped.
 */
export async function runJob<T>(
  scripts: string,
  { script, target, draft, prompts, epochs, threads }: Job,
  collect: (folder: string) => Promise<T> | T,
): Promise<T> {
  const python = findPython();
  const root = trainingFolder();
  const textFolder = join(root, `text-${digestOf([target, prompts, WRITTEN_TOKENS])}`);
  const workFolder = join(root, `work-${digestOf([textFolder, script, draft, epochs])}`);
  const onWait = (): never => {
    throw new Error('Another training run is using the store. If it was killed, try again in half a minute.');
  };
  return withLock(join(storeHome(), 'locks', 'training'), { onWait }, async () => {
    const path = join(workFolder, 'job.json');
    const folders = { text_folder: textFolder, work_folder: workFolder };
    const models = { target: target.source, draft: draft?.source ?? null };
    writeAtomically(
      path,
      JSON.stringify({ ...models, ...folders, prompts, written_tokens: WRITTEN_TOKENS, epochs, threads }),
    );
    const child = spawn(python, [join(scripts, 'run.py'), join(root, 'environment'), script, path], {
      stdio: ['ignore', process.stderr, process.stderr],
    });
    const stop = (): void => void child.kill();
    process.on('SIGINT', stop).on('SIGTERM', stop);
    const [status] = (await once(child, 'exit')) as [number | null];
    process.off('SIGINT', stop).off('SIGTERM', stop);
    if (status !== 0) throw new Error('Training did not finish. The same command goes on where it stopped.');
    const result = await collect(workFolder);
    rmSync(workFolder, { recursive: true, force: true });
    return result;
  });
}
