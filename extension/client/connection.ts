import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
} from 'vscode-jsonrpc/node';
import { Alive, ENGINE_GONE, Fault, type Notification, type Request } from '../protocol/messages';
import { type Channel, ownChannel } from './channel';
import { DocumentSync } from './document-sync';
import type { Launch } from './launch';
import { SharedChannel } from './shared-channel';

const HANG_MS = 90_000;
const CHECKS = 10;
const FAREWELL_MS = 2000;

/** One client's connection to a daemon. */
export class DaemonConnection {
  /** Resolves once the connection has ended: with the cause, or with undefined if `stop` ended it. */
  readonly ended: Promise<string | undefined>;
  readonly documents = new DocumentSync((type, params) => this.notify(type, params));
  private readonly channel: Channel;
  private readonly connection: MessageConnection;
  private isStopped = false;
  private isHung = false;
  private hasEnded = false;
  private pending = 0;
  private silentChecks = 0;
  private watchdog: NodeJS.Timeout | undefined;

  /** With `sharingKey`, the daemon is the one that all clients with that key share. */
  constructor(
    private readonly launch: Launch,
    sharingKey?: string,
  ) {
    this.channel = sharingKey === undefined ? ownChannel(launch) : new SharedChannel(launch, sharingKey);
    this.connection = createMessageConnection(this.channel.reader, this.channel.writer);
    this.listen(Alive, () => void (this.silentChecks = 0));
    this.listen(Fault, ({ description }) => launch.log?.(`A request got no answer, because of ${description}`));
    this.connection.listen();
    this.ended = this.channel.ended.then((cause) => {
      this.hasEnded = true;
      this.documents.dispose();
      this.connection.dispose();
      return this.isStopped ? undefined : this.isHung ? 'it stopped responding' : cause;
    });
  }

  get pid(): number | undefined {
    return this.channel.pid;
  }

  async request<P, R>(type: Request<P, R>, params: P, signal?: AbortSignal): Promise<R> {
    const source = new CancellationTokenSource();
    const cancel = (): void => source.cancel();
    signal?.addEventListener('abort', cancel);
    if (this.pending++ === 0) this.watch();
    try {
      const answer = this.connection.sendRequest<R>(type.method, params, source.token);
      if (signal?.aborted) cancel();
      return await answer;
    } catch (error) {
      if (this.channel.isOpen && !this.hasEnded) throw error;
      throw new ResponseError(ENGINE_GONE, `The engine stopped: ${(await this.ended) ?? 'it was told to'}.`);
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.silentChecks = 0;
      if (--this.pending === 0) clearInterval(this.watchdog);
    }
  }

  notify<P>(type: Notification<P>, params: P): void {
    if (this.channel.isOpen && !this.hasEnded)
      this.connection.sendNotification(type.method, params).catch(() => undefined);
  }

  listen<P>(type: Notification<P>, listener: (params: P) => void): void {
    this.connection.onNotification(type.method, listener);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.channel.close();
    const waiting = setTimeout(() => this.channel.abandon(), FAREWELL_MS);
    await this.ended;
    clearTimeout(waiting);
  }

  /** The watch counts checks rather than time, so that a machine waking from sleep does not look like a hang. */
  private watch(): void {
    this.watchdog = setInterval(
      () => {
        if (++this.silentChecks < CHECKS) return;
        this.isHung = true;
        this.channel.kill();
      },
      (this.launch.hangMs ?? HANG_MS) / CHECKS,
    );
  }
}

/** Runs a job in a process of its own, so that suggestions go on beside it and its memory comes back afterwards. */
export async function withDaemon<T>(launch: Launch, job: (client: DaemonConnection) => Promise<T>): Promise<T> {
  const client = new DaemonConnection(launch);
  try {
    return await job(client);
  } finally {
    await client.stop();
  }
}
