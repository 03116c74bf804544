import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../store/files';
import { storeHome } from '../store/home';
import { withLock } from '../store/lock';
import type { Prompts } from './prompts';

const WRITTEN_TOKENS = 96;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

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
  const named = process.env.FOREDRAFT_PYTHON;
  const names = named ? [named] : ['python3', 'python', 'py', 'python3.13', 'python3.12', 'python3.11'];
  const found = names.find(
    (name) => spawnSync(name, ['-c', 'import sys; sys.exit(sys.version_info < (3, 11))']).status === 0,
  );
  if (found) return found;
  throw new Error(
    `Training needs Python 3.11 or later, and ${named ? `${named} is not that` : 'none was found'}. Install it, or name it in FOREDRAFT_PYTHON.`,
  );
}

/** Passes its messages on. A signal to us stops it with its own children, such as pip. */
async function runPython(python: string, args: string[]): Promise<void> {
  const hasGroup = process.platform !== 'win32';
  const child = spawn(python, args, { stdio: ['ignore', process.stderr, 'pipe'], detached: hasGroup });
  let messages = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    process.stderr.write(text);
    messages = (messages + text).slice(-2000);
  });
  let isStopped = false;
  const stop = (): void => {
    isStopped = true;
    if (child.exitCode === null && child.signalCode === null) process.kill(hasGroup ? -child.pid! : child.pid!);
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  process.on('exit', stop);
  const [status] = (await once(child, 'close')) as [number | null];
  for (const signal of SIGNALS) process.off(signal, stop);
  process.off('exit', stop);
  if (isStopped) throw new Error('Training was stopped. The same command goes on where it stopped.');
  const cause = status === null ? 'it was killed, most likely for lack of memory' : messages.trim().split('\n').at(-1);
  if (status !== 0) throw new Error(`Training failed: ${cause}`);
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
    await runPython(python, [join(scripts, 'run.py'), join(root, 'environment'), script, path]);
    const result = await collect(workFolder);
    rmSync(workFolder, { recursive: true, force: true });
    return result;
  });
}
