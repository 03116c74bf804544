/** `text` takes the place of `length` UTF-16 units from `offset`. */
export interface TextChange {
  offset: number;
  length: number;
  text: string;
}

/** A change does not fit the text that it is for, so that text must be sent again. */
export class StaleDocumentError extends Error {}

export function requireFits(text: string, { offset, length }: TextChange): void {
  if (![offset, length].every((count) => Number.isInteger(count) && count >= 0) || offset + length > text.length)
    throw new StaleDocumentError(`A change of ${length} units at ${offset} does not fit a text of ${text.length}.`);
}

export function applyChange(text: string, change: TextChange): string {
  requireFits(text, change);
  return text.slice(0, change.offset) + change.text + text.slice(change.offset + change.length);
}

/** The same change, widened so that it neither splits a CRLF nor makes one at its ends. `TextDocument` counts lines wrongly after those. */
export function overLineEnds(old: string, { offset, length, text }: TextChange): TextChange {
  let start = offset;
  while (old[start - 1] === '\r') start--;
  const feed = old[offset + length] === '\n' ? '\n' : '';
  return { offset: start, length: offset + length + feed.length - start, text: old.slice(start, offset) + text + feed };
}

/** The shortest single change from one text to another. */
export function changeBetween(old: string, now: string): TextChange {
  const most = Math.min(old.length, now.length);
  let head = 0;
  while (head < most && old.charCodeAt(head) === now.charCodeAt(head)) head++;
  let tail = 0;
  while (tail < most - head && old.charCodeAt(old.length - 1 - tail) === now.charCodeAt(now.length - 1 - tail)) tail++;
  return { offset: head, length: old.length - tail - head, text: now.slice(head, now.length - tail) };
}
