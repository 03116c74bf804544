import { setImmediate as nextTurn } from 'node:timers/promises';

/** How long background work holds the thread before it lets a keystroke in. */
const SLICE_MS = 15;

/** Runs `work` to its end or until `signal` fires, and lets other events in between its steps. */
export async function inSlices(work: Generator<void>, signal?: AbortSignal): Promise<void> {
  let sliceEndMs = performance.now() + SLICE_MS;
  while (!signal?.aborted && !work.next().done) {
    if (performance.now() < sliceEndMs) continue;
    await nextTurn();
    sliceEndMs = performance.now() + SLICE_MS;
  }
}
