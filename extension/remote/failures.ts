import * as z from 'zod';
import { type FailureKind, ServerError } from './errors';

/** What a server said went wrong, in a reply's status and body or inside a stream. */
export interface Complaint {
  status?: number;
  message?: string;
}

const MOST_QUOTED_CHARACTERS = 240;
/** A message that shares this many letters in a row with the key or the prompt is taken to repeat it. */
const ECHO_LETTERS = 12;
const TOO_LONG = /context.(length|size|window)|maximum model length|too long|must have less than|must be <=/i;

const text = z.string().optional().catch(undefined);
const status = z.number().optional().catch(undefined);
const detailSchema = z.object({ message: text, code: status, http_status_code: status });
const complaintSchema = z.union([
  z.object({ error: detailSchema }).transform(({ error }) => error),
  // TGI, Ollama and LM Studio
  z
    .object({ error: z.string(), error_type: text })
    .transform(({ error, error_type }) => ({ message: error, code: error_type === 'overloaded' ? 429 : undefined })),
  // SGLang and TensorRT-LLM
  detailSchema.extend({ object: z.literal('error') }),
  z.object({ detail: z.string() }).transform(({ detail }) => ({ message: detail })),
]);

export function complaintIn(data: unknown): Complaint | undefined {
  const found: z.infer<typeof detailSchema> | undefined = complaintSchema.safeParse(data).data;
  return found && { status: found.code ?? found.http_status_code, message: found.message };
}

/** Retry-After is a number of seconds or a date. */
export function waitOf(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const waitMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** Servers put rejected input into their messages, escaped in many ways, so only letters and digits are compared. */
function repeats(message: string, secret: string): boolean {
  const lettersOf = (from: string): string => from.replace(/\\+[nrt]|[^\p{L}\p{N}]/gu, '');
  const [said, hidden] = [lettersOf(message), lettersOf(secret)];
  const length = Math.min(ECHO_LETTERS, hidden.length);
  for (let at = 0; length > 0 && at + length <= said.length; at++)
    if (hidden.includes(said.slice(at, at + length))) return true;
  return false;
}

function meaningOf({ status = 500, message = '' }: Complaint): [FailureKind, cause: string, cure: string] {
  if (status === 401) return ['unauthorized', 'wants a valid key', "Set the server's key."];
  if (status === 403) return ['unauthorized', 'denies access', 'Check the key and what it may use.'];
  if (status === 429 || status === 503) return ['busy', 'is busy or still loading', 'Try again later.'];
  if (status === 408 || status === 504) return ['timeout', 'gave up waiting', 'Check its load.'];
  if (status === 502) return ['unreachable', 'cannot reach its engine', 'Check that the engine is running.'];
  if (status >= 300 && status < 400) return ['refused', 'redirects elsewhere', 'Give its final address.'];
  if (status === 413 || TOO_LONG.test(message))
    return ['refused', 'finds the prompt too long', "Use fewer context tokens, or raise the server's limit."];
  if (status === 404 || status === 405)
    return ['refused', 'has no such path or model', 'Check the address, the engine and the model.'];
  if (status < 500) return ['refused', 'rejects the request', 'Check the engine and the model.'];
  return ['refused', 'failed', 'See its log.'];
}

export function failureOf(
  host: string,
  complaint: Complaint,
  secrets: readonly string[],
  retryAfterMs?: number,
): ServerError {
  const [kind, cause, cure] = meaningOf(complaint);
  const said = (complaint.message ?? '').slice(0, MOST_QUOTED_CHARACTERS).replace(/[\s\p{Cc}]+/gu, ' ');
  // A refusal of a key may show a part of it that is too short to be noticed.
  const isQuotable = said && kind !== 'unauthorized' && !secrets.some((secret) => repeats(said, secret));
  const details = [complaint.status && `HTTP ${complaint.status}`, isQuotable && said].filter(Boolean).join(': ');
  const message = `The server at ${host} ${cause}${details && ` (${details})`}. ${cure}`;
  return new ServerError(kind, message, retryAfterMs, complaint.status);
}
