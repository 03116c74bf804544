import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors';
import type { EngineClient } from './client';
import type { Launch } from './launch';
import { loadingKey, type Options } from './options';
import * as protocol from './protocol';

export type EngineState =
  | { kind: 'unloaded' | 'loading' }
  /** `ready` has a model running. Either may still lack one. */
  | ({ kind: 'ready' | 'missing' } & protocol.Loaded)
  | { kind: 'failed'; message: string; isDamaged: boolean };

/** The waits before each restart. One more crash after them is a failure. */
const BACK_OFF_MS = [500, 2000, 8000];
/** An engine that has lived this long starts the count anew. */
const HEALTHY_MS = 300_000;
const RETIRING_MS = 2000;

/** The options that only a new connection can take up. */
function connectionKey(options: Options): string {
  return JSON.stringify([loadingKey(options), Object.entries(options).filter(([name]) => name.startsWith('server'))]);
}

/** Keeps an engine process running with the current options, for as long as one is wanted. */
export class Supervisor extends EventEmitter<{ state: [EngineState]; started: [EngineClient] }> {
  state: EngineState = { kind: 'unloaded' };
  /** While the target is being installed, its draft model may suggest. */
  allowsStandIn = false;
  client: EngineClient | undefined;
  /** Gives the key that is stored for a server. */
  keyFor: (server: string) => PromiseLike<string | undefined> = () => Promise.resolve(undefined);
  private stopping = Promise.resolve();
  private crashes = 0;
  private startedAtMs = 0;
  private restart: NodeJS.Timeout | undefined;

  constructor(
    private readonly launch: () => Launch,
    private options: Options,
    private readonly backOffMs = BACK_OFF_MS,
  ) {
    super();
  }

  /** Loads the models unless that has been tried. */
  wake(): void {
    if (this.state.kind === 'unloaded') this.reload();
  }

  reload(): void {
    this.crashes = 0;
    void this.start();
  }

  /** Has every window of this engine leave it, so that the next load is from the disk, in a new process. */
  async retire(): Promise<void> {
    const leaving = this.client?.request(protocol.Retire, {}).catch(() => undefined);
    await Promise.race([leaving, sleep(RETIRING_MS)]);
  }

  async unload(state: EngineState = { kind: 'unloaded' }): Promise<void> {
    const { client } = this;
    clearTimeout(this.restart);
    this.client = undefined;
    this.setState(state);
    await (this.stopping = Promise.all([this.stopping, client?.stop()]).then(() => undefined));
  }

  setOptions(options: Options): void {
    const old = this.options;
    this.options = options;
    if (this.state.kind === 'unloaded' || JSON.stringify(old) === JSON.stringify(options)) return;
    if (this.state.kind !== 'ready' || connectionKey(old) !== connectionKey(options)) this.reload();
    else
      void this.ask((client) => client.request(protocol.Configure, options)).then((status) => this.setStatus(status));
  }

  /** Undefined when no engine is ready. */
  async complete(params: protocol.CompleteParams, signal: AbortSignal): Promise<protocol.TypedOutcome | undefined> {
    const answer = await this.ask((client) => client.request(protocol.Complete, params, signal));
    this.setStatus(answer?.status);
    return answer?.outcome;
  }

  async idle(params: protocol.IdleParams, signal: AbortSignal): Promise<void> {
    this.setStatus(await this.ask((client) => client.request(protocol.Idle, params, signal)));
  }

  /** A request that fails leaves the engine in an unknown state, so it counts as a crash. */
  private async ask<T>(request: (client: EngineClient) => Promise<T>): Promise<T | undefined> {
    const { client } = this;
    if (!client || this.state.kind !== 'ready') return undefined;
    try {
      return await request(client);
    } catch (error) {
      if (!protocol.hasCode(error, protocol.ENGINE_GONE) && client === this.client) this.recover(messageOf(error));
      return undefined;
    }
  }

  private async start(): Promise<void> {
    const stopping = this.unload({ kind: 'loading' });
    const { state } = this;
    const library = await import('./client').catch(messageOf); // in the editor, a bundle of its own
    await sleep(0); // compiling that and starting a process do not make one long hold
    await stopping; // two copies of a model may not fit
    if (this.state !== state) return;
    if (typeof library === 'string')
      return this.unload({ kind: 'failed', message: `Reload the window: ${library.split('\n')[0]}`, isDamaged: false });
    const { options } = this;
    const client = (this.client = new library.EngineClient(this.launch(), loadingKey(options)));
    this.startedAtMs = Date.now();
    client.listen(protocol.Retired, () => client === this.client && this.reload());
    void client.ended.then((cause) => client === this.client && cause && this.recover(cause));
    try {
      const serverKey = options.server ? await this.keyFor(options.server) : undefined;
      const loaded = await client.request(protocol.Load, { options, standIn: this.allowsStandIn, serverKey });
      if (client !== this.client) return;
      if (!loaded.running) return await this.unload({ kind: 'missing', ...loaded });
      this.emit('started', client);
      this.setState({ kind: 'ready', ...loaded });
    } catch (error) {
      if (client !== this.client || protocol.hasCode(error, protocol.ENGINE_GONE)) return;
      const isDamaged = protocol.hasCode(error, protocol.DAMAGED_MODEL);
      await this.unload({ kind: 'failed', message: messageOf(error), isDamaged });
    }
  }

  private recover(cause: string): void {
    this.launch().log?.(`The engine stopped: ${cause}.`);
    if (Date.now() - this.startedAtMs > HEALTHY_MS) this.crashes = 0;
    const waitMs = this.backOffMs[this.crashes++];
    if (waitMs === undefined) {
      void this.unload({ kind: 'failed', message: `The engine keeps stopping: ${cause}.`, isDamaged: false });
      return;
    }
    void this.unload({ kind: 'loading' });
    this.restart = setTimeout(() => void this.start(), waitMs);
  }

  private setStatus(status: protocol.Status | undefined): void {
    if (status && this.state.kind === 'ready') this.state = { ...this.state, ...status };
  }

  private setState(state: EngineState): void {
    this.state = state;
    this.emit('state', state);
  }
}
