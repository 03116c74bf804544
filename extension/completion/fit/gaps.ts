// Whether something is missing at a cursor that has code after it.
import { languageOf } from '../../syntax/languages/list';
import { isAutoClosed, isEmptyPair } from '../../syntax/lines';
import type { Cursor } from '../cursor';
import { inOwnLanguage } from './code-block';
import { errorsWith } from './syntax-check';

/** Whether the text alone shows that there is something to write: the line ends here, or a pair or a list's last place is empty. */
export function isOpenPlace(cursor: Cursor): boolean {
  const { lineBefore, lineAfter } = cursor;
  // A mark that follows a word closes a pair, and opens none.
  const isBetween = (mark: string): boolean =>
    lineAfter.startsWith(mark) && lineBefore.endsWith(mark) && !/[\w*_~$]$/.test(lineBefore.slice(0, -mark.length));
  return (
    isAutoClosed(lineAfter) ||
    isEmptyPair(lineBefore, lineAfter) ||
    (languageOf(cursor).pairedMarks?.some(isBetween) ?? false)
  );
}

export function isSomethingMissing(cursor: Cursor): boolean {
  return (
    isOpenPlace(cursor) || (errorsWith(inOwnLanguage(cursor), cursor.lineBefore + cursor.lineAfter)?.here ?? 0) > 0
  );
}
