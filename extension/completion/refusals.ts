import { exclusionOf } from '../documents/exclusion';
import { languageOf } from '../syntax/languages/list';
import { literalAtEnd } from '../syntax/lexer';
import type { Cursor } from './cursor';
import { inOwnLanguage } from './fit/code-block';
import { isSomethingMissing } from './fit/gaps';
import type { Outcome, Trigger } from './outcome';

/** UTF-16 units. A longer line is minified code or data. */
const LONGEST_LINE = 2000;
const LONGEST_PARAGRAPH = 30_000;
/** A comment that starts further up than this is not recognised. */
const COMMENT_LINES = 1000;

function isInConflict({ above, lineBefore }: Cursor): boolean {
  return [...above, lineBefore].findLast((line) => /^(<{7}|>{7})( |$)/.test(line))?.[0] === '<';
}

function isInComment(cursor: Cursor): boolean {
  const inCode = inOwnLanguage(cursor);
  return literalAtEnd([...inCode.above.slice(-COMMENT_LINES), inCode.lineBefore].join('\n'), inCode) === 'comment';
}

/** Why the model is not to run here, if it is not. */
export function refusalAt(
  cursor: Cursor,
  trigger: Trigger,
  isExcluded: (path: string) => boolean,
  suggestInComments: boolean,
): Outcome | undefined {
  const reason = exclusionOf(cursor.path, isExcluded);
  if (reason) return { outcome: 'excluded', reason };
  const longest = languageOf(cursor).isProse ? LONGEST_PARAGRAPH : LONGEST_LINE;
  if (cursor.lineBefore.length + cursor.lineAfter.length > longest) return { outcome: 'long-line' };
  if (trigger !== 'idle' && cursor.isInCredential)
    return { outcome: 'excluded', reason: 'the cursor is in a credential' };
  if (trigger !== 'automatic') return undefined;
  if (!suggestInComments && isInComment(cursor)) return { outcome: 'comment' };
  if (!isSomethingMissing(cursor)) return { outcome: 'mid-line' };
  return isInConflict(cursor) ? { outcome: 'conflict' } : undefined;
}
