import { partsOf } from '../../syntax/tokens';

/** What a word counts against a name when the text does not have it. */
const MISSING_WORD = -0.2;
const USERS_WEIGHT = 4;

function wordsOf(text: string): string[] {
  return partsOf(text).map((word) => word.toLowerCase());
}

/**
 * The names that share most words with `text`, and that most other files use, first. A word counts for more the later the
 * text has it, and the fewer names do.
 */
export function likeliestFirst<T>(
  items: readonly T[],
  nameOf: (item: T) => string,
  text: string,
  usersOf: (item: T) => number = () => 0,
): T[] {
  const lateness = new Map(wordsOf(text).map((word, index, all) => [word, 1 + (index + 1) / all.length]));
  const words = items.map((item) => wordsOf(nameOf(item)));
  const holders = new Map<string, number>();
  for (const word of words.flat()) holders.set(word, (holders.get(word) ?? 0) + 1);
  const weightOf = (word: string): number =>
    Math.log(1 + items.length / holders.get(word)!) * (lateness.get(word) ?? MISSING_WORD);
  return items
    .map((item, index) => ({
      item,
      score: words[index].reduce((sum, word) => sum + weightOf(word), USERS_WEIGHT * Math.log(1 + usersOf(item))),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
