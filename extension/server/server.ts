import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Engine } from '../engine/engine';
import { codeOf, InputError, messageOf } from '../errors';
import { type Access, refuseWebPages, requireKey, requireSafe } from './access';
import { readJsonBody, Refusal, sendError, sendJson } from './http';
import { infill } from './infill';
import { Metrics } from './metrics';
import { completions, modelList } from './openai';
import { type Exchange, IGNORED_FIELDS } from './writing';

export interface ServerOptions extends Access {
  /** 0 takes a free one. */
  port: number;
  /** Requests that may be under way at once, running or waiting. */
  mostRequests: number;
  /** The longest answer. Its cache takes memory, and it holds a place in the batch until it ends. */
  mostTokens?: number;
  log?: (message: string) => void;
}

interface Route {
  method: 'GET' | 'POST';
  answer(request: IncomingMessage, response: ServerResponse, left: AbortSignal): Promise<void> | void;
}

/** What nginx logs for a client that left. */
const CLIENT_LEFT = 499;

/** An engine over HTTP. */
export class CompletionServer {
  private readonly http: Server;
  private readonly metrics: Metrics;
  private readonly routes: Map<string, Route>;
  private readonly unmentioned = new Set(IGNORED_FIELDS);
  private underWay = 0;

  private constructor(
    private readonly engine: Engine,
    private readonly options: ServerOptions,
  ) {
    this.metrics = new Metrics(() => {
      const running = engine.models.scheduler.batch.length;
      return { running, waiting: Math.max(0, this.underWay - running) };
    });
    const { registry } = this.metrics;
    const sendMetrics = async (response: ServerResponse): Promise<void> =>
      void response.writeHead(200, { 'content-type': registry.contentType }).end(await registry.metrics());
    this.routes = new Map<string, Route>([
      ['/health', { method: 'GET', answer: (_, response) => sendJson(response, { status: 'ok' }) }],
      ['/metrics', { method: 'GET', answer: (_, response) => sendMetrics(response) }],
      ['/v1/models', { method: 'GET', answer: (_, response) => sendJson(response, modelList(engine)) }],
      ['/v1/completions', this.generating(completions)],
      ['/infill', this.generating(infill)],
    ]);
    this.http = createServer({ requestTimeout: 60_000 }, (request, response) => void this.answer(request, response));
    // A pass on the stock operators holds the thread, so a short wait could close a connection on which a request has just come.
    this.http.keepAliveTimeout = 65_000;
  }

  static async listen(engine: Engine, options: ServerOptions): Promise<CompletionServer> {
    const { host, port } = options;
    requireSafe(options);
    const server = new CompletionServer(engine, options);
    try {
      await once(server.http.listen(port, host), 'listening');
    } catch (error) {
      const cause = codeOf(error) === 'EADDRINUSE' ? 'the port is in use' : messageOf(error);
      throw new InputError(`Cannot listen on ${host}, port ${port}: ${cause}.`);
    }
    return server;
  }

  get url(): string {
    const { address, family, port } = this.http.address() as AddressInfo;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }

  /** Requests that are under way are broken off. */
  async close(): Promise<void> {
    const closed = once(this.http.close(), 'close');
    this.http.closeAllConnections();
    await closed;
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { options } = this;
    const startMs = performance.now();
    const path = request.url!.split('?')[0];
    const route = this.routes.get(path);
    const left = new AbortController();
    response.on('close', () => response.writableEnded || left.abort());
    try {
      refuseWebPages(request.headers, options);
      if (path !== '/health') requireKey(request.headers, options);
      if (!route)
        throw new Refusal(
          404,
          'not_found',
          `There is no such route. These are served: ${[...this.routes.keys()].join(', ')}.`,
        );
      if (request.method?.replace('HEAD', 'GET') !== route.method)
        throw new Refusal(405, 'wrong_method', `${path} takes ${route.method}.`, { allow: route.method });
      await route.answer(request, response, left.signal);
    } catch (error) {
      const isOurs = !(error instanceof Refusal || error instanceof InputError || request.errored);
      if (isOurs) options.log?.(`${path}: ${messageOf(error)}`);
      sendError(response, error);
    }
    this.metrics.countRequest(
      route ? path : 'other',
      left.signal.aborted ? CLIENT_LEFT : response.statusCode,
      performance.now() - startMs,
    );
  }

  /** A request takes its place once its body is whole, so that a slow sender holds none. */
  private generating(serve: (exchange: Exchange) => Promise<void>): Route {
    const { engine, options } = this;
    const answer: Route['answer'] = async (request, response, left) => {
      const body = await readJsonBody(request);
      if (this.underWay >= options.mostRequests)
        throw new Refusal(429, 'queue_full', `${this.underWay} requests are under way. Try again.`, {
          'retry-after': '1',
        });
      for (const field of this.unmentioned)
        if (field in Object(body) && this.unmentioned.delete(field)) options.log?.(`The field ${field} is ignored.`);
      const generate: Exchange['generate'] = async (asked, signal) => {
        const result = await engine.generator.generate(
          { ...asked, maxTokens: Math.min(asked.maxTokens, options.mostTokens ?? Infinity) },
          signal ? AbortSignal.any([left, signal]) : left,
        );
        this.metrics.countTokens(result.stats);
        return result;
      };
      this.underWay++;
      try {
        await serve({ engine, body, response, generate });
      } finally {
        this.underWay--;
      }
    };
    return { method: 'POST', answer };
  }
}
