// Tells code from strings and comments, in any language that has a lexicon. It needs no parser, so it serves a few lines or a broken file.
import type { Lexicon, Named, Quote } from './language';
import { languageOf, languageWithId } from './languages/list';

/** A part of a text that is not code. A string that interpolates code has one before that code, and one after it. */
export interface Literal {
  kind: 'comment' | 'string' | 'opaque';
  start: number;
  end: number;
  /** The lengths of the marks at its two ends. `closing` is 0 if the line or the text ends first, and for a line comment. */
  opening: number;
  closing: number;
  /** The literal ends where interpolated code starts. */
  isInterrupted?: boolean;
  /** The literal starts where interpolated code ends. */
  isResumed?: boolean;
}

const compiled = new WeakMap<Lexicon, RegExp>();

function sourceOf(text: string): string {
  return text.replace(/[^\w\s]/g, '\\$&');
}

/** Finds the next place at which code may end. Its named group says what starts there. */
function startsIn(lexicon: Lexicon): RegExp {
  const { embedded = [], blockComments = [], lineComment, opaque, quotes } = lexicon;
  const groups = [
    ...embedded.map(({ open }, index) => `(?<embedded${index}>${open.source})`),
    ...blockComments.map(([open], index) => `(?<block${index}>${sourceOf(open)})`),
    ...(opaque ? [`(?<opaque0>${opaque.source})`] : []),
    ...(lineComment ? [`(?<line0>${lineComment.source})`] : []),
    ...quotes.map(({ open }, index) => `(?<quote${index}>${open.source})`),
    String.raw`(?<bracket0>[(){}])`,
  ];
  if (!compiled.has(lexicon)) compiled.set(lexicon, new RegExp(groups.join('|'), 'g'));
  return compiled.get(lexicon)!;
}

function matchAt(pattern: RegExp, text: string, at: number, flag: 'y' | 'g'): RegExpExecArray | null {
  const anchored = new RegExp(pattern.source, flag);
  anchored.lastIndex = at;
  return anchored.exec(text);
}

function blockCommentAt(text: string, start: number, [open, close]: readonly string[], nests = false): Literal {
  let [end, depth] = [start + open.length, 1];
  const marks = new RegExp(nests ? `${sourceOf(close)}|${sourceOf(open)}` : sourceOf(close), 'g');
  while (depth > 0) {
    marks.lastIndex = end;
    const mark = marks.exec(text);
    if (!mark) return { kind: 'comment', start, end: text.length, opening: open.length, closing: 0 };
    [end, depth] = [marks.lastIndex, depth + (mark[0] === close ? -1 : 1)];
  }
  return { kind: 'comment', start, end, opening: open.length, closing: close.length };
}

interface OpenString {
  quote: Quote;
  close: string;
  /** Brackets that are open in the code which it interpolates. */
  depth: number;
}

/** The string's text from `start` on, which has a mark of `opening` units. */
function stringFrom(text: string, start: number, opening: number, { quote, close }: OpenString): Literal {
  const { interpolation, isRaw, spansLines } = quote;
  const ends = [isRaw ? '(?!)' : String.raw`\\[^]`, sourceOf(close), spansLines ? '(?!)' : '\\n'];
  const marks = new RegExp([...(interpolation ? [`(?<code>${interpolation.source})`] : []), ...ends].join('|'), 'g');
  const literal = { kind: 'string' as const, start, opening };
  marks.lastIndex = start + opening;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark.groups?.code) return { ...literal, end: marks.lastIndex - 1, closing: 0, isInterrupted: true };
    if (mark[0] === close) return { ...literal, end: marks.lastIndex, closing: close.length };
    if (mark[0] === '\n') return { ...literal, end: mark.index, closing: 0 };
  }
  return { ...literal, end: text.length, closing: 0 };
}

function lex(text: string, lexicon: Lexicon, commentsFrom: number): Literal[] {
  const literals: Literal[] = [];
  const strings: OpenString[] = [];
  const starts = startsIn(lexicon);
  const take = (literal: Literal, string?: OpenString): number => {
    literals.push(literal);
    if (string && literal.isInterrupted) strings.push(string);
    return literal.end;
  };
  for (let at = 0; ;) {
    starts.lastIndex = at;
    const match = starts.exec(text);
    if (!match) return literals;
    const [start, { length }] = [match.index, match[0]];
    const group = Object.keys(match.groups!).find((name) => match.groups![name] !== undefined)!;
    const [kind, index] = [group.replace(/\d+/, ''), Number(/\d+/.exec(group))];
    const around = strings.at(-1);
    at = start + length;
    if (kind === 'block') at = take(blockCommentAt(text, start, lexicon.blockComments![index], lexicon.nestsComments));
    else if (kind === 'opaque') take({ kind: 'opaque', start, end: at, opening: 0, closing: 0 });
    else if (kind === 'line' && start >= commentsFrom) {
      const end = text.indexOf('\n', start);
      at = take({ kind: 'comment', start, end: end < 0 ? text.length : end, opening: length, closing: 0 });
    } else if (kind === 'quote') {
      const quote = lexicon.quotes[index];
      const { close = match[0].at(-1)! } = quote;
      const string = {
        quote,
        close: typeof close === 'string' ? close : close(matchAt(quote.open, text, start, 'y')!),
        depth: 0,
      };
      at = take(stringFrom(text, start, length, string), string);
    } else if (kind === 'embedded') {
      const { close, languageId } = lexicon.embedded![index];
      const end = matchAt(close, text, at, 'g')?.index ?? text.length;
      for (const inner of lex(text.slice(at, end), languageWithId(languageId)!.lexicon, commentsFrom - at))
        literals.push({ ...inner, start: at + inner.start, end: at + inner.end });
      at = end;
    } else if (kind === 'bracket' && around) {
      around.depth += '({'.includes(match[0]) ? 1 : -1;
      if (around.depth === 0) at = take({ ...stringFrom(text, at, 0, strings.pop()!), isResumed: true }, around);
    }
  }
}

/** In order. Line comments count from `commentsFrom` on, so that brackets in one that is being written can be paired. */
export function literalsIn(text: string, file: Named, commentsFrom = 0): Literal[] {
  return lex(text, languageOf(file).lexicon, commentsFrom);
}

/** The text with spaces for its comments, and with `filler` for its strings. Line ends stay. */
export function codeOf(text: string, file: Named, filler = ' '): string {
  let [code, at] = ['', 0];
  for (const { kind, start, end } of literalsIn(text, file)) {
    code += text.slice(at, start) + text.slice(start, end).replace(/[^\n]/g, kind === 'comment' ? ' ' : filler);
    at = end;
  }
  return code + text.slice(at);
}

/** What the end of the text lies in, if that is not code. */
export function literalAtEnd(text: string, file: Named): Literal['kind'] | undefined {
  const last = literalsIn(text, file).at(-1);
  return last?.end === text.length && last.closing === 0 && last.kind !== 'opaque' ? last.kind : undefined;
}
