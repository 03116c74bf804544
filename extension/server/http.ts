import type { IncomingMessage, ServerResponse } from 'node:http';
import { InputError, messageOf } from '../errors';

export const MOST_BODY_BYTES = 1 << 20;

/** A request that is turned away. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function readJsonBody(request: IncomingMessage): Promise<unknown> {
  const tooLarge = new Refusal(
    413,
    'request_too_large',
    `The body is over ${MOST_BODY_BYTES} bytes. Send less context.`,
  );
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // The rest of a large body is read and dropped: a client that is cut off while it writes never sees the answer.
    if (Number(request.headers['content-length']) > MOST_BODY_BYTES) reject(tooLarge);
    request.on('data', (chunk: Buffer) =>
      (bytes += chunk.length) > MOST_BODY_BYTES ? reject(tooLarge) : chunks.push(chunk),
    );
    request.on('error', reject).on('end', () => {
      try {
        resolve(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks))));
      } catch (error) {
        reject(new InputError(`The body is not JSON in UTF-8: ${messageOf(error)}`));
      }
    });
  });
}

export function sendJson(
  response: ServerResponse,
  value: object,
  status = 200,
  headers: Record<string, string> = {},
): void {
  response
    .writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers })
    .end(JSON.stringify(value));
}

/** A server-sent event. The first one starts the answer, so that what fails before it still gets its own status. */
export function sendEvent(response: ServerResponse, data: object | '[DONE]'): void {
  if (!response.headersSent)
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache',
      'x-accel-buffering': 'no',
    });
  response.write(`data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
}

/** In OpenAI's form. */
export function sendError(response: ServerResponse, error: unknown): void {
  const { status, code, headers } =
    error instanceof Refusal
      ? error
      : error instanceof InputError
        ? new Refusal(400, 'invalid_request', '')
        : new Refusal(500, 'internal_error', '');
  const body = {
    error: { message: messageOf(error), type: status < 500 ? 'invalid_request_error' : 'server_error', code },
  };
  if (!response.headersSent) return sendJson(response, body, status, headers);
  sendEvent(response, body);
  response.end();
}
