import { exclusionOf } from '../documents/exclusion';
import { type Cursor, isOnlyClosers } from './cursor';
import type { Outcome, Trigger } from './outcome';

/** UTF-16 units. A longer line is minified code or data. */
const LONGEST_LINE = 2000;

function isInConflict({ above, lineBefore }: Cursor): boolean {
  return [...above, lineBefore].findLast((line) => /^(<{7}|>{7})( |$)/.test(line))?.[0] === '<';
}

/** Why the model is not to run here, if it is not. */
export function refusalAt(
  cursor: Cursor,
  trigger: Trigger,
  isExcluded: (path: string) => boolean,
): Outcome | undefined {
  const reason = exclusionOf(cursor.path, isExcluded);
  if (reason) return { outcome: 'excluded', reason };
  if (cursor.lineBefore.length + cursor.lineAfter.length > LONGEST_LINE) return { outcome: 'long-line' };
  if (trigger !== 'automatic') return undefined;
  if (!isOnlyClosers(cursor.lineAfter)) return { outcome: 'mid-line' };
  return isInConflict(cursor) ? { outcome: 'conflict' } : undefined;
}
