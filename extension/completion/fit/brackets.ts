const CLOSER_OF: Record<string, string | undefined> = { '(': ')', '[': ']', '{': '}' };

export interface Closing {
  /** Offsets of the closer and of its opener, which is -1 if the text lacks it. */
  at: number;
  openedAt: number;
}

export interface BracketScan {
  /** Of brackets and quotes, in order. */
  closings: Closing[];
  /** Offsets of the brackets and the quote that are still open at the end. */
  open: number[];
  /** Whether a bracket was closed by another kind. */
  isCrossed: boolean;
  /** Whether a line ended inside a string that cannot span lines. */
  hasLoneQuote: boolean;
  /** Where the comment starts that the text ends in. */
  commentAt?: number;
}

/** Of a bracket or a quote. */
export function closerOf(opener: string): string {
  return CLOSER_OF[opener] ?? opener;
}

/** A quote after a letter is an apostrophe, unless the letters are a string prefix such as Python's f or rb. */
function opensString(text: string, at: number): boolean {
  if (text[at] !== "'") return text[at] === '"' || text[at] === '`';
  const before = text.slice(Math.max(0, at - 3), at);
  const isLifetime = /[&<]$/.test(before) && /^'\w+[\s,>]/.test(text.slice(at, at + 24));
  return !isLifetime && (!/\w$/.test(before) || /(^|\W)[rbfuL]{1,2}$/.test(before));
}

/** `//` between two operands, with one space before it, is taken for a division. */
function isComment(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 2), at);
  if (/^#\s/.test(text.slice(at, at + 2))) return /(^|\s)$/.test(before);
  return text.startsWith('//', at) && /(^|\n|[^\w)\]]\s)$/.test(before);
}

/**
 * Pairs brackets and quotes in a few lines of any language. A string ends with its line, and brackets in it pair only with
 * each other. Line comments are passed over from `commentsFrom` on: before the cursor, `//` may as well be a division, and
 * brackets in a comment that is being written need closing too.
 */
export function scanBrackets(text: string, commentsFrom = 0): BracketScan {
  const scan: BracketScan = { closings: [], open: [], isCrossed: false, hasLoneQuote: false };
  const { closings, open } = scan;
  /** The string being read, and its place in `open`. */
  let string: { quote: string; depth: number } | undefined;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (string && text.startsWith(string.quote, at)) {
      const [openedAt] = open.splice(string.depth);
      for (let i = 0; i < string.quote.length; i++) closings.push({ at: at + i, openedAt });
      at += string.quote.length - 1;
      string = undefined;
    } else if (string && character === '\n' && /^["']$/.test(string.quote)) {
      open.length = string.depth;
      scan.hasLoneQuote = true;
      string = undefined;
    } else if (CLOSER_OF[character]) open.push(at);
    else if (string) {
      if (CLOSER_OF[text[open[open.length - 1]]] === character) closings.push({ at, openedAt: open.pop()! });
    } else if (at >= commentsFrom && isComment(text, at)) {
      if (!text.includes('\n', at)) return { ...scan, commentAt: at };
      at = text.indexOf('\n', at);
    } else if (opensString(text, at)) {
      string = {
        quote: text.startsWith(character.repeat(3), at) ? character.repeat(3) : character,
        depth: open.length,
      };
      open.push(at);
      at += string.quote.length - 1;
    } else if (')]}'.includes(character)) {
      const openedAt = open.pop() ?? -1;
      if (openedAt >= 0 && closerOf(text[openedAt]) !== character) scan.isCrossed = true;
      closings.push({ at, openedAt });
    }
  }
  return scan;
}
