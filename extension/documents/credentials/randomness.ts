// Tells random text from code and prose, by how likely each character is after the one before it.
import PAIRS from './character-pairs.json';

/** The rows and columns of the table: a space for the start of a word, and then the rest of printable ASCII. */
export const CHARACTERS = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

/** The table holds each surprise as one digit of base 36, in half bits. `scripts/character-pairs.ts` writes it. */
export function codeOfBits(bits: number): string {
  return Math.min(35, Math.round(bits * 2)).toString(36);
}

const SURPRISE = PAIRS.map((row) => [...row].map((code) => parseInt(code, 36) / 2));

/** Bits that a generator spends on a letter or a digit, on a punctuation mark, and on choosing a smaller alphabet. */
const RANDOM_BITS = { alphanumeric: Math.log2(62), punctuation: 6.5, alphabet: 3 };
const SMALLER_ALPHABETS: [RegExp, number][] = [
  [/^\d+$/, 10],
  [/^[\da-f]+$|^[\dA-F]+$/, 16],
  [/^[a-z]+$|^[A-Z]+$/, 26],
  [/^[\da-z]+$|^[\dA-Z]+$/, 36],
];
/** No pair counts for more, so that one odd pair in an abbreviation does not make a name random. */
const MOST_SURPRISE = 12;

/** A word, or one punctuation mark. */
export const PIECE = /[A-Za-z\d]+|[!-~]/g;

function randomBits(piece: string): number {
  if (!/^[A-Za-z\d]/.test(piece)) return RANDOM_BITS.punctuation;
  const size = SMALLER_ALPHABETS.find(([pattern]) => pattern.test(piece))?.[1] ?? Infinity;
  return Math.min(piece.length * RANDOM_BITS.alphanumeric, piece.length * Math.log2(size) + RANDOM_BITS.alphabet);
}

/** The log odds, in bits, that a `PIECE` was drawn at random and not written. `previous` is the character before it. */
export function randomnessOfPiece(piece: string, previous: string): number {
  let written = 0;
  for (let at = 0, row = previous.charCodeAt(0) - 32; at < piece.length; at++) {
    const column = piece.charCodeAt(at) - 32;
    written += Math.min(MOST_SURPRISE, SURPRISE[row]?.[column] ?? 0);
    row = column;
  }
  return written - randomBits(piece);
}

/** How random a run of printable ASCII without spaces looks. */
export function randomnessOf(text: string): number {
  let sum = 0;
  for (const { 0: piece, index } of text.matchAll(PIECE)) sum += randomnessOfPiece(piece, text[index - 1] ?? ' ');
  return sum;
}
