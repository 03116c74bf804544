import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { allocatorEnvironment } from '../protocol/allocator';

/** Runs the same command in a process whose allocator keeps to a memory limit, if it has one and this does not. Gives whether it did. */
export async function relaunchForLimit(): Promise<boolean> {
  const added = allocatorEnvironment();
  if (!added || !process.argv.some((word) => /^--memory-limit(?!=auto$)/.test(word))) return false;
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    stdio: 'inherit',
    env: { ...process.env, ...added },
  });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, () => child.kill(name));
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  process.exitCode = status ?? 128 + constants.signals[signal];
  return true;
}
