// A datastore is one file, little-endian: MAGIC, a header in JSON padded to HEADER_BYTES, the tokens of all files end to
// end with a separator after each, and then each place in them as 4 bytes, sorted by the tokens before it, nearest first.
import * as z from 'zod';

export const FORMAT = 1;
export const MAGIC = 'foredraft datastore\n';
export const HEADER_BYTES = 1024;
/** Places are sorted by this many tokens. So many separators also lead the first file. */
export const SORTED_DEPTH = 12;

export const headerSchema = z.object({
  /** The tokenizer's digest, and the model that it was taken from. */
  vocabulary: z.string(),
  model: z.string(),
  tokenBytes: z.literal([2, 4]),
  /** Separators included. */
  tokens: z.number().int().nonnegative(),
  places: z.number().int().nonnegative(),
  files: z.number().int().nonnegative(),
});
export type Header = z.infer<typeof headerSchema>;

export type Tokens = Uint16Array | Uint32Array;

export function tokenArray(tokenBytes: Header['tokenBytes'], length: number): Tokens {
  return tokenBytes === 2 ? new Uint16Array(length) : new Uint32Array(length);
}

/** Above every token id. Times 2³², plus a place, it is still exact as a double. */
export function separatorFor(tokenBytes: Header['tokenBytes']): number {
  return tokenBytes === 2 ? 0xffff : 2 ** 21 - 1;
}

export function placesOffset({ tokens, tokenBytes }: Header): number {
  return HEADER_BYTES + tokens * tokenBytes;
}

export function fileBytes(header: Header): number {
  return placesOffset(header) + header.places * 4;
}
