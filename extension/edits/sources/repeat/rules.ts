// What an example would make of another line, without a model.
import { byAnalogy } from './analogy';
import { type Example, hasWord, type Substitution } from '../../history/examples';
import { fill } from './templates';
import { balanceOf, callAround, closerOf, commasIn, hasRunAt, isSolid, isWord, tokensOf } from '../../history/tokens';

/** How a line is like an example: by the tokens that were removed, the function that is called, the tokens around, a part of a word, its template, or its whole shape. */
export type Likeness = 'tokens' | 'call' | 'context' | 'part' | 'template' | 'analogy';

export interface Draft {
  text: string;
  likeness: Likeness;
  /** Tokens beside the change that agree with the example's. */
  context: number;
  /** The share of the example's substitutions that were made. */
  share: number;
}

interface Site {
  start: number;
  length: number;
  added: readonly string[];
  likeness: Likeness;
  context: number;
}

const MOST_CONTEXT = 4;
const SUBWORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|[^]/gu;

function agreeing(own: readonly string[], other: readonly string[]): string[] {
  const count = own.slice(0, MOST_CONTEXT).findIndex((token, index) => token !== other[index]);
  return own.slice(0, count < 0 ? MOST_CONTEXT : count);
}

/** Where the line has the tokens that were removed. Marks alone, or nothing, need a word beside them that agrees too. */
function sitesByTokens(tokens: readonly string[], { removed, added, before, after, isSpaced }: Substitution): Site[] {
  const sites = [...tokens.keys(), tokens.length].flatMap((start) => {
    if (!hasRunAt(tokens, start, removed)) return [];
    const [left, right] = [tokens.slice(0, start).reverse(), tokens.slice(start + removed.length)].map((side) =>
      side.filter(isSolid),
    );
    const context = [...agreeing(before, left), ...agreeing(after, right)];
    const edges = Number(before.length + left.length === 0) + Number(after.length + right.length === 0);
    const likeness: Likeness = hasWord(removed) ? 'tokens' : 'context';
    const isDone =
      added.join('').includes(removed.join('')) && tokens.join('').includes(added.join('').trim()) && hasWord(added);
    return isDone || !hasWord([...removed, ...context])
      ? []
      : { start, length: removed.length, added, likeness, context: context.length + edges };
  });
  if (hasWord(removed)) return sites;
  const spacedAlike = sites.filter(({ start }) => isSolid(tokens[start - 1] ?? 'x') !== isSpaced);
  return spacedAlike.sort((a, b) => b.context - a.context).slice(0, 1);
}

/** A parameter that was added to a signature is passed by its name. */
function asArgument(added: readonly string[]): string {
  return added
    .join('')
    .replace(/^[,\s]+|[,\s]+$/g, '')
    .replace(/^(\w+)(\??:.*| [\w*.[\]]+)$/, '$1');
}

/** Whether a comma or the closing bracket ends the tokens. */
function endsArgument(tokens: readonly string[], after: readonly string[]): boolean {
  return tokens.findLast(isSolid) === ',' || after[0] === ')';
}

function isKeywordArgument(text: string): boolean {
  return /^\s*(\w+=[^=]|\*\*)/.test(text);
}

/** In each call of the function that has gained an argument: at its end, or else at the same position. */
function sitesInCalls(tokens: readonly string[], { removed, added, before, after, callee }: Substitution): Site[] {
  const argument = asArgument(added);
  const isWhole = added[0] === ',' ? /^[),]$/.test(after[0]) : /^[(,]$/.test(before[0]) && endsArgument(added, after);
  if (!callee || removed.length > 0 || !isWhole) return [];
  const head = [...before.toReversed(), ')'];
  const position = commasIn(head, callAround(head, before.length)!.opener).length + Number(added[0] === ',');
  return [...tokens.keys()].flatMap((at) => {
    const closer = tokens[at] === callee && tokens[at + 1] === '(' ? closerOf(tokens, at + 1) : undefined;
    if (closer === undefined || tokens.slice(at, closer).join('').includes(argument)) return [];
    const openers = [at + 1, ...commasIn(tokens, at + 1)];
    const start = after[0] === ')' ? closer : position === 0 ? at + 2 : [...openers, closer][position];
    const followsKeyword = openers.some(
      (opener) => opener < start && isKeywordArgument(tokens.slice(opener + 1, start).join('')),
    );
    if (start === undefined || (followsKeyword && !isKeywordArgument(argument))) return [];
    const text = closer === at + 2 ? argument : start === at + 2 ? `${argument}, ` : `, ${argument}`;
    return { start, length: 0, added: [text], likeness: 'call' as const, context: 0 };
  });
}

/** The argument at the position from which the function has lost one. */
function sitesOfLostArgument(
  tokens: readonly string[],
  { removed, added, before, after, callee }: Substitution,
): Site[] {
  const isWhole =
    (removed[0] === ',' || /^[(,]$/.test(before[0])) && (endsArgument(removed, after) || after[0] === ',');
  const isOne = removed.filter((token) => token === ',').length === Number(before[0] !== '(' || after[0] !== ')');
  if (!callee || added.length > 0 || !isWhole || !isOne) return [];
  const head = [...before.toReversed(), ...removed.filter(isSolid), ...after];
  const own = commasIn(head, callAround(head, before.length)!.opener);
  const position = own.filter((at) => at < before.length + Number(removed[0] === ',')).length;
  return [...tokens.keys()].flatMap((at) => {
    const closer = tokens[at] === callee && tokens[at + 1] === '(' ? closerOf(tokens, at + 1) : undefined;
    const commas = closer === undefined || closer === at + 2 ? undefined : commasIn(tokens, at + 1);
    if (!commas || commas.length !== own.length) return [];
    const [start, end] =
      position > 0
        ? [commas[position - 1], commas[position] ?? closer]
        : [at + 2, commas.length > 0 ? commas[0] + 2 : closer!];
    return { start, length: end - start, added: [], likeness: 'call' as const, context: 0 };
  });
}

/** In other words that have the part of a word which was changed, as `userName` has where `userId` became `accountId`. */
function sitesInWords(tokens: readonly string[], { removed, added }: Substitution): Site[] {
  if (removed.length !== 1 || added.length !== 1 || !isWord(removed[0]) || !isWord(added[0])) return [];
  const [old, now] = [removed[0], added[0]].map((word): string[] => word.match(SUBWORD)!);
  while (old.length > 1 && now.length > 0 && old[0] === now[0]) [old, now].forEach((parts) => parts.shift());
  while (old.length > 1 && now.length > 0 && old.at(-1) === now.at(-1)) [old, now].forEach((parts) => parts.pop());
  const [from, to] = [old.join(''), now.join('')];
  return [...tokens.entries()].flatMap(([start, token]) =>
    from.length >= 3 && token.includes(from) && token !== added[0] && !(to && to.includes(from) && token.includes(to))
      ? { start, length: 1, added: [token.replace(from, () => to)], likeness: 'part' as const, context: 0 }
      : [],
  );
}

/** The line with those of the substitutions made that it has a place for. */
function substituted(line: string, substitutions: readonly Substitution[]): Draft | undefined {
  const tokens = tokensOf(line.trim());
  const found = substitutions
    .map(
      (one) =>
        [sitesInCalls, sitesOfLostArgument, sitesByTokens, sitesInWords]
          .map((find) => find(tokens, one))
          .find(({ length }) => length > 0) ?? [],
    )
    .filter(({ length }) => length > 0);
  const sites = found.flat().sort((a, b) => b.start - a.start);
  if (sites.length === 0) return undefined;
  let free = Infinity;
  for (const { start, length, added } of sites) {
    if (start + length > free || start === free) continue;
    tokens.splice(start, length, ...added);
    free = start;
  }
  const order: Likeness[] = ['tokens', 'call', 'context', 'part'];
  return {
    text: line.replace(line.trim(), () => tokens.join('')),
    likeness: order.find((likeness) => sites.some((site) => site.likeness === likeness))!,
    context: Math.max(...sites.map(({ context }) => context)),
    share: found.length / substitutions.length,
  };
}

/** What the example's substitutions, its template and an analogy make of the line. None may leave other brackets or quotes open than the example did. */
export function rewritesOf(line: string, { substitutions, template, old, now }: Example, triesAnalogy = true): Draft[] {
  const shift = (from: string, to: string): string => {
    const [before, after] = [from, to].map(balanceOf);
    return `${after[0] - before[0]} ${after[1] ^ before[1]}`;
  };
  const analogy = triesAnalogy && substitutions.length > 0 ? byAnalogy(line, old[0], now[0]) : undefined;
  const all = [
    substituted(line, substitutions),
    template && { text: fill(line, template), likeness: 'template' as const, context: 0, share: 1 },
    analogy && { ...analogy, likeness: 'analogy' as const },
  ];
  return all.filter(
    (one): one is Draft => one !== undefined && one.text !== line && shift(line, one.text) === shift(old[0], now[0]),
  );
}
