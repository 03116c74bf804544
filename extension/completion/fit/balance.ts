import type { Cursor } from '../cursor';
import { scanBrackets } from '../../syntax/brackets';
import type { Insertion } from './closers';

/** Whether the insertion leaves a line that had its closers with one too many or too few, or crosses two brackets. */
export function breaksBrackets(cursor: Cursor, { text, replaced }: Insertion): boolean {
  const { lineBefore, lineAfter } = cursor;
  const before = scanBrackets(lineBefore + lineAfter, cursor, lineBefore.length);
  const changed = lineBefore + text + lineAfter.slice(replaced);
  const after = scanBrackets(changed, cursor, lineBefore.length);
  if (after.isCrossed) return !before.isCrossed;
  // At the end of a line, later lines may close what is opened, and earlier ones may have opened what is closed.
  if (!/[)\]}"'`]/.test(lineAfter)) return false;
  const unopened = [before, after].map((scan) => scan.closings.filter(({ openedAt }) => openedAt < 0).length);
  // A line may end by opening a block, as in `if (▌)` with `ready) {`.
  const leftOpen = after.open.filter((at) => at < changed.trimEnd().length - 1 || changed[at] !== '{');
  return leftOpen.length > before.open.length || unopened[1] > unopened[0];
}
