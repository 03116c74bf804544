// Random values near a name such as `password`, whatever syntax joins the two.
import { PIECE, randomnessOf, randomnessOfPiece } from './randomness';
import { joined, type Span } from './span';

const TELLING_NAME =
  /pass(?!ed|es|ing|thr)|pwd?(?![a-z])|secret|token|cred|auth(?!or(?!i))|bearer|key(?!word|board|frame)|salt|signature|\bsig=|cookie|webhook|\/\/hooks\.|identified by|login|\bpsk\b| -u | -p(?=\S)/gi;
/** A value may stand this many characters before its name on the same line, or after it and up to so many lines down. */
const NEAR = { before: 80, after: 160, lines: 2 };
/** A name that may head a block, such as a variable of Terraform or a Kubernetes secret, whose values stand further down. */
const HEADS_BLOCK =
  /^(pass(?:w(?:or)?d|phrase)|secrets?|cred(?:ential)?s|keys|tokens)["']?\s*(?:[=:]\s*[[{(]?|\{)?\r?\n/i;
const IN_BLOCK = { after: 400, lines: 8 };
/** A longer run without spaces is judged in parts. */
const LONGEST_RUN = 4096;
const VALUE_FOLLOWS = String.raw`(?:word|pass|phrase|secret|token|key)(?::-|=|>|:(?!-))|hooks\/`;
/** Printable ASCII without spaces. It also ends where a name's bare value starts. */
const RUN = new RegExp(`[!-~]{1,${LONGEST_RUN}}?(?:(?![!-~])|(?<=${VALUE_FOLLOWS}))|[!-~]{${LONGEST_RUN}}`, 'gi');
/** The second holds for a quoted value that is given to a name which leaves no doubt. */
const SHORTEST = { value: 10, password: 8 };
/** A name that leaves no doubt, up to the place of a value that is given to it. */
const GIVEN_TO_SECRET =
  /(?:pass(?:w(?:or)?d|phrase|\b)|secret|bearer|(?:api|access|auth)[_-]?(?:key|token)|identified by)(?:[^]{0,40}(?:["'`]|[=:>]-?\s*)|\w* )$/i;
/**
 * In bits: for a value that is given to such a name, for another that fills a string or stands alone, and for a part of a
 * longer text. `npm run bench:credentials` chose them.
 */
const LEAST_RANDOMNESS = { given: 1, whole: 14, part: 28 };
/** A random stretch has ended once what follows it reads as written by this many bits. */
const WRITTEN_BITS = 14;
/** The ends of a value may read as written by chance, so it takes in up to this many characters to reach a quote or a space. */
const MOST_WIDENING = 10;

/** What is left of a value on each side of a stretch, as far as a quote, a space, or the syntax of a bare value. */
const OPENING = new RegExp(String.raw`(?:["'\x60]|[A-Za-z]{3}(?::-|[=:>]))([^"'\x60]{0,${MOST_WIDENING}})$`);
const CLOSING = new RegExp(String.raw`^[^"'\x60]{0,${MOST_WIDENING}}?(?=[;}]?\\?["'\x60]|<\/|&[a-z_]+=|[)\]},;]*$)`);
/** What is syntax at the ends of a stretch: a string's prefix and quotes, and the brackets and tag that close it. */
const SYNTAX = {
  before: /^[=:>([{,]*[A-Za-z@]?\\*["'`]+|^[=>]/,
  after: /[;}]?\\*["'`]+[)\]},;:>/\\"]*$|<\/?$|[}\\]$/,
};
/** Forms that people write, whose abbreviations and numbers read as random. They must be far more random to count. */
const WRITTEN = [
  /^\d{4}-\d\d-\d\d|^([A-Za-z]+[:=])?\d+\.\d+\W*$/, // a date or a number
  /%\(\w+\)[sd]|\{[a-z]{3}\w*\}|<(\w+)>\w+<\/\1/, // a template or markup
  /^[A-Z]+\d*(_[A-Z]+\d*)+$|^[a-z]+\d*(_[a-z]+\d*)+$|_([a-z]{3,}|[A-Z]{3,})\d*[_(]/, // a name with underscores
  /^[A-Za-z][\w.]*[a-z]{3}\d*\(|\\[bsdw][*+]|\[\^|\(\?[:=!<P]|a-z|A-Z|0-9/, // a call, or a regular expression
  /password|secret|token|(?<![a-z\d])(key|auth)s?(?![a-z\d])/i,
];

/** The parts of the text in which a value would be near a name, each reaching to the end of its last run. */
function regionsIn(text: string): Span[] {
  const regions = [...text.matchAll(TELLING_NAME)].map(({ index }) => {
    const before = text
      .slice(Math.max(0, index - NEAR.before), index)
      .split(/[\r\n]/)
      .at(-1)!;
    const near = HEADS_BLOCK.test(text.slice(index, index + 24)) ? IN_BLOCK : NEAR;
    const lines = text.slice(index, index + near.after).match(/[^\r\n]*[\r\n]*/g)!;
    return { start: index - before.length, end: index + lines.slice(0, near.lines + 1).join('').length };
  });
  const isInRun = (at: number): boolean => text[at - 1] > ' ' && text[at] > ' ';
  return joined(
    joined(regions).map((region) => {
      let { start, end } = region;
      while (isInRun(start) && region.start - start < NEAR.after) start--;
      while (isInRun(end) && end - region.end < LONGEST_RUN) end++;
      return { start, end };
    }),
  );
}

/** The stretches of a run that are more random than written, by Kadane's search for the largest sums. */
function* stretchesIn(run: string): Generator<Span> {
  let [start, end, sum, best] = [0, 0, 0, 0];
  for (const { 0: piece, index } of run.matchAll(PIECE)) {
    sum += randomnessOfPiece(piece, run[index - 1] ?? ' ');
    if (sum > best) [best, end] = [sum, index + piece.length];
    if (sum > 0 && sum > best - WRITTEN_BITS) continue;
    if (best > 0) yield { start, end };
    [start, sum, best] = [index + piece.length, 0, 0];
  }
  if (best > 0) yield { start, end };
}

function isRandom(run: string, { start, end }: Span, leastBits: number, shortest = SHORTEST.value): boolean {
  const value = run.slice(start, end);
  const doubt = WRITTEN.some((form) => form.test(value)) ? LEAST_RANDOMNESS.part + value.length : 0;
  return value.length >= shortest && randomnessOf(value) >= leastBits + doubt;
}

/** The random value that a stretch is part of, without its quotes. */
function valueAround(run: string, stretch: Span, textBefore: (offset: number) => string): Span | undefined {
  const text = run.slice(stretch.start, stretch.end);
  const start = stretch.start + (SYNTAX.before.exec(text)?.[0].length ?? 0);
  const end = Math.max(start, stretch.end - (SYNTAX.after.exec(text)?.[0].length ?? 0));
  const before = run.slice(Math.max(0, start - 2 * MOST_WIDENING), start);
  const lead = OPENING.exec(before)?.[1] ?? (start <= MOST_WIDENING ? before : undefined);
  const tail = CLOSING.exec(run.slice(end, end + 4 * MOST_WIDENING))?.[0];
  const value = { start: start - (lead?.length ?? 0), end: end + (tail?.length ?? 0) };
  if (lead !== undefined && tail !== undefined && isRandom(run, value, LEAST_RANDOMNESS.given, SHORTEST.password)) {
    const context = textBefore(value.start);
    const [isGiven, isQuoted] = [GIVEN_TO_SECRET.test(context), /["'`]$/.test(context)];
    const leastBits = isGiven ? LEAST_RANDOMNESS.given : LEAST_RANDOMNESS.whole;
    if ((isGiven || isQuoted || /(?:[=:>\n-]\s*|-p)$/.test(context)) && isRandom(run, value, leastBits)) return value;
    if (isGiven && isQuoted && isRandom(run, value, LEAST_RANDOMNESS.whole, SHORTEST.password)) return value;
  }
  return [value, stretch].find((part) => isRandom(run, part, LEAST_RANDOMNESS.part));
}

export function* namedValuesIn(text: string): Generator<Span> {
  for (const region of regionsIn(text))
    for (const { 0: run, index } of text.slice(region.start, region.end).matchAll(RUN)) {
      if (run.length < SHORTEST.value) continue;
      const offset = region.start + index;
      const textBefore = (at: number): string => text.slice(Math.max(0, offset + at - NEAR.before), offset + at);
      for (const stretch of stretchesIn(run)) {
        const value = valueAround(run, stretch, textBefore);
        if (value) yield { start: offset + value.start, end: offset + value.end };
      }
    }
}
