// Whether something is missing at a cursor that has code after it.
import { languageOf } from '../../syntax/languages/list';
import { type Cursor, isOnlyClosers } from '../cursor';
import { inOwnLanguage } from './code-block';
import { errorsWith } from './syntax-check';

/** What editors close for the user, beside brackets and quotes: tags and comments. */
export const LONG_CLOSER = /<\/[\w.:-]*>|\/>|\*\/|-->/g;
const EMPTY_PAIR =
  /,\s+▌\s*[)\]}]|\(\s*▌\s*\)|\[\s*▌\s*\]|\{\s*▌\s*\}|(?<![\w\\])[a-z]{0,2}(["'`])▌\1|<\w[^<>]*(?<!\/)>\s*▌\s*<\//;

/** Whether the rest of the line is only what an editor types ahead of the cursor. */
export function isAutoClosed(lineAfter: string): boolean {
  return isOnlyClosers(lineAfter.replace(LONG_CLOSER, ''));
}

/** Whether the text alone shows that there is something to write: the line ends here, or a pair or a list's last place is empty. */
export function isOpenPlace(cursor: Cursor): boolean {
  const { lineBefore, lineAfter } = cursor;
  // A mark that follows a word closes a pair, and opens none.
  const isBetween = (mark: string): boolean =>
    lineAfter.startsWith(mark) && lineBefore.endsWith(mark) && !/[\w*_~$]$/.test(lineBefore.slice(0, -mark.length));
  return (
    isAutoClosed(lineAfter) ||
    EMPTY_PAIR.test(`${lineBefore.slice(-200)}▌${lineAfter.slice(0, 20)}`) ||
    (languageOf(cursor).pairedMarks?.some(isBetween) ?? false)
  );
}

export function isSomethingMissing(cursor: Cursor): boolean {
  return (
    isOpenPlace(cursor) || (errorsWith(inOwnLanguage(cursor), cursor.lineBefore + cursor.lineAfter)?.here ?? 0) > 0
  );
}
