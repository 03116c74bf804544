import type { Cursor } from '../cursor';
import { scanBrackets } from '../../syntax/brackets';

export interface Insertion {
  text: string;
  /** Units after the cursor that the text writes again, and so replaces. */
  replaced: number;
}

/** The first `>` from `from` on that the text did not open itself and that is no arrow, or -1. */
function closingAngle(text: string, from: number): number {
  let depth = 0;
  for (const { 0: angle, index } of text.slice(from).matchAll(/<|(?<![=-])>/g)) {
    depth += angle === '<' ? 1 : -1;
    if (depth < 0) return from + index;
  }
  return -1;
}

/** Reconciles a suggestion with the closers that end its line, so that nothing is closed twice. */
export function reconcileClosers(cursor: Cursor, text: string): Insertion {
  const { lineBefore, lineAfter } = cursor;
  const { closings, commentAt = Infinity } = scanBrackets(lineBefore + text, cursor, lineBefore.length);
  const code = text.slice(0, commentAt - lineBefore.length);
  const outerClosers = closings
    .filter(({ at, openedAt }) => at >= lineBefore.length && openedAt < lineBefore.length)
    .map(({ at }) => at - lineBefore.length);

  let replaced = 0;
  let from = 0;
  for (const { 0: closer, index } of lineAfter.matchAll(/\S/g)) {
    let at = outerClosers.find((offset) => offset >= from && text[offset] === closer) ?? -1;
    if (closer === '>') at = closingAngle(code, from);
    // Punctuation is not paired. It counts where the suggestion has it next, or among its last closers.
    const lastClosers = replaced > 0 && text[from] === closer ? from : code.search(/[\s)\]}>"'`;,:{]*$/);
    if (/[;,:{]/.test(closer)) at = code.indexOf(closer, Math.max(from, lastClosers));
    if (at < 0) {
      // What the suggestion adds after its last closer would land in front of this one.
      if (replaced > 0 && /[;:{]/.test(closer)) text = text.slice(0, from);
      // The closer would land in the comment. After a bare word, its mark may as well be text or an operator.
      else if (code !== text && /[\s;,)\]}"'`]\s$/.test(code)) text = code.trimEnd();
      break;
    }
    [replaced, from] = [index + 1, at + 1];
  }
  return { text, replaced };
}
