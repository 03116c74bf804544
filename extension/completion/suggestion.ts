import { type Cursor, isBlank } from './cursor';
import { breaksBrackets } from './filters/balance';
import { reconcileClosers } from './filters/closers';
import { dropDoubledIndent, matchIndentStyle } from './filters/indentation';
import { repeatsNeighbour } from './filters/repetition';
import { closesTooMuch } from './filters/statement';
import type { Outcome } from './outcome';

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
