// A driver can end the whole process, so a process leaves a mark in the store for as long as it uses the GPU.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../errors';
import { writeAtomically } from '../../store/files';
import { storeHome } from '../../store/home';

/** One mark may be of a process that the user killed. */
const MOST_MARKS = 2;
/** A driver may have been updated by then. */
const MARK_MS = 7 * 24 * 3600_000;

const folder = (): string => join(storeHome(), 'gpu-starts');

function isRunning(pid: string): boolean {
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** By process id. */
function marks(): string[] {
  const isRecent = (name: string): boolean =>
    Date.now() - (statSync(join(folder(), name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < MARK_MS;
  return existsSync(folder()) ? readdirSync(folder()).filter(isRecent) : [];
}

export function isGpuInUse(): boolean {
  return marks().some(isRunning);
}

/** Why the GPU is not to be tried, if it is not. */
export function earlierCrashes(): string | undefined {
  return marks().filter((pid) => !isRunning(pid)).length >= MOST_MARKS
    ? `the engine crashed on it twice. It is tried again in a week, or once ${folder()} is deleted`
    : undefined;
}

/** A read-only store only means that crashes are not remembered. */
function quietly(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}

/** Gives what to call when the GPU is left. An orderly end, be it by an error, also clears the marks of crashes. */
export function markGpuUse(): () => void {
  const ownPid = String(process.pid);
  const unmark = (): void => {
    process.off('exit', unmark);
    for (const pid of marks()) if (pid === ownPid || !isRunning(pid)) quietly(() => rmSync(join(folder(), pid)));
  };
  quietly(() => writeAtomically(join(folder(), ownPid), ''));
  process.on('exit', unmark);
  return unmark;
}
