import { getEncoding } from 'encoding-sniffer';

/** UTF-16 if a byte order mark says so, and else UTF-8. The sniffer is shown no more than a mark's three bytes. */
export const BY_MARK = { defaultEncoding: 'utf-8', maxBytes: 3 };

/** With `fatal` it throws at bytes that are no text in that encoding. The mark is dropped. */
export function decodeText(bytes: Uint8Array, { fatal = false } = {}): string {
  return new TextDecoder(getEncoding(bytes, BY_MARK), { fatal }).decode(bytes);
}
