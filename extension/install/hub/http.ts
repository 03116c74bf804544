import { setTimeout as sleep } from 'node:timers/promises';
import retry from 'p-retry';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { InputError, messageOf } from '../../errors';
import { trustedCertificates } from './certificates';
import { hubToken } from './home';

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

const RETRIES = 4;
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 300_000;

function refusal(status: number, what: string): HubRefusal {
  const reasons: Record<number, string | undefined> = {
    401: 'it does not exist, or it is private and needs a valid token (set HF_TOKEN, or run `hf auth login`)',
    403: 'it is gated (accept its terms, and set HF_TOKEN or run `hf auth login`), or this mirror does not serve it',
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
    this.token = options.token ?? hubToken();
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

  /**
   * `fetch` drops the token where a redirect leaves the hub. A HEAD follows none, since the hub puts a large file's checksum
   * into its redirect.
   */
  async request(
    method: 'GET' | 'HEAD',
    path: string,
    what: string,
    { range, signal }: { range?: string; signal?: AbortSignal },
  ): Promise<Response> {
    const url = new URL(path, `${this.endpoint}/`);
    const isHub = (address: URL): boolean => address.origin === new URL(this.endpoint).origin;
    const token = isHub(url) && this.token;
    const response = await fetch(url, {
      method,
      headers: {
        'accept-encoding': 'identity',
        'user-agent': 'foredraft',
        ...(range && { range }),
        ...(token && { authorization: `Bearer ${token}` }),
      },
      redirect: method === 'HEAD' ? 'manual' : 'follow',
      dispatcher: this.agent,
      signal,
    }).catch((error: unknown) => {
      throw new TransientError(`${url.host} cannot be reached (${messageOf((error as Error).cause ?? error)})`);
    });
    const [{ status }, source] = [response, new URL(response.url)];
    if (status < 400) return response;
    await response.body?.cancel();
    if (status === 429 || status === 408 || status >= 500)
      throw new TransientError(
        `${isHub(source) ? 'the hub' : source.host} answered HTTP ${status}`,
        waitMsOf(response),
      );
    if (!isHub(source)) throw storageRefusal(source, status, what);
    if (status !== 401 || !token) throw refusal(status, what);
    this.token = undefined; // the hub refuses a stale token even for a public model
    return this.request(method, path, what, { range, signal });
  }

  /** Tries `attempt` again after a transient failure. A try that `hasAdvanced` starts the count anew. */
  async retrying<T>(
    what: string,
    signal: AbortSignal | undefined,
    attempt: () => Promise<T>,
    hasAdvanced?: () => boolean,
  ): Promise<T> {
    let startsAnew = false;
    try {
      return await retry(attempt, {
        retries: RETRIES,
        minTimeout: this.options.retryMs ?? 500,
        signal,
        onFailedAttempt: () => void (startsAnew = hasAdvanced?.() ?? false),
        shouldRetry: ({ error }) =>
          error instanceof TransientError &&
          !startsAnew &&
          sleep(Math.min(error.retryAfterMs, LONGEST_WAIT_MS), true, { signal }),
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof TransientError)) throw error;
      if (startsAnew) return this.retrying(what, signal, attempt, hasAdvanced);
      throw new Error(`Cannot download ${what}: ${error.message}. Check the connection or proxy, and try again.`, {
        cause: error,
      });
    }
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }
}
