import { languageOf } from '../../syntax/languages/list';
import { isOnlyClosers } from '../../syntax/lines';
import { type Cursor, isBlank, nextCode } from '../cursor';
import type { Outcome } from '../outcome';
import { inOwnLanguage } from './code-block';
import { dropDoubledIndent, matchIndentStyle } from './indentation';
import { addsNothing, type Joint, joinText, joinUnfinished } from './join';
import { repeatsNeighbour } from './repetition';
import { unwantedIn } from './unwanted';

/** A model's text with the file's own line feeds and indentation, and without bytes that were no character. */
export function tidyText(cursor: Cursor, raw: string): string {
  return matchIndentStyle(cursor, dropDoubledIndent(cursor, raw.replace(/[\r\uFFFD]/g, '')));
}

function withoutLastComma(cursor: Cursor, text: string): string {
  const next = cursor.lineAfter.trim() || nextCode(cursor)?.trim();
  return next && languageOf(cursor).endsListWithoutComma?.test(next) ? text.replace(/,\s*$/, '') : text;
}

/** A model's text that has been tidied and cut. */
export interface Piece {
  text: string;
  /** The text stops within a statement, because the model was unsure of the rest. */
  isUnfinished?: boolean;
}

export function jointOf(cursor: Cursor, { text, isUnfinished }: Piece): Joint {
  const inCode = inOwnLanguage(cursor);
  return isUnfinished && isOnlyClosers(cursor.lineAfter)
    ? joinUnfinished(inCode, text)
    : joinText(inCode, withoutLastComma(inCode, text));
}

/** What to show for a piece. With `mustParse`, nothing that the grammar has not confirmed. */
export function suggestionFrom(cursor: Cursor, piece: Piece, mustParse = false): Outcome {
  if (isBlank(piece.text)) return { outcome: 'empty' };
  const joint = jointOf(cursor, piece);
  if ('problem' in joint) return { outcome: 'filtered', reason: joint.problem };
  const { insertion, parses } = joint;
  if (addsNothing(cursor, insertion)) return { outcome: 'empty' };
  if (mustParse && !parses) return { outcome: 'filtered', reason: 'the line would still not parse' };
  const unwanted = unwantedIn(cursor, insertion);
  if (unwanted) return { outcome: 'filtered', reason: unwanted };
  if (repeatsNeighbour(cursor, insertion.text))
    return { outcome: 'filtered', reason: 'it repeats a neighbouring line' };
  return {
    outcome: 'suggested',
    insertText: insertion.text.replaceAll('\n', cursor.eol),
    replace: { before: 0, after: insertion.replaced },
  };
}
