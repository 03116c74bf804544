import { isWord, tokensOf } from '../../syntax/tokens';

/** The word `to`, at this column of the new line, stands where `from` did. */
export interface Replacement {
  column: number;
  from: string;
  to: string;
}

/** The words that were replaced in a line, if nothing else has changed. `{ a }` may have become `{ a: b }` or `{ b: a }`. */
export function replacementsIn(oldLine: string, newLine: string): Replacement[] {
  const [old, now] = [tokensOf(oldLine), tokensOf(newLine)];
  const found: Replacement[] = [];
  let next = 0;
  for (const [index, from] of old.entries()) {
    // Ruby's shorthand is `a:`.
    if (from === ':' && /^:( ?[,)}]|$)/.test(old.slice(index, index + 3).join('')) && isWord(now[next + 2])) {
      found.push({ column: now.slice(0, next + 2).join('').length, from: old[index - 1] ?? '', to: now[next + 2] });
      next += 3;
      continue;
    }
    const isSpeltOut =
      isWord(from) && old[index + 1] !== ':' && now[next + 1] === ':' && [now[next], now[next + 3]].includes(from);
    const at = isSpeltOut && now[next] === from ? next + 3 : next;
    if (now[at] !== from) {
      if (!isWord(from) || !isWord(now[at])) return [];
      found.push({ column: now.slice(0, at).join('').length, from, to: now[at] });
    }
    next += isSpeltOut ? 4 : 1;
  }
  return next === now.length ? found : [];
}
