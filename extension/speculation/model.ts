/** The tokens whose keys and values a model has cached. */
export interface Sequence {
  readonly tokens: readonly number[];
  /** Forgets every token from `length` on. */
  truncate(length: number): void;
  /** Appends the given rows of the last pass, a path from its first row downwards, and forgets its other rows. */
  keep(path: readonly number[]): void;
}

/** Tokens that follow a sequence. Parents come before their children. */
export interface Pass {
  tokens: readonly number[];
  /** The row that each token follows, or -1 for the sequence's last token. */
  parents: readonly number[];
  /** The rows whose logits are wanted. */
  wanted: readonly number[];
}

export interface LanguageModel {
  /** Logits a row. */
  readonly vocabularySize: number;
  /** The most tokens that a sequence may hold. */
  readonly contextLength: number;
  /** `expectedLength` sizes the cache, so that it need not grow. */
  createSequence(expectedLength?: number): Sequence;
  /** Logits for each wanted row, valid until the next pass. The sequence is unchanged until `keep`. */
  pass(sequence: Sequence, pass: Pass): Promise<Float32Array[]>;
}

export function range(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, i) => start + i);
}

/** A pass over `tokens` in a row that wants the logits of the last `wantedCount`. */
export function chainPass(tokens: readonly number[], wantedCount: number): Pass {
  return { tokens, parents: range(-1, tokens.length - 1), wanted: range(tokens.length - wantedCount, tokens.length) };
}

/** Appends `tokens` to the sequence, and gives the logits that follow each of the last `wantedCount`. */
export async function extend(
  model: LanguageModel,
  sequence: Sequence,
  tokens: readonly number[],
  wantedCount: number,
): Promise<Float32Array[]> {
  const logits = await model.pass(sequence, chainPass(tokens, wantedCount));
  sequence.keep(range(0, tokens.length));
  return logits;
}

export function sharedPrefixLength<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length < most && a[length] === b[length]) length++;
  return length;
}
