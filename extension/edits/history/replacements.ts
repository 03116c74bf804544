import { isWord, tokensOf } from '../../syntax/tokens';

/** The word `to`, at this column of the new line, stands where `from` did. */
export interface Replacement {
  column: number;
  from: string;
  to: string;
  /** The old word stays as its key, as where `{ a }` became `{ a: b }`. */
  isKeyed?: boolean;
}

/** How many of the new tokens are a key for the item that the old ones start with: `size = ` before `box.size`. */
function keyLength(oldTokens: readonly string[], newTokens: readonly string[]): number {
  const [item, start] = [oldTokens.slice(0, 16).join(''), newTokens.slice(0, 4).join('')];
  const key = /^(?:[\w$]+\??\.)*([\w$]+)\s*(?:[,)}]|$)/.exec(item)?.[1];
  const written = key && [`${key}: `, `${key} = `].find((text) => start.startsWith(text));
  return written ? tokensOf(written).length : 0;
}

/** The words that were replaced in a line, if nothing else has changed. `{ a }` may have become `{ a: b }`, `{ a = b }` or `{ b: a }`. */
export function replacementsIn(oldLine: string, newLine: string): Replacement[] {
  const [oldTokens, newTokens] = [tokensOf(oldLine), tokensOf(newLine)];
  const columnOf = (index: number): number => newTokens.slice(0, index).join('').length;
  const found: Replacement[] = [];
  let [next, isKeyed] = [0, false];
  for (const [index, from] of oldTokens.entries()) {
    // Ruby's shorthand is `a:`.
    if (
      from === ':' &&
      /^:( ?[,)}]|$)/.test(oldTokens.slice(index, index + 3).join('')) &&
      isWord(newTokens[next + 2])
    ) {
      found.push({ column: columnOf(next + 2), from: oldTokens[index - 1] ?? '', to: newTokens[next + 2] });
      next += 3;
      continue;
    }
    const skipped = keyLength(oldTokens.slice(index), newTokens.slice(next));
    [next, isKeyed] = [next + skipped, isKeyed || skipped > 0];
    if (newTokens[next] !== from) {
      if (!isWord(from) || !isWord(newTokens[next])) return [];
      found.push({ column: columnOf(next), from, to: newTokens[next], isKeyed });
    }
    const keepsValue = oldTokens[index + 1] !== ':' && newTokens[next + 1] === ':' && newTokens[next + 3] === from;
    next += isWord(from) && keepsValue ? 4 : 1;
  }
  return next === newTokens.length ? found : [];
}
