// Strings and comments that many languages share.
import type { Lexicon, Quote } from '../language';

export const DOUBLE: Quote = { open: /"/ };
/** After a letter or a brace it is an apostrophe, unless the letters are a prefix such as Python's f or rb. */
export const SINGLE: Quote = { open: /(?<=(?:^|[^\w}])[rbfuL]{0,2})'/ };
export const TRIPLE: Quote = { open: /"""/, close: '"""', spansLines: true };
export const TRIPLE_SINGLE: Quote = { open: /'''/, close: "'''", spansLines: true };
export const BACKTICK: Quote = { open: /`/, spansLines: true };

export function interpolating(interpolation: RegExp, ...quotes: Quote[]): Quote[] {
  return quotes.map((quote) => ({ ...quote, interpolation }));
}

/** A here-document whose end is the word that its opening names. */
export function hereDocument(open: RegExp): Quote {
  return { open, close: ([, word]) => word, spansLines: true };
}

/** One character in quotes. Any other single quote marks a lifetime, a label or a symbol. */
export const CHARACTER = /'(?:\\(?:u\{\w+\}|[ux]\w+|.)|[^'\\\n])'/;
/** Where an operand may start, a slash starts a regular expression. */
export const REGULAR_EXPRESSION =
  /(?<=(?:[(,=:!&|?~[]|return)\s?)\/(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,100}\]|[^/\\\n[]){1,200}\//;
/** At the start of a word only, since `$#` and `a#b` are no comments. */
export const WORD_HASH = /(?<!\S)#/;

export const SLASHES = { lineComment: /\/\//, blockComments: [['/*', '*/']] } as const;
export const LIKE_C: Lexicon = { ...SLASHES, quotes: [DOUBLE, SINGLE] };
export const LIKE_SHELL: Lexicon = { lineComment: WORD_HASH, quotes: [DOUBLE, SINGLE] };
