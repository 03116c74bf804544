// What an example would make of another line, without a model.
import { LRUCache } from 'lru-cache';
import { byAnalogy } from './analogy';
import { type Example, hasWord, type Substitution } from '../../history/examples';
import { fill } from './patterns';
import { balanceOf } from '../../../syntax/brackets';
import { languageOf } from '../../../syntax/languages/list';
import { hasRunAt, isSolid, isWord, tokensOf } from '../../../syntax/tokens';

/** How a line is like an example: by the tokens that were removed, the tokens around, a part of a word, its pattern, or its whole shape. */
export type Likeness = 'tokens' | 'context' | 'part' | 'pattern' | 'analogy';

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

function agreeing(first: readonly string[], second: readonly string[]): string[] {
  const count = first.slice(0, MOST_CONTEXT).findIndex((token, index) => token !== second[index]);
  return first.slice(0, count < 0 ? MOST_CONTEXT : count);
}

/** The nearest tokens that are no spaces, from `start` in the given direction. */
function solidFrom(tokens: readonly string[], start: number, direction: 1 | -1): string[] {
  const found: string[] = [];
  for (let at = start; at in tokens && found.length < MOST_CONTEXT; at += direction)
    if (isSolid(tokens[at])) found.push(tokens[at]);
  return found;
}

/** Whether one mark took the place of another, as `===` of `==`, or one quote of the other. */
export function isOperatorChange({ removed, added }: Pick<Substitution, 'removed' | 'added'>): boolean {
  return [removed, added].every(
    (tokens) => tokens.length === 1 && isSolid(tokens[0]) && !/[\w()[\]{},.]/.test(tokens[0]),
  );
}

/** Where the line has the tokens that were removed. Other marks than an operator, or nothing, need a word beside them that agrees too. */
function sitesByTokens(tokens: readonly string[], { removed, added, before, after, isSpaced }: Substitution): Site[] {
  const isDone =
    added.join('').includes(removed.join('')) && tokens.join('').includes(added.join('').trim()) && hasWord(added);
  const isNamed = hasWord(removed) || isOperatorChange({ removed, added });
  const starts = isDone ? [] : [...tokens.keys(), tokens.length].filter((start) => hasRunAt(tokens, start, removed));
  const sites = starts.flatMap((start) => {
    const [left, right] = [solidFrom(tokens, start - 1, -1), solidFrom(tokens, start + removed.length, 1)];
    const context = [...agreeing(before, left), ...agreeing(after, right)];
    const edges = Number(before.length + left.length === 0) + Number(after.length + right.length === 0);
    const likeness: Likeness = isNamed ? 'tokens' : 'context';
    return isNamed || hasWord(context)
      ? { start, length: removed.length, added, likeness, context: context.length + edges }
      : [];
  });
  if (isNamed) return sites;
  const spacedAlike = sites.filter(({ start }) => isSolid(tokens[start - 1] ?? 'x') !== isSpaced);
  return spacedAlike.sort((a, b) => b.context - a.context).slice(0, 1);
}

/** In other words that have the part of a word which was changed, as `userName` has where `userId` became `accountId`. */
function sitesInWords(tokens: readonly string[], { removed, added }: Substitution): Site[] {
  if (removed.length !== 1 || added.length !== 1 || !isWord(removed[0]) || !isWord(added[0])) return [];
  const [oldLines, newLines] = [removed[0], added[0]].map((word): string[] => word.match(SUBWORD)!);
  while (oldLines.length > 1 && newLines.length > 0 && oldLines[0] === newLines[0])
    [oldLines, newLines].forEach((parts) => parts.shift());
  while (oldLines.length > 1 && newLines.length > 0 && oldLines.at(-1) === newLines.at(-1))
    [oldLines, newLines].forEach((parts) => parts.pop());
  const [from, to] = [oldLines.join(''), newLines.join('')];
  return [...tokens.entries()].flatMap(([start, token]) =>
    from.length >= 3 && token.includes(from) && token !== added[0] && !(to && to.includes(from) && token.includes(to))
      ? { start, length: 1, added: [token.replace(from, () => to)], likeness: 'part' as const, context: 0 }
      : [],
  );
}

/** The line with those of the substitutions made that it has a place for. If it `isSparing`, only where the most tokens around agree. */
function substituted(line: string, substitutions: readonly Substitution[], isSparing = false): Draft | undefined {
  const tokens = tokensOf(line.trim());
  const found = substitutions
    .map(
      (substitution) =>
        [sitesByTokens, sitesInWords].map((find) => find(tokens, substitution)).find(({ length }) => length > 0) ?? [],
    )
    .filter(({ length }) => length > 0);
  const best = Math.max(...found.flat().map(({ context }) => context));
  const sites = found
    .flat()
    .filter(({ context }) => !isSparing || context === best)
    .sort((a, b) => b.start - a.start);
  if (sites.length === 0) return undefined;
  let free = Infinity;
  for (const { start, length, added } of sites) {
    if (start + length > free || start === free) continue;
    tokens.splice(start, length, ...added);
    free = start;
  }
  const order: Likeness[] = ['tokens', 'context', 'part'];
  return {
    text: line.replace(line.trim(), () => tokens.join('')),
    likeness: order.find((likeness) => sites.some((site) => site.likeness === likeness))!,
    context: Math.max(...sites.map(({ context }) => context)),
    share: (found.length / substitutions.length) * (sites.length / found.flat().length),
  };
}

/** None may leave other brackets or quotes open than the example did. */
function draftsOf(line: string, example: Example, triesAnalogy: boolean): Draft[] {
  const { substitutions, pattern, oldLines, newLines } = example;
  const shift = (from: string, to: string): number => balanceOf(to, example) - balanceOf(from, example);
  const analogy = triesAnalogy ? byAnalogy(line, oldLines[0], newLines[0]) : undefined;
  const mayMatch = pattern?.from.every((item) => typeof item !== 'string' || line.includes(item));
  const all = [
    line.trim() === oldLines[0].trim() && {
      text: line.replace(line.trim(), () => newLines[0].trim()),
      likeness: 'tokens' as const,
      context: 2 * MOST_CONTEXT,
      share: 1,
    },
    substituted(line, substitutions),
    pattern && mayMatch && { text: fill(line, pattern, example), likeness: 'pattern' as const, context: 0, share: 1 },
    analogy && { ...analogy, likeness: 'analogy' as const },
    substituted(line, substitutions, true),
  ];
  return all.filter(
    (draft): draft is Draft =>
      !!draft && draft.text !== line && shift(line, draft.text) === shift(oldLines[0], newLines[0]),
  );
}

/** One request after another tries the same examples on the same lines. */
const drafts = new LRUCache<string, Draft[]>({ max: 20_000 });

/** What the example's substitutions, its pattern and an analogy make of the line. */
export function rewritesOf(line: string, example: Example, triesAnalogy = true): Draft[] {
  if (example.substitutions.length === 0) return [];
  const key = [languageOf(example).ids[0], example.oldLines[0], example.newLines[0], line, triesAnalogy].join('\n');
  return drafts.get(key) ?? drafts.set(key, draftsOf(line, example, triesAnalogy)).get(key)!;
}
