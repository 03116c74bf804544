export type FailureKind = 'unauthorized' | 'busy' | 'timeout' | 'unreachable' | 'refused';

/** A server did not give what was asked. The message names cause and cure, and holds neither the key nor the prompt. */
export class ServerError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** How long the server asked to be left alone. */
    readonly retryAfterMs?: number,
    /** The HTTP status, where the server gave one. */
    readonly status?: number,
  ) {
    super(message);
  }
}
