import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { InputError, messageOf } from '../../errors';

/** The hub answered, and will not give this: it is missing, private, gated, or blocked by a mirror. */
export class HubRefusal extends InputError {
  constructor(
    message: string,
    readonly status: number,
    /** The model's id and the file. */
    readonly what: string,
  ) {
    super(message);
  }
}

/** Another try may go through. */
export class TransientError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export interface HubOptions {
  endpoint?: string;
  token?: string;
  /** How long the hub may be silent. */
  stallMs?: number;
  /** The first wait between tries. It doubles. */
  retryMs?: number;
}

const TRIES = 5;
const MOST_REDIRECTS = 8;
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 300_000;
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** Node's own roots, the system's, and those that the usual variables name. */
export function trustedCertificates(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] }; // from Node 22.15
  const bundles = [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE, ...SYSTEM_BUNDLES];
  const files = new Set(bundles.filter((path): path is string => Boolean(path && existsSync(path))));
  return [
    ...tls.rootCertificates,
    ...(getCACertificates?.('system') ?? []),
    ...[...files].map((path) => readFileSync(path, 'utf8')),
  ];
}

function refusal(status: number, what: string): HubRefusal {
  const reasons: Record<number, string | undefined> = {
    401: 'it does not exist, or it is private and needs a valid HF_TOKEN',
    403: 'it is gated (accept its terms and set HF_TOKEN), or this mirror does not serve it',
    404: 'there is no such model or file; check the spelling',
  };
  return new HubRefusal(
    `The hub refused ${what} (HTTP ${status}): ${reasons[status] ?? 'check HF_ENDPOINT'}.`,
    status,
    what,
  );
}

function storageRefusal({ host }: URL, status: number, what: string): Error {
  return new Error(
    `The hub keeps ${what} at ${host}, which refused it (HTTP ${status}). A proxy or firewall may be blocking that host.`,
  );
}

/** The hub says when its window ends, as in `RateLimit: "api";r=0;t=55`. */
function waitMsOf({ status, headers }: Response): number {
  const windowEnd = status === 429 ? /;\s*t=(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] : undefined;
  return Number(windowEnd ?? headers.get('retry-after')) * 1000 || 0;
}

/** Requests to the hub, through the proxy that the environment names. */
export class HubConnection {
  readonly endpoint: string;
  private token: string | undefined;
  private readonly agent: EnvHttpProxyAgent;

  constructor(private readonly options: HubOptions = {}) {
    this.endpoint = (options.endpoint ?? (process.env.HF_ENDPOINT || 'https://huggingface.co')).replace(/\/+$/, '');
    if (!/^https?:\/\//.test(this.endpoint) || !URL.canParse(this.endpoint)) {
      throw new InputError(`HF_ENDPOINT must be an http or https address, not "${this.endpoint}".`);
    }
    this.token = options.token ?? process.env.HF_TOKEN?.trim();
    const stallMs = options.stallMs ?? 60_000;
    const trust = { ca: trustedCertificates() };
    this.agent = new EnvHttpProxyAgent({
      headersTimeout: stallMs,
      bodyTimeout: stallMs,
      connect: trust,
      requestTls: trust,
      proxyTls: trust,
    });
  }

  /** Follows redirects, and sends the token to the hub alone. A HEAD stops at a redirect that carries a checksum. */
  async request(
    method: 'GET' | 'HEAD',
    path: string,
    what: string,
    extra: { range?: string; signal?: AbortSignal },
  ): Promise<Response> {
    let url = new URL(`${this.endpoint}/${path}`);
    for (let redirects = 0; redirects < MOST_REDIRECTS; redirects++) {
      const headers: Record<string, string> = { 'accept-encoding': 'identity', 'user-agent': 'foredraft' };
      if (extra.range) headers.range = extra.range;
      const isHub = url.origin === new URL(this.endpoint).origin;
      if (this.token && isHub) headers.authorization = `Bearer ${this.token}`;
      const response = await fetch(url, {
        method,
        headers,
        redirect: 'manual',
        dispatcher: this.agent,
        signal: extra.signal,
      }).catch((error: unknown) => {
        throw new TransientError(`${url.host} cannot be reached (${messageOf((error as Error).cause ?? error)})`);
      });
      const { status } = response;
      const location = status >= 300 && status < 400 ? response.headers.get('location') : null;
      const hasChecksum =
        method === 'HEAD' && response.headers.has('x-linked-etag') && response.headers.has('x-linked-size');
      if (response.ok || (location && hasChecksum)) return response;
      await response.body?.cancel();
      if (location) url = new URL(location, url);
      // The hub refuses a stale token even for a public model.
      else if (status === 401 && headers.authorization) this.token = undefined;
      else if (status !== 429 && status !== 408 && status < 500)
        throw isHub ? refusal(status, what) : storageRefusal(url, status, what);
      else throw new TransientError(`${isHub ? 'the hub' : url.host} answered HTTP ${status}`, waitMsOf(response));
    }
    throw new Error(`The hub redirects ${what} in a circle.`);
  }

  /** Tries `attempt` again after a transient failure. A try that `hasAdvanced` starts the count anew. */
  async retrying<T>(
    what: string,
    signal: AbortSignal | undefined,
    attempt: () => Promise<T>,
    hasAdvanced?: () => boolean,
  ): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof TransientError)) throw error;
        if (hasAdvanced?.()) tries = 1;
        if (tries === TRIES) {
          throw new Error(`Cannot download ${what}: ${error.message}. Check the connection or proxy, and try again.`, {
            cause: error,
          });
        }
        const waitMs = Math.max(error.retryAfterMs, (this.options.retryMs ?? 500) * 2 ** (tries - 1));
        await sleep(Math.min(waitMs, LONGEST_WAIT_MS), undefined, { signal });
      }
    }
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}
