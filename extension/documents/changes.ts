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
export function overLineEnds(oldText: string, { offset, length, text }: TextChange): TextChange {
  let start = offset;
  while (oldText[start - 1] === '\r') start--;
  const feed = oldText[offset + length] === '\n' ? '\n' : '';
  return {
    offset: start,
    length: offset + length + feed.length - start,
    text: oldText.slice(start, offset) + text + feed,
  };
}

/** The shortest single change from one text to another. */
export function changeBetween(oldText: string, newText: string): TextChange {
  const most = Math.min(oldText.length, newText.length);
  let head = 0;
  while (head < most && oldText.charCodeAt(head) === newText.charCodeAt(head)) head++;
  let tail = 0;
  while (
    tail < most - head &&
    oldText.charCodeAt(oldText.length - 1 - tail) === newText.charCodeAt(newText.length - 1 - tail)
  )
    tail++;
  return { offset: head, length: oldText.length - tail - head, text: newText.slice(head, newText.length - tail) };
}
