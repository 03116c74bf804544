import { type Cursor, isBlank } from '../cursor';
import type { Outcome } from '../outcome';
import { breaksBrackets } from './balance';
import { reconcileClosers } from './closers';
import { dropDoubledIndent, matchIndentStyle } from './indentation';
import { repeatsNeighbour } from './repetition';
import { closesTooMuch } from './statement';
import { unwantedIn } from './unwanted';

/** A model's text with the file's own line feeds and indentation, and without bytes that were no character. */
export function tidyText(cursor: Cursor, raw: string): string {
  return matchIndentStyle(cursor, dropDoubledIndent(cursor, raw.replace(/[\r\uFFFD]/g, '')));
}

/** What to show for a text that has been tidied and cut. */
export function suggestionFrom(cursor: Cursor, text: string): Outcome {
  if (isBlank(text)) return { outcome: 'empty' };
  const insertion = reconcileClosers(cursor, text);
  if (isBlank(insertion.text) || insertion.text === cursor.lineAfter.slice(0, insertion.replaced))
    return { outcome: 'empty' };
  const unwanted = unwantedIn(cursor, insertion);
  if (unwanted) return { outcome: 'filtered', reason: unwanted };
  if (repeatsNeighbour(cursor, insertion.text))
    return { outcome: 'filtered', reason: 'it repeats a neighbouring line' };
  if (breaksBrackets(cursor, insertion) || closesTooMuch(cursor, insertion))
    return { outcome: 'filtered', reason: 'it would unbalance brackets or quotes' };
  return {
    outcome: 'suggested',
    insertText: insertion.text.replaceAll('\n', cursor.eol),
    replace: { before: 0, after: insertion.replaced },
  };
}
