import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';

/** The process in llama/worker.mjs. It does one job at a time. */
export class Peer {
  private readonly child: ChildProcess = fork('scripts/peer/llama/worker.mjs', {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });

  constructor() {
    this.child.on('exit', (code) => code !== 0 && process.exit(1));
  }

  async ask<T>(job: string, params: object = {}): Promise<T> {
    this.child.send({ job, params });
    return ((await once(this.child, 'message')) as [{ result: T }])[0].result;
  }

  close(): void {
    this.child.disconnect();
  }
}
