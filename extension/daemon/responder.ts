import { type CancellationToken, type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import { StaleDocumentError } from '../documents/changes';
import { messageOf } from '../errors';
import { DamagedModelError } from '../model/manifest';
import { Alive, DAMAGED_MODEL, type Notification, type Request, STALE_DOCUMENT } from '../protocol/messages';
import type { Watchdog } from './watchdog';

const ALIVE_MS = 1000;

function errorCodeOf(error: unknown): number {
  return error instanceof DamagedModelError ? DAMAGED_MODEL : error instanceof StaleDocumentError ? STALE_DOCUMENT : 0;
}

/** The daemon's end of a connection, in the protocol's types. Its requests are all cancelled when `gone` fires. */
export class Responder {
  constructor(
    private readonly connection: MessageConnection,
    private readonly gone: AbortSignal,
    private readonly watchdog: Watchdog,
  ) {}

  notify<P>(type: Notification<P>, params: P): void {
    if (!this.gone.aborted) this.connection.sendNotification(type.method, params).catch(() => undefined);
  }

  on<P>(type: Notification<P>, listener: (params: P) => void): void {
    this.connection.onNotification(type.method, listener);
  }

  /** Serves a request that may hold the thread for long, as loading a model does. */
  serve<P, R>(type: Request<P, R>, answer: (params: P, signal: AbortSignal) => Promise<R> | R): void {
    this.serveBriskly(type, (params, signal) => this.watchdog.patiently(() => answer(params, signal)));
  }

  serveBriskly<P, R>(type: Request<P, R>, answer: (params: P, signal: AbortSignal) => Promise<R> | R): void {
    this.connection.onRequest(type.method, async (params: P, token: CancellationToken) => {
      const control = new AbortController();
      const cancel = (): void => control.abort();
      token.onCancellationRequested(cancel);
      this.gone.addEventListener('abort', cancel);
      if (token.isCancellationRequested) cancel();
      const beating = setInterval(() => this.notify(Alive, {}), ALIVE_MS);
      try {
        return await answer(params, control.signal);
      } catch (error) {
        throw new ResponseError(errorCodeOf(error), messageOf(error));
      } finally {
        clearInterval(beating);
        this.gone.removeEventListener('abort', cancel);
      }
    });
  }
}
