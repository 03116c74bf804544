// The words and marks of a line, in any language.
import { LRUCache } from 'lru-cache';

const TOKEN = /[\p{L}\p{N}\p{M}_$]+|\s+|[=!]==?|[<>:+-]=|=>|->|&&|\|\||::|[^]/gu;

/** Words, runs of spaces, operators and single marks. Joined, they are the line again. */
export function tokensOf(line: string): string[] {
  return line.match(TOKEN) ?? [];
}

const WHOLE =
  /\d\w*\.\d\w*|[\p{L}\p{N}\p{M}_$]+(?:['’-][\p{L}\p{N}\p{M}_$]+)*|\s+|[-+*/%<>=!&|^~?:.]+|(["'`])\1\1|[^]/gu;

/** As `tokensOf`, but what a reader takes in as one is one: `don't`, `font-size`, `0.5`, `++` and `"""`. */
export function wholesOf(text: string): string[] {
  return text.match(WHOLE) ?? [];
}

export function isWord(token: string | undefined): boolean {
  return /^[\p{L}\p{N}_$]/u.test(token ?? '');
}

export function isSolid(token: string): boolean {
  return token.trim() !== '';
}

export function wordsOf(lines: readonly string[]): string[] {
  return lines.join('\n').match(/[\p{L}\p{N}_$][\p{L}\p{N}\p{M}_$]*/gu) ?? [];
}

/** The parts of three letters or more in names such as `maxRetries` and `MAX_RETRIES`. */
export function partsOf(text: string): string[] {
  return text.match(/\p{Lu}?\p{Ll}{2,}|\p{Lu}{3,}/gu) ?? [];
}

export function wordsOnlyIn(lines: readonly string[], otherLines: readonly string[]): string[] {
  const others = wordsOf(otherLines);
  return wordsOf(lines).filter((word) => !others.includes(word));
}

/** The text with every word made the same. */
export function shapeOf(text: string): string {
  return tokensOf(text.trim())
    .map((token) => (isWord(token) ? 'x' : token))
    .join('');
}

export function hasRunAt<T>(items: readonly T[], start: number, run: readonly T[]): boolean {
  return run.every((item, index) => items[start + index] === item);
}

export function indexOfRun<T>(items: readonly T[], run: readonly T[]): number {
  return items.findIndex((_, start) => hasRunAt(items, start, run));
}

/** A search compares each line with several others. */
const solidTokens = new LRUCache<string, readonly string[]>({
  maxSize: 2 ** 19,
  sizeCalculation: (_, line) => line.length + 16,
  memoMethod: (line) => tokensOf(line).filter(isSolid).sort(),
});

/** From 0 to 1: the share of their characters that lies in tokens which both lines have. */
export function similarity(first: string, second: string): number {
  const [firstTokens, secondTokens] = [solidTokens.memo(first), solidTokens.memo(second)];
  let [shared, total, at] = [0, 0, 0];
  for (const token of firstTokens) {
    while (at < secondTokens.length && secondTokens[at] < token) at++;
    if (secondTokens[at] === token) shared += secondTokens[at++].length;
    total += token.length;
  }
  for (const token of secondTokens) total += token.length;
  return total > 0 ? (2 * shared) / total : 0;
}
