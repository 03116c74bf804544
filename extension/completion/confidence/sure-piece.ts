// How much of a model's text to show unasked: its longest start that is likely enough as a whole, and that can stand at the cursor.
import { keystrokesFor } from '../../documents/text';
import { isOnlyClosers } from '../../syntax/lines';
import { type Cursor, isBlank, nextCode } from '../cursor';
import { breaksBrackets } from '../fit/balance';
import { cutText, type Extent } from '../fit/extent';
import { isOpenPlace } from '../fit/gaps';
import { dropClosersBelow, leavesOpen } from '../fit/statement';
import { jointOf, type Piece, tidyText } from '../fit/suggestion';
import { probabilityUpTo, type TextResult, type WrittenToken } from '../generator';
import { stopsIn } from './stops';

/** A shorter piece saves too little to be worth reading. */
const LEAST_KEYSTROKES = 3;
/** Each try may cost a few parses. */
const MOST_TRIES = 12;

/** Where the token starts that takes the probability of the text below `least`. */
function sureLength(tokens: readonly WrittenToken[], least: number): number {
  let probability = 1;
  return tokens.find((token) => (probability *= token.probability) < least)?.offset ?? Infinity;
}

/** A model that starts on the line that follows in the file has caught up with what is written already. */
function startsNextLine(cursor: Cursor, text: string): boolean {
  const last = (cursor.lineBefore + text).split('\n').at(-1)!;
  return text.includes('\n') && (nextCode(cursor)?.startsWith(last) ?? false);
}

function canStand(cursor: Cursor, piece: Piece): boolean {
  const joint = jointOf(cursor, piece);
  if ('problem' in joint) return false;
  if (!joint.parses && !isOpenPlace(cursor)) return false;
  if (!piece.isUnfinished || !isOnlyClosers(cursor.lineAfter)) return true;
  if (isBlank(cursor.lineAfter)) return !startsNextLine(cursor, piece.text);
  // The editor's closers would be taken for those of the piece's own openers, or be left on its last line.
  return !piece.text.includes('\n') && !breaksBrackets(cursor, joint.insertion);
}

/** Undefined if the model is sure of too little. */
export function surePiece(
  cursor: Cursor,
  extent: Extent,
  { text: written, tokens, finish }: Pick<TextResult, 'text' | 'tokens' | 'finish'>,
  leastProbability: number,
  hasKnownNames: (text: string) => boolean,
): (Piece & { probability?: number }) | undefined {
  const isEnded = finish === 'stop';
  const tried = new Set<string>();
  for (const stop of stopsIn(cursor, written, sureLength(tokens, leastProbability), isEnded)) {
    const start = tidyText(cursor, written.slice(0, stop));
    const text = dropClosersBelow(cursor, cutText(cursor, extent, start, true)!);
    if (isBlank(text) || keystrokesFor(text) < LEAST_KEYSTROKES || tried.size === MOST_TRIES) break;
    if (tried.has(text)) continue;
    tried.add(text);
    const endsLine = text !== start || /^[ \t\r]*\n/.test(written.slice(stop) + (isEnded ? '\n' : ''));
    const staysOpen = text.includes('\n') && isBlank(cursor.lineAfter) && leavesOpen(cursor, text);
    const piece = { text, isUnfinished: !endsLine || staysOpen };
    if (hasKnownNames(text) && canStand(cursor, piece))
      return { ...piece, probability: probabilityUpTo(tokens, stop - (start.length - text.length)) };
  }
  return undefined;
}
