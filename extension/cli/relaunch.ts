import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { allocatorEnvironment } from '../protocol/allocator';
import { flagsForAddressLimit } from '../protocol/node-flags';

const RELAUNCHED = 'FOREDRAFT_RELAUNCHED';

/** A launcher, such as the editor, gives this process a channel that closes however the launcher ends. This process then ends too. */
export function followLauncher(): void {
  if (!process.channel) return;
  process.on('disconnect', () => process.exit(128 + constants.signals.SIGTERM));
  process.channel.unref();
}

/** Runs the same command in a process that keeps to a limit on memory or on addresses, if it has one and this does not. Gives whether it did. */
export async function relaunchForLimit(): Promise<boolean> {
  if (process.env[RELAUNCHED]) return (delete process.env[RELAUNCHED], false);
  const added = process.argv.some((word) => /^--memory-limit(?!=auto$)/.test(word))
    ? allocatorEnvironment()
    : undefined;
  const flags = flagsForAddressLimit();
  if (!added && flags.length === 0) return false;
  const child = spawn(process.execPath, [...flags, ...process.execArgv, ...process.argv.slice(1)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, ...added, [RELAUNCHED]: '1' },
  });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, () => child.kill(name));
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  process.exitCode = status ?? 128 + constants.signals[signal];
  return true;
}
