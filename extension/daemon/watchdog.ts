// A daemon whose thread is stuck cannot see its clients leave, nor answer new ones. A second thread then ends it.
import { Worker } from 'node:worker_threads';

/**
 * How many checks in a row the main thread may miss: usually, and while it loads or converts a model. Checks are counted, not
 * seconds, so that a machine waking from sleep does not look stuck.
 */
const MOST_MISSED = { usually: 6, whileLoading: 24 };
const CHECK_MS = 5000;

/** `state` is [checks missed, long jobs under way]. The message goes straight to the descriptor, past the main thread. */
const WATCHING = `
const { parentPort, workerData: { state, checkMs, most } } = require('node:worker_threads');
setInterval(() => {
  const limit = Atomics.load(state, 1) > 0 ? most.whileLoading : most.usually;
  if (Atomics.add(state, 0, 1) < limit) return parentPort.postMessage(0);
  require('node:fs').write(2, 'The engine is stuck.\\n', () => process.kill(process.pid, 'SIGKILL'));
}, checkMs);
`;

export class Watchdog {
  private readonly state = new Int32Array(new SharedArrayBuffer(8));

  constructor(checkMs = CHECK_MS) {
    const workerData = { state: this.state, checkMs, most: MOST_MISSED };
    new Worker(WATCHING, { eval: true, workerData, resourceLimits: { codeRangeSizeMb: 16 } })
      .on('message', () => Atomics.store(this.state, 0, 0))
      .unref();
  }

  /** Runs work that may hold the thread for long. */
  async patiently<T>(work: () => Promise<T> | T): Promise<T> {
    Atomics.add(this.state, 1, 1);
    try {
      return await work();
    } finally {
      Atomics.store(this.state, 0, 0);
      Atomics.sub(this.state, 1, 1);
    }
  }
}
