/** The tokens whose keys and values a model has cached. */
export interface Sequence {
  readonly tokens: readonly number[];
  /** Forgets every token from `length` on. */
  truncate(length: number): void;
  /** Appends the given rows of the last pass, a path from its first row downwards, and forgets its other rows. */
  keep(path: readonly number[]): void;
  /** Becomes the first `length` tokens of another sequence of the same model, without a pass. */
  copyFrom(source: Sequence, length: number): void;
}

/** One row's scores. A model that was asked to also gives the hidden state that they were made from. */
export type Logits = Float32Array & { hidden?: Float32Array };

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
  pass(sequence: Sequence, pass: Pass): Promise<Logits[]>;
  /** A model without it serves one sequence at a time. */
  createSlab?(mostTokens: number): Slab;
}

/** One cache for several sequences, so that a single pass can serve them all. */
export interface Slab {
  /** Cached rows. Attention goes over all of them for every token of a pass, whichever sequence it follows. */
  readonly rows: number;
  /** Copies all of the sequences in, each with room to grow to `mostLength`, or none if that would pass the cap. */
  admit(sequences: readonly { source: Sequence; mostLength: number }[]): Sequence[] | undefined;
  release(sequence: Sequence): void;
  /** As `LanguageModel.pass`, for each of the parts. */
  pass(parts: readonly { sequence: Sequence; pass: Pass }[]): Promise<Logits[][]>;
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
): Promise<Logits[]> {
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
