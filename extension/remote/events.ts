/** Stands for the `[DONE]` that ends an OpenAI stream. */
export const DONE = Symbol('done');
/** Stands for a line that is neither a server-sent event nor JSON. */
export const GARBLED = Symbol('garbled');

const MOST_LINE_CHARACTERS = 1 << 20;

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return GARBLED;
  }
}

/** The values in a stream of server-sent events or of JSON lines. Every engine puts each on a line of its own. */
export async function* eventsIn(body: AsyncIterable<Uint8Array>): AsyncGenerator<unknown> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const bytes of body) {
    const lines = (rest + decoder.decode(bytes, { stream: true })).split('\n');
    rest = lines.pop()!;
    yield* lines.flatMap(eventsOn);
    if (rest.length > MOST_LINE_CHARACTERS) {
      yield GARBLED;
      return;
    }
  }
  // An event that lacks its end was cut off, which the caller finds out by missing the last one.
  const isStarted = /^(data:|\{)/.test(rest);
  yield* eventsOn(rest).filter((event) => event !== GARBLED || !isStarted);
}

function eventsOn(line: string): unknown[] {
  const data = line.replace(/^data:/, '').trim();
  if (!data || /^(event|id|retry)?:/.test(line)) return [];
  return [data === '[DONE]' ? DONE : jsonIn(data)];
}
