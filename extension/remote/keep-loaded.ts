import { Connection, type ConnectionOptions } from './connection';

/** Ollama's own keeps a model for 5 minutes. */
const KEEP_ALIVE = '30m';
const AGAIN_AFTER_MS = 4 * 60_000;
const LONGEST_LOAD_MS = 5 * 60_000;

/** Ollama gives up loading a model when the request for it leaves, as ours do at a keystroke. So this one stays. */
export class KeepLoaded {
  /** The last request for it. It never fails: the request for a suggestion will say what is wrong. */
  private loading = Promise.resolve();
  private askedAtMs = -Infinity;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly model: string,
  ) {}

  /** On a connection of its own, which outlasts a time-out on the usual one. */
  ask(): Promise<void> {
    if (Date.now() - this.askedAtMs < AGAIN_AFTER_MS) return this.loading;
    this.askedAtMs = Date.now();
    const connection = new Connection({ ...this.options, timeoutMs: LONGEST_LOAD_MS });
    return (this.loading = connection
      .text({ path: '/api/generate', body: { model: this.model, keep_alive: KEEP_ALIVE } })
      .catch(() => undefined)
      .then(() => connection.close()));
  }
}
