// A driver can end the whole process, so each start on the GPU leaves a mark in the store until it has come through.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../store/files';
import { storeHome } from '../../store/home';

/** One mark may be of a process that is starting now, or that the user ended. */
const MOST_MARKS = 2;
/** A driver may have been updated by then. */
const MARK_MS = 7 * 24 * 3600_000;

const folder = (): string => join(storeHome(), 'gpu-starts');

/** Why the GPU is not to be tried, if it is not. */
export function earlierCrashes(): string | undefined {
  const isRecent = (name: string): boolean =>
    Date.now() - (statSync(join(folder(), name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < MARK_MS;
  const isCrashing = existsSync(folder()) && readdirSync(folder()).filter(isRecent).length >= MOST_MARKS;
  return isCrashing
    ? `the engine crashed on it twice. It is tried again in a week, or once ${folder()} is deleted`
    : undefined;
}

/** An error is no crash, so it clears the marks too. */
export async function withMark<T>(start: () => Promise<T>): Promise<T> {
  writeAtomically(join(folder(), String(process.pid)), '');
  try {
    return await start();
  } finally {
    rmSync(folder(), { recursive: true, force: true });
  }
}
