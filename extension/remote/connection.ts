import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { codeOf, InputError } from '../errors';
import { isLoopback, rootOf } from './address';
import { ServerError } from './errors';
import { DONE, eventsIn, GARBLED, jsonIn } from './events';
import { complaintIn, failureOf, waitOf } from './failures';

export interface ConnectionOptions {
  url: string;
  key?: string;
  /** How long the server may take over its first event, and between two events. */
  timeoutMs: number;
  /** The roots to trust, in PEM, in place of Node's own. */
  certificates?: string[];
}

interface Call {
  path: string;
  /** With one, the call is a POST. */
  body?: object;
  /** The user's text in the body, which no error may repeat. */
  prompt?: string;
  signal?: AbortSignal;
}

type Body = Dispatcher.ResponseData['body'];

const MOST_BODY_BYTES = 16 << 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** What a request meets when the server closed an idle connection just as it was taken up. */
const STALE_CONNECTION = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];

/** HTTP to one server. It follows no redirect, and fails with a ServerError unless its signal fired. */
export class Connection {
  readonly host: string;
  private readonly root: string;
  private readonly key: string;
  private readonly timeoutMs: number;
  private readonly agent: Dispatcher;

  constructor({ url, key = '', timeoutMs, certificates }: ConnectionOptions) {
    this.root = rootOf(url);
    this.host = new URL(this.root).host;
    this.key = key.trim();
    if (/[^ -~]/.test(this.key)) throw new InputError("The server's key has characters that HTTP cannot carry.");
    this.timeoutMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
    const trust = { ca: certificates };
    const settings = { headersTimeout: 0, bodyTimeout: 0, connect: trust };
    this.agent = isLoopback(this.root)
      ? new Agent(settings)
      : new EnvHttpProxyAgent({ ...settings, requestTls: trust, proxyTls: trust });
  }

  async text(call: Call): Promise<string> {
    const control = new AbortController();
    const timer = setTimeout(() => control.abort(), this.timeoutMs);
    try {
      return await this.read(await this.send(call, control.signal));
    } catch (error) {
      throw this.explain(error, call, control.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  async json(call: Call): Promise<unknown> {
    return this.checked(jsonIn(await this.text(call)), call);
  }

  /** The events of a streamed reply. Leaving the loop closes the connection, which stops the engine. */
  async *events(call: Call): AsyncGenerator<unknown> {
    const control = new AbortController();
    // Keep-alive comments do not count, as a stuck engine's front end still sends them.
    const timer = setTimeout(() => control.abort(), this.timeoutMs);
    try {
      for await (const event of eventsIn(await this.send(call, control.signal))) {
        timer.refresh();
        yield event === DONE ? event : this.checked(event, call);
      }
    } catch (error) {
      throw this.explain(error, call, control.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  notUnderstood(): ServerError {
    return new ServerError(
      'refused',
      `The server at ${this.host} answered with something other than its engine's JSON, such as a web page. ` +
        'Check the address, the engine and any proxy.',
    );
  }

  cutShort(): ServerError {
    return new ServerError('unreachable', `The server at ${this.host} broke off its answer. See its log.`);
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async send(call: Call, timeout: AbortSignal): Promise<Body> {
    const signal = call.signal ? AbortSignal.any([timeout, call.signal]) : timeout;
    signal.throwIfAborted();
    const attempt = (): Promise<Dispatcher.ResponseData> =>
      request(this.root + call.path, {
        method: call.body ? 'POST' : 'GET',
        headers: {
          'user-agent': 'foredraft',
          ...(call.body && { 'content-type': 'application/json' }),
          ...(this.key && { authorization: `Bearer ${this.key}` }),
        },
        body: call.body && JSON.stringify(call.body),
        dispatcher: this.agent,
        signal,
      });
    const answered = attempt().catch((error: unknown) => {
      if (STALE_CONNECTION.includes(codeOf(error) ?? '')) return attempt();
      throw error;
    });
    const { statusCode: status, headers, body } = await unlessAborted(answered, signal);
    if (status < 300) return body;
    const message = complaintIn(jsonIn(await this.read(body).catch(() => '')))?.message;
    throw failureOf(this.host, { status, message }, this.secretsOf(call), waitOf([headers['retry-after']].flat()[0]));
  }

  private async read(body: AsyncIterable<Uint8Array>): Promise<string> {
    const parts: Uint8Array[] = [];
    let size = 0;
    for await (const part of body) {
      if ((size += part.length) > MOST_BODY_BYTES) throw this.notUnderstood();
      parts.push(part);
    }
    return Buffer.concat(parts).toString();
  }

  private checked(data: unknown, call: Call): unknown {
    if (data === GARBLED) throw this.notUnderstood();
    const complaint = complaintIn(data);
    if (complaint) throw failureOf(this.host, complaint, this.secretsOf(call));
    return data;
  }

  private secretsOf({ prompt = '' }: Call): string[] {
    return [this.key, prompt];
  }

  private explain(error: unknown, { signal }: Call, timeout: AbortSignal): unknown {
    if (signal?.aborted) return signal.reason;
    if (error instanceof ServerError) return error;
    if (timeout.aborted) {
      const silence = `The server at ${this.host} sent nothing for ${this.timeoutMs / 1000} s.`;
      return new ServerError('timeout', `${silence} Check its load, or allow it more time.`);
    }
    const code = codeOf(error) ?? 'no valid HTTP';
    if (STALE_CONNECTION.includes(code)) return this.cutShort();
    const cure = /CERT|SSL|TLS|SIGNATURE/.test(code)
      ? 'Check that it speaks https, and that this machine trusts its certificate.'
      : 'Check that it is running, its address and any proxy.';
    return new ServerError('unreachable', `The server at ${this.host} cannot be reached (${code}). ${cure}`);
  }
}

/** undici heeds a signal only once it has a connection, and a host that drops packets never gives it one. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', leave, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
  });
}
