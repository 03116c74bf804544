import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf } from '../errors';

/** A killed holder's lock is taken over after this long. A live one refreshes it between slices of its work. */
const STALE_MS = 30_000;
const RETRY_MS = 250;

/**
 * Runs `work` while no other process holds `path`. The signal given to `work` also fires if the lock is lost,
 * as it can be when the machine sleeps.
 */
export async function withLock<T>(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const lost = new AbortController();
  const options = {
    realpath: false,
    stale: STALE_MS,
    update: 2000,
    onCompromised: (): void => lost.abort(new Error(`Another process took over ${path}. Try again.`)),
  };
  let release: (() => Promise<void>) | undefined;
  while (!release) {
    try {
      release = await lock(path, options);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
      onWait?.();
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
  try {
    return await work(signal ? AbortSignal.any([signal, lost.signal]) : lost.signal);
  } finally {
    if (!lost.signal.aborted) await release();
  }
}
