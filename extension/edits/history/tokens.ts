const TOKEN = /[\p{L}\p{N}\p{M}_$]+|\s+|[=!]==?|[<>:+-]=|=>|->|&&|\|\||::|[^]/gu;

/** Words, runs of spaces, operators and single marks. Joined, they are the line again. */
export function tokensOf(line: string): string[] {
  return line.match(TOKEN) ?? [];
}

export function isWord(token: string | undefined): boolean {
  return /^[\p{L}\p{N}_$]/u.test(token ?? '');
}

export function isSolid(token: string): boolean {
  return /\S/.test(token);
}

export function wordsOf(lines: readonly string[]): string[] {
  return lines.flatMap(tokensOf).filter(isWord);
}

export function wordsOnlyIn(lines: readonly string[], otherLines: readonly string[]): string[] {
  const others = wordsOf(otherLines);
  return wordsOf(lines).filter((word) => !others.includes(word));
}

export function hasRunAt<T>(items: readonly T[], start: number, run: readonly T[]): boolean {
  return run.every((item, index) => items[start + index] === item);
}

export function indexOfRun<T>(items: readonly T[], run: readonly T[]): number {
  return items.findIndex((_, start) => hasRunAt(items, start, run));
}

/** From 0 to 1: the share of their characters that lies in tokens which both lines have. */
export function similarity(first: string, second: string): number {
  const [own, other] = [first, second].map((line) => tokensOf(line).filter(isSolid));
  const total = own.join('').length + other.join('').length;
  let shared = 0;
  for (const token of own) if (other.includes(token)) shared += other.splice(other.indexOf(token), 1)[0].length;
  return total > 0 ? (2 * shared) / total : 0;
}

/** For each bracket and quote that is closed on the line, where the other one is. Within a string there are none. */
export function partnersIn(tokens: readonly string[]): (number | undefined)[] {
  const partners = tokens.map((): number | undefined => undefined);
  const open: number[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const isEnd = (token: string, index: number): boolean =>
      index > at && token === tokens[at] && tokens[index - 1] !== '\\';
    const end = /^["'`]$/.test(tokens[at]) ? tokens.findIndex(isEnd) : -1;
    if (end >= 0 || /^[([{]$/.test(tokens[at])) open.push(at);
    if (end >= 0) at = end;
    const opener = end >= 0 || /^[)\]}]$/.test(tokens[at]) ? open.pop() : undefined;
    if (opener !== undefined) [partners[opener], partners[at]] = [at, opener];
  }
  return partners;
}

/** How many more brackets the line opens than it closes, and whether it leaves a quote open. */
export function balanceOf(line: string): [brackets: number, quotes: number] {
  const count = (marks: RegExp): number => line.match(marks)?.length ?? 0;
  return [count(/[([{]/g) - count(/[)\]}]/g), (count(/"/g) % 2) + 2 * (count(/'/g) % 2)];
}

/** The name before the innermost bracket that is open at `index`, and where that bracket is. */
export function callAround(tokens: readonly string[], index: number): { name: string; opener: number } | undefined {
  for (let at = index - 1, depth = 0; at >= 0; at--) {
    if (/^[)\]}]$/.test(tokens[at])) depth++;
    else if (/^[([{]$/.test(tokens[at]) && depth-- === 0)
      return tokens[at] === '(' && isWord(tokens[at - 1]) ? { name: tokens[at - 1], opener: at } : undefined;
  }
  return undefined;
}

/** Where the bracket at `opener` is closed, if that is on the line. */
export function closerOf(tokens: readonly string[], opener: number): number | undefined {
  for (let at = opener, depth = 0; at < tokens.length; at++) {
    if (/^[([{]$/.test(tokens[at])) depth++;
    else if (/^[)\]}]$/.test(tokens[at]) && --depth === 0) return at;
  }
  return undefined;
}

/** Where the commas are that part what stands in the bracket at `opener`. */
export function commasIn(tokens: readonly string[], opener: number): number[] {
  const end = closerOf(tokens, opener) ?? tokens.length;
  return [...tokens.keys()].filter(
    (at) => at > opener && at < end && tokens[at] === ',' && callAround(tokens, at)?.opener === opener,
  );
}
