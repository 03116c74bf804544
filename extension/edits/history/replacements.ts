import { isWord, tokensOf } from '../../syntax/tokens';

/** The word `to`, at this column of the new line, stands where `from` did. */
export interface Replacement {
  column: number;
  from: string;
  to: string;
}

/** The words that were replaced in a line, if nothing else has changed. `{ a }` may have become `{ a: b }` or `{ b: a }`. */
export function replacementsIn(oldLine: string, newLine: string): Replacement[] {
  const [oldLines, newLines] = [tokensOf(oldLine), tokensOf(newLine)];
  const found: Replacement[] = [];
  let next = 0;
  for (const [index, from] of oldLines.entries()) {
    // Ruby's shorthand is `a:`.
    if (from === ':' && /^:( ?[,)}]|$)/.test(oldLines.slice(index, index + 3).join('')) && isWord(newLines[next + 2])) {
      found.push({
        column: newLines.slice(0, next + 2).join('').length,
        from: oldLines[index - 1] ?? '',
        to: newLines[next + 2],
      });
      next += 3;
      continue;
    }
    const isSpeltOut =
      isWord(from) &&
      oldLines[index + 1] !== ':' &&
      newLines[next + 1] === ':' &&
      [newLines[next], newLines[next + 3]].includes(from);
    const at = isSpeltOut && newLines[next] === from ? next + 3 : next;
    if (newLines[at] !== from) {
      if (!isWord(from) || !isWord(newLines[at])) return [];
      found.push({ column: newLines.slice(0, at).join('').length, from, to: newLines[at] });
    }
    next += isSpeltOut ? 4 : 1;
  }
  return next === newLines.length ? found : [];
}
