import { rmSync } from 'node:fs';
import { onExit } from 'signal-exit';
import { codeOf } from '../errors';

/** Whether the process that left a file behind is gone. */
export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Runs `work`, and then removes the file or folder, also if a signal ends the process first. */
export async function withScratch<T>(path: string, work: () => Promise<T>): Promise<T> {
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  const forget = onExit(remove);
  try {
    return await work();
  } finally {
    forget();
    remove();
  }
}
