// The places in a model's text at which a suggestion may end.
import { scanBrackets } from '../../syntax/brackets';
import { isSolid, isWord, wholesOf } from '../../syntax/tokens';
import type { Cursor } from '../cursor';

/** An opener is left for the user to type, so that the editor adds its closer. A block's brace ends a line, as people write it. */
function endsInOpener(cursor: Cursor, text: string, end: number, token: string): boolean {
  const line = (cursor.lineBefore + text.slice(0, end)).split('\n').at(-1)!;
  if (line.endsWith('{') && /^[ \t\r]*\n/.test(text.slice(end))) return false;
  return scanBrackets(line, cursor).open.at(-1) === line.length - token.length;
}

/**
 * The offsets up to `limit` at which a person would stop, the last first: after a word or a sign. Unless the text `isEnded`,
 * its last word may go on.
 */
export function* stopsIn(cursor: Cursor, text: string, limit: number, isEnded: boolean): Generator<number> {
  let end = text.length;
  for (const token of wholesOf(text).toReversed()) {
    const mayGoOn = token === '\\' || (end === text.length && !isEnded && isWord(token));
    if (end <= limit && isSolid(token) && !mayGoOn && !endsInOpener(cursor, text, end, token)) yield end;
    end -= token.length;
  }
}
