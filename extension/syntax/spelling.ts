// One name in its several spellings: `maxSize`, `MAX_SIZE`, `"max-size"` and `getMaxSize`.
import type { Range } from './scopes/model';

const PART = /\p{Lu}?\p{Ll}+\p{N}*|\p{Lu}+\p{N}*(?!\p{Ll})|[\p{L}\p{N}][\p{Lo}\p{M}\p{N}]*/gu;
/** A shorter name, such as `id`, is too often a part of an unrelated one. */
const SHORTEST_INNER = 3;

/** All parts of a name, in lower case. */
export function lowerPartsOf(name: string): string[] {
  return (name.match(PART) ?? []).map((part) => part.toLowerCase());
}

/** Where the text has the name in any spelling, whole or as parts of a longer name. */
export function mentionsOf(name: string, text: string): Range[] {
  const parts = lowerPartsOf(name);
  if (parts.length === 0) return [];
  const isBoundary = (at: number): boolean => {
    const pair = `${text[at - 1] ?? ' '}${text[at] ?? ' '}`;
    if (name.length < SHORTEST_INNER) return !/[\p{L}\p{N}\p{M}]{2}/u.test(pair);
    return /[^\p{L}\p{N}\p{M}]|[\p{Ll}\p{N}]\p{Lu}/u.test(pair);
  };
  return [...text.matchAll(new RegExp(parts.join('[_-]?'), 'giu'))]
    .map(({ 0: found, index }) => ({ start: index, end: index + found.length }))
    .filter(({ start, end }) => isBoundary(start) && isBoundary(end));
}

function capitalised(part: string): string {
  return part.charAt(0).toUpperCase() + part.slice(1);
}

/** `name`, spelt as `mention` spells the name `original`. */
function speltLike(name: string, original: string, mention: string): string {
  if (mention === original) return name;
  if (mention === capitalised(original)) return capitalised(name);
  const [parts, separator] = [lowerPartsOf(name), /[_-]/.exec(mention)?.[0]];
  const isOnePart = lowerPartsOf(original).length === 1;
  if (mention === mention.toUpperCase()) return parts.join(separator ?? (isOnePart ? '_' : '')).toUpperCase();
  if (mention === mention.toLowerCase()) return parts.join(separator ?? (isOnePart ? '_' : ''));
  const isCapital = mention === capitalised(mention);
  return parts.map((part, index) => (index > 0 || isCapital ? capitalised(part) : part)).join(separator ?? '');
}

/** The text with each mention of `from` made one of `to`, in the same spelling. */
export function respeltIn(text: string, from: string, to: string): string {
  return mentionsOf(from, text).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + speltLike(to, from, text.slice(start, end)) + rest.slice(end),
    text,
  );
}

/** The names without the parts that all of them start or end with, as `RED` of `COLOR_RED`. */
export function withoutSharedParts(names: readonly string[]): string[] {
  const lists = names.map((name) => [...name.matchAll(PART)]);
  const share = (at: number): boolean =>
    lists.length > 2 && lists.every((parts) => parts.length > 1 && parts.at(at)![0] === lists[0].at(at)![0]);
  while (share(0)) lists.forEach((parts) => parts.shift());
  while (share(-1)) lists.forEach((parts) => parts.pop());
  return lists.map((parts, index) =>
    parts.length === 0 || parts.length === names[index].match(PART)!.length
      ? names[index]
      : names[index].slice(parts[0].index, parts.at(-1)!.index + parts.at(-1)![0].length),
  );
}
