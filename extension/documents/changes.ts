/** `text` takes the place of `length` UTF-16 units from `offset`. */
export interface TextChange {
  offset: number;
  length: number;
  text: string;
}

/** A change does not fit the text that it is for, so that text must be sent again. */
export class StaleDocumentError extends Error {}

export function requireFits(text: string, { offset, length }: TextChange): void {
  if (!(offset >= 0 && length >= 0 && offset + length <= text.length))
    throw new StaleDocumentError(`A change of ${length} units at ${offset} does not fit a text of ${text.length}.`);
}

export function applyChange(text: string, change: TextChange): string {
  requireFits(text, change);
  return text.slice(0, change.offset) + change.text + text.slice(change.offset + change.length);
}

/** The shortest single change from one text to another that splits no CRLF. */
export function changeBetween(old: string, now: string): TextChange {
  const most = Math.min(old.length, now.length);
  let head = 0;
  while (head < most && old.charCodeAt(head) === now.charCodeAt(head)) head++;
  let tail = 0;
  while (tail < most - head && old.charCodeAt(old.length - 1 - tail) === now.charCodeAt(now.length - 1 - tail)) tail++;
  while (old[head - 1] === '\r') head--;
  const splitsLineEnd = (text: string): boolean => text.startsWith('\r\n', text.length - tail - 1);
  while (tail > 0 && (splitsLineEnd(old) || splitsLineEnd(now))) tail--;
  return { offset: head, length: old.length - tail - head, text: now.slice(head, now.length - tail) };
}
