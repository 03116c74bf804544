// Credentials by their content, in a file of any name. Text is redacted where it enters the engine, before any cut.
import { namedValuesIn } from './named-values';
import { privateKeysIn } from './private-keys';
import { serviceTokensIn } from './services';
import { joined, type Span } from './span';

/**
 * Stands where a credential stood. It is a name in most languages, so the text parses as before. A model that copies it
 * gives itself away, which a blank would not.
 */
export const REDACTED = '__REDACTED__';
/** Text further from a credential than this has no say in it, so a part of a huge text can be searched with this margin. */
export const REACH = 8 * 1024;

export function isRedacted(text: string): boolean {
  return text.includes(REDACTED.slice(0, -4));
}

/** The credentials of the whole text that reach into the part from `start` to `end`, in order. */
export function credentialsIn(text: string, start = 0, end = text.length): Span[] {
  const offset = Math.max(0, start - REACH);
  const part = text.slice(offset, end + REACH);
  return joined([...privateKeysIn(part), ...serviceTokensIn(part), ...namedValuesIn(part)])
    .map((span) => ({ start: offset + span.start, end: offset + span.end }))
    .filter((span) => span.end > start && span.start < end);
}

/** The text from `start` to `end`, with `REDACTED` for each of its credentials. Names, quotes and line ends stay. */
export function redacted(text: string, start = 0, end = text.length, spans = credentialsIn(text, start, end)): string {
  let [kept, at] = ['', start];
  for (const span of spans) {
    if (span.end <= start || span.start >= end) continue;
    kept += text.slice(at, Math.max(at, span.start)) + REDACTED;
    at = Math.min(end, span.end);
  }
  return kept + text.slice(at, end);
}

/** Whether `text` would be, hold or complete a credential between the other two. */
export function holdsCredential(before: string, text: string, after: string): boolean {
  return (
    isRedacted(text) || credentialsIn(before + text + after, before.length, before.length + text.length).length > 0
  );
}
