import type { Named } from './language';
import { type Literal, literalsIn } from './lexer';
import { isWord, tokensOf } from './tokens';

const CLOSER_OF: Record<string, string | undefined> = { '(': ')', '[': ']', '{': '}' };

export interface Closing {
  /** Offsets of the closer and of its opener, which is -1 if the text lacks it. */
  at: number;
  openedAt: number;
}

export interface BracketScan {
  /** Each bracket and quote that is closed, in order. */
  closings: Closing[];
  /** Offsets of the brackets and the quote that are still open at the end. */
  open: number[];
  /** Whether a bracket was closed by another kind. */
  isCrossed: boolean;
  /** Whether a line ended inside a string that cannot span lines. */
  hasLoneQuote: boolean;
  /** Where the line comment starts that the text ends in. */
  commentAt?: number;
}

/** The closer of a bracket or a quote. */
export function closerOf(opener: string): string {
  return CLOSER_OF[opener] ?? opener;
}

/**
 * Pairs brackets and quotes. Brackets in a string pair only with each other. Line comments are passed over from `commentsFrom`
 * on, since brackets in a comment that is being written need closing too.
 */
export function scanBrackets(text: string, file: Named, commentsFrom = 0): BracketScan {
  const scan: BracketScan = { closings: [], open: [], isCrossed: false, hasLoneQuote: false };
  const { closings, open } = scan;
  /** For each string that is being read, its quote's place in `open`. */
  const quotes: number[] = [];
  const pair = (start: number, end: number, isInString: boolean): void => {
    for (let at = start; at < end; at++) {
      const character = text[at];
      if (character === '\\' && isInString) at++;
      else if (CLOSER_OF[character]) open.push(at);
      else if (isInString) {
        if (CLOSER_OF[text[open[open.length - 1]]] === character) closings.push({ at, openedAt: open.pop()! });
      } else if (')]}'.includes(character)) {
        const openedAt = open.pop() ?? -1;
        if (openedAt >= 0 && closerOf(text[openedAt]) !== character) scan.isCrossed = true;
        closings.push({ at, openedAt });
      }
    }
  };
  const readString = ({ start, end, opening, closing, isResumed, isInterrupted }: Literal): void => {
    // A prefix, such as Python's f, is no part of the quote.
    if (!isResumed) quotes.push(open.push(start + Math.max(0, text.slice(start, start + opening).search(/["'`]/))) - 1);
    pair(start + opening, end - closing, true);
    if (isInterrupted || (closing === 0 && end === text.length)) return;
    const [openedAt = -1] = open.splice(quotes.pop()!);
    for (let at = end - closing; at < end; at++) closings.push({ at, openedAt });
    scan.hasLoneQuote ||= closing === 0;
  };
  let at = 0;
  for (const literal of literalsIn(text, file, commentsFrom)) {
    pair(at, literal.start, false);
    if (literal.kind === 'string') readString(literal);
    at = literal.end;
    if (literal.kind === 'comment' && literal.closing === 0 && at === text.length) scan.commentAt = literal.start;
  }
  pair(at, text.length, false);
  return scan;
}

/** For each of a line's tokens that is a bracket or a quote, the index of its partner on the line. Within a string there are none. */
export function partnersIn(tokens: readonly string[], file: Named): (number | undefined)[] {
  const line = tokens.join('');
  const indices = tokens.flatMap((token, index) => new Array<number>(token.length).fill(index));
  const partners = tokens.map((): number | undefined => undefined);
  for (const { at, openedAt } of scanBrackets(line, file).closings.filter(({ openedAt }) => openedAt >= 0)) {
    const [opener, closer] = [indices[openedAt], indices[at]];
    if (line[openedAt] === line[at]) partners.fill(undefined, opener, closer);
    [partners[opener], partners[closer]] = [closer, opener];
  }
  return partners;
}

/** How many more brackets and quotes the text opens than it closes. */
export function balanceOf(text: string, file: Named): number {
  const { open, closings } = scanBrackets(text, file, Infinity);
  return open.length - closings.filter(({ openedAt }) => openedAt < 0).length;
}

/** The function among whose arguments or parameters the text ends. */
export function calleeAtEnd(text: string, file: Named): string | undefined {
  const opener = scanBrackets(text, file).open.findLast((at) => CLOSER_OF[text[at]]);
  const name = opener !== undefined && text[opener] === '(' ? tokensOf(text.slice(0, opener)).at(-1) : undefined;
  return isWord(name) ? name : undefined;
}
