import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors';
import * as protocol from '../protocol/messages';
import { connectionKey, loadingKey, type Options } from '../protocol/options';
import type { DaemonConnection } from './connection';
import type { EditorDocument } from './editor-document';
import type { Launch } from './launch';

export type EngineState =
  | { kind: 'unloaded' | 'loading' }
  /** `ready` has a model running. Either may still lack one. */
  | ({ kind: 'ready' | 'missing' } & protocol.Loaded)
  | { kind: 'failed'; message: string; isDamaged: boolean };

/** The waits before each restart. One more crash after them is a failure. */
const BACK_OFF_MS = [500, 2000, 8000];
/** A daemon that has lived this long starts the count anew. */
const HEALTHY_MS = 300_000;
const RETIRING_MS = 2000;

/** Keeps a daemon running with the current options, for as long as one is wanted. */
export class Supervisor extends EventEmitter<{ state: [EngineState]; started: [DaemonConnection] }> {
  state: EngineState = { kind: 'unloaded' };
  /** While the target is being installed, its draft model may suggest. */
  allowsStandIn = false;
  connection: DaemonConnection | undefined;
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

  /** Has every client of this daemon leave it, so that the next load is from the disk, in a new process. */
  async retire(): Promise<void> {
    const leaving = this.connection?.request(protocol.Retire, {}).catch(() => undefined);
    await Promise.race([leaving, sleep(RETIRING_MS)]);
  }

  async unload(state: EngineState = { kind: 'unloaded' }): Promise<void> {
    const { connection } = this;
    clearTimeout(this.restart);
    this.connection = undefined;
    this.setState(state);
    await (this.stopping = Promise.all([this.stopping, connection?.stop()]).then(() => undefined));
  }

  setOptions(options: Options): void {
    const oldLines = this.options;
    this.options = options;
    if (this.state.kind === 'unloaded' || JSON.stringify(oldLines) === JSON.stringify(options)) return;
    if (this.state.kind !== 'ready' || connectionKey(oldLines) !== connectionKey(options)) this.reload();
    else this.configure(options);
  }

  /** Undefined when no engine is ready. */
  complete(
    params: protocol.CompleteParams<EditorDocument>,
    signal: AbortSignal,
  ): Promise<protocol.TypedOutcome | undefined> {
    return this.ask(async (connection): Promise<protocol.TypedOutcome> => {
      const reason = connection.documents.refusalOf(params.place.document);
      if (reason) return { outcome: 'excluded', reason };
      const answer = await connection.documents.ask(params.place, (place) =>
        connection.request(protocol.Complete, { ...params, place }, signal),
      );
      this.setStatus(answer?.status);
      return answer?.outcome ?? { outcome: 'cancelled' };
    });
  }

  /** Undefined when no engine is ready, or the document has changed meanwhile. */
  predictEdit(
    params: protocol.PredictParams<EditorDocument>,
    signal: AbortSignal,
  ): Promise<protocol.EditOutcome | undefined> {
    return this.ask(async (connection): Promise<protocol.EditOutcome | undefined> => {
      const { documents } = connection;
      const reason = documents.refusalOf(params.place.document);
      if (reason) return { outcome: 'none', reason };
      const edits = params.edits.filter(({ path }) => !documents.exclusionOf(path));
      return documents.ask(params.place, (place) =>
        connection.request(protocol.PredictEdit, { ...params, edits, place }, signal),
      );
    });
  }

  async idle(params: protocol.IdleParams<EditorDocument>, signal: AbortSignal): Promise<void> {
    const status = await this.ask((connection) =>
      connection.documents.ask(params.place, (place) =>
        connection.request(protocol.Idle, { ...params, place }, signal),
      ),
    );
    this.setStatus(status);
  }

  private configure(options: Options): void {
    this.connection?.documents.setExcluded(options.exclude);
    void this.ask((connection) => connection.request(protocol.Configure, options)).then((status) =>
      this.setStatus(status),
    );
  }

  /** A request that fails leaves the daemon in an unknown state, so it counts as a crash. */
  private async ask<T>(request: (connection: DaemonConnection) => Promise<T>): Promise<T | undefined> {
    const { connection } = this;
    if (!connection || this.state.kind !== 'ready') return undefined;
    try {
      return await request(connection);
    } catch (error) {
      if (!protocol.hasCode(error, protocol.ENGINE_GONE) && connection === this.connection)
        this.recover(messageOf(error));
      return undefined;
    }
  }

  private async start(): Promise<void> {
    const stopping = this.unload({ kind: 'loading' });
    const { state } = this;
    const library = await import('./connection').catch(messageOf); // in the editor, a bundle of its own
    await sleep(0); // compiling that and starting a process do not make one long hold
    await stopping; // two copies of a model may not fit
    if (this.state !== state) return;
    if (typeof library === 'string')
      return this.unload({ kind: 'failed', message: `Reload the window: ${library.split('\n')[0]}`, isDamaged: false });
    const { options } = this;
    const connection = (this.connection = new library.DaemonConnection(this.launch(), loadingKey(options)));
    connection.documents.setExcluded(options.exclude);
    this.startedAtMs = Date.now();
    connection.listen(protocol.Retired, () => connection === this.connection && this.reload());
    void connection.ended.then((cause) => connection === this.connection && cause && this.recover(cause));
    try {
      const serverKey = options.server ? await this.keyFor(options.server) : undefined;
      const loaded = await connection.request(protocol.Load, { options, standIn: this.allowsStandIn, serverKey });
      if (connection !== this.connection) return;
      if (!loaded.running) return await this.unload({ kind: 'missing', ...loaded });
      this.emit('started', connection);
      this.setState({ kind: 'ready', ...loaded });
    } catch (error) {
      if (connection !== this.connection || protocol.hasCode(error, protocol.ENGINE_GONE)) return;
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
