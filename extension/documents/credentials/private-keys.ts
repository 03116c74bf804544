// The lines of private keys, whatever comment marks, quotes and escapes are around them.
import { randomnessOf } from './randomness';
import { type Span, spanOf } from './span';

const HEADER = /PRIVATE KEY(?: BLOCK)? ?-{4}/g;
/** A letter after a backslash is an escape, and JSON may escape a slash. */
const BASE64 = String.raw`(?<!\\)(?:[A-Za-z\d+/]|\\\/)`;
const LONG_RUN = new RegExp(`${BASE64}{16,}={0,2}`);
/** What is left of a key before its footer: its last line, and PGP's checksum. */
const SHORT_RUN = new RegExp(`=?${BASE64}{2,}={0,2}`, 'g');
/** Characters between two lines of a key, or between its header and its first line, which may have fields such as `DEK-Info`. */
const MOST_BETWEEN = 240;
/** Base64 of 256 bits or more, in either alphabet. It may be part of a key that has no header, or a whole key file. */
const LONG_BASE64 = /(?:\\[nr]|(?<![\w+/\\-]))([\w+/-]{43,}={0,2})/g;
/** In bits. Random base64 has some 3 a character. */
const LEAST_RANDOMNESS = 40;

/** The runs of base64 that follow each other closely from `offset` on, up to a footer. */
function bodyFrom(text: string, offset: number): Span[] {
  const runs: Span[] = [];
  const whole = new RegExp(LONG_RUN, 'y');
  for (let at = offset; ;) {
    const [between, footer] = text.slice(at, at + MOST_BETWEEN).split(/-{4} ?(?=END|BEGIN)/);
    const next = LONG_RUN.exec(between);
    if (!next) {
      const rest = footer === undefined ? [] : [...between.matchAll(SHORT_RUN)].filter(([run]) => /\w/.test(run));
      return [...runs, ...rest.map((run) => spanOf(run, at))];
    }
    whole.lastIndex = at + next.index;
    runs.push(spanOf(whole.exec(text) ?? next));
    at = runs.at(-1)!.end;
  }
}

export function* privateKeysIn(text: string): Generator<Span> {
  const isRandom = ({ start, end }: Span): boolean => randomnessOf(text.slice(start, end)) >= LEAST_RANDOMNESS;
  let scannedTo = 0;
  for (const header of text.matchAll(HEADER)) {
    if (header.index < scannedTo) continue;
    const body = bodyFrom(text, spanOf(header).end);
    scannedTo = body.at(-1)?.end ?? scannedTo;
    if (body.some(isRandom)) yield* body;
  }
  for (const match of text.matchAll(LONG_BASE64)) {
    const [run, { end }] = [match[1], spanOf(match)];
    const isMixed = run.replace(/[^A-Z]/g, '').length > run.length / 8 && /[a-z]/.test(run);
    if (isMixed && randomnessOf(run) >= Math.max(LEAST_RANDOMNESS, run.length)) yield { start: end - run.length, end };
  }
}
