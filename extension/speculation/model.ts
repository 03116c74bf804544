/** The tokens whose keys and values a model has cached. */
export interface Sequence {
  readonly tokens: readonly number[];
  /** Forgets every token from `length` on. */
  truncate(length: number): void;
  /** Appends the given rows of the last pass, a path from its first row downwards, and forgets its other rows. */
  keep(path: readonly number[]): void;
}

/** A sequence with a KV cache of its own, which a prefix cache can hold. */
export interface CopyableSequence extends Sequence {
  /** Becomes the first `length` tokens of another sequence of the same model, without a pass. */
  copyFrom(source: this, length: number): void;
}

/** A row's likeliest tokens, the likeliest first, and the softmax probability of that one. */
export interface TopTokens {
  tokens: readonly number[];
  probability: number;
}

/** One row's scores. A model may add the hidden state that gave them, and their top tokens, which saves a search. */
export type Logits = Float32Array & { hidden?: Float32Array; top?: TopTokens };

/** Tokens that follow a sequence. Parents come before their children. */
export interface Pass {
  tokens: readonly number[];
  /** The row that each token follows, or -1 for the sequence's last token, -2 for the one before, and so on. */
  parents: readonly number[];
  /** The rows whose logits are wanted. */
  wanted: readonly number[];
  /** How many first rows repeat those of the sequence's last pass. They are not computed again, and cannot be wanted. */
  known?: number;
  /** Only each row's likeliest token and its probability will be read. Where a row has `top`, its values may then be stale. */
  isTopEnough?: boolean;
}

/** One sequence's share of a pass. */
export interface Part<S extends Sequence = Sequence> {
  sequence: S;
  pass: Pass;
}

/** `S` is the kind of sequence that the model makes, and the only kind that it takes. */
export interface LanguageModel<S extends Sequence = Sequence> {
  /** The length of a row of logits. */
  readonly vocabularySize: number;
  /** The most tokens that a sequence may hold. */
  readonly contextLength: number;
  /** Where sequences share the pages of a common prefix: the slots of all the pages that are in use. */
  readonly usedSlots?: number;
  /** `expectedLength` sizes the cache, so that it need not grow. */
  createSequence(expectedLength?: number): S;
  /**
   * Logits for each wanted row, valid until the next pass. The sequence is unchanged until `keep`. When `signal` fires,
   * the pass may end early by throwing its reason.
   */
  pass(sequence: S, pass: Pass, signal?: AbortSignal): Promise<Logits[]>;
  /** Runs one pass over several sequences at once. A model without it serves one at a time. */
  passAll?(parts: readonly Part<S>[], signal?: AbortSignal): Promise<Logits[][]>;
}

export function range(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, i) => start + i);
}

/** A pass over `tokens` in a row that wants the logits of the last `wantedCount`. */
export function chainPass(tokens: readonly number[], wantedCount: number): Pass {
  return { tokens, parents: range(-1, tokens.length - 1), wanted: range(tokens.length - wantedCount, tokens.length) };
}

/** Appends `tokens` to the sequence, and gives the logits that follow each of the last `wantedCount`. */
export async function extend<S extends Sequence>(
  model: LanguageModel<S>,
  sequence: S,
  tokens: readonly number[],
  wantedCount: number,
  signal?: AbortSignal,
): Promise<Logits[]> {
  const logits = await model.pass(sequence, chainPass(tokens, wantedCount), signal);
  sequence.keep(range(0, tokens.length));
  return logits;
}

export function sharedPrefixLength<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length < most && a[length] === b[length]) length++;
  return length;
}
