import { createParser } from 'eventsource-parser';

/** Stands for the `[DONE]` that ends an OpenAI stream. */
export const DONE = Symbol('done');
/** Stands for a text that is neither a server-sent event nor JSON. */
export const GARBLED = Symbol('garbled');

const MOST_EVENT_CHARACTERS = 1 << 20;

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return GARBLED;
  }
}

/**
 * The values in a stream of server-sent events. The parser reports any other line as an error, and that is how Ollama's
 * JSON lines come, and a gateway's complaint.
 */
export async function* eventsIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<unknown> {
  const texts: string[] = [];
  const parser = createParser({
    maxBufferSize: MOST_EVENT_CHARACTERS,
    onEvent: ({ data }) => data && texts.push(data),
    onError: ({ line = '' }) => texts.push(line),
  });
  const valueOf = (text: string): unknown => (text === '[DONE]' ? DONE : jsonIn(text));
  const decoder = new TextDecoder();
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* texts.splice(0).map(valueOf);
  }
  parser.feed('\n\n');
  // JSON that lacks its end was cut off, which the caller finds out by missing the last event.
  yield* texts.filter((text) => !text.startsWith('{') || jsonIn(text) !== GARBLED).map(valueOf);
}
