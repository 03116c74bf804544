// Which of the user's changes may have a place in a file, by a quick look at its text.
import type { SourceFile } from '../../documents/history/hunks';
import { isWord } from '../../syntax/tokens';
import { type Example, hasWord, isSameChange, isShownBy, longestOf } from './examples';

/** The latest examples count even where they show the same change. */
const LATEST = 3;
/** An example is recent until so many edits have followed it. */
export const RECENT_EDITS = 6;
const MOST_EXAMPLES = 20;
/** A shorter line, such as `});`, is everywhere. */
const SHORTEST_LINE = 8;
/** Of a longer run of removed tokens, one word is the cue. */
const MOST_TOKENS = 4;

/** What a text has if it has a place for an example. */
export class Cues {
  /** The lines that stood at the example's place. */
  private readonly lines: string[];
  /** The text that it removed from a line, or that stood beside what it added. */
  private readonly parts: string[];
  private readonly inserted?: string;

  /** `home` is the example's file. */
  constructor({ line, oldLines, newLines, substitutions }: Example, home: SourceFile) {
    const beside = [line - 1, line + newLines.length].map((at) => home.lines[at]?.trim() ?? '');
    this.lines = (oldLines.length > 0 ? [longestOf(oldLines)] : beside).filter(({ length }) => length >= SHORTEST_LINE);
    this.parts = substitutions.flatMap(({ removed, before, after, callee }) => {
      if (hasWord(removed))
        return removed.length > MOST_TOKENS ? longestOf(removed.filter(isWord)) : removed.join('').trim();
      return callee ?? [...before.slice(0, MOST_TOKENS), ...after.slice(0, MOST_TOKENS)].find(isWord) ?? [];
    });
    if (oldLines.length === 0) this.inserted = longestOf(newLines);
  }

  hasLine(text: string): boolean {
    return this.lines.some((cue) => text.includes(cue));
  }

  hasPart(text: string): boolean {
    return this.hasLine(text) || this.parts.some((cue) => text.includes(cue));
  }

  /** Undefined unless the example inserted lines. */
  lacksInserted(text: string): boolean | undefined {
    return this.inserted === undefined ? undefined : !text.includes(this.inserted);
  }
}

export function isRepeated(example: Example, examples: readonly Example[]): boolean {
  return examples.some((other) => other.age !== example.age && isSameChange(example, other));
}

/** Lines that were inserted once are new code, and may be half typed. */
export function isNewCode(example: Example, examples: readonly Example[]): boolean {
  return example.oldLines.length === 0 && !isRepeated(example, examples);
}

/** The examples to seek places for in the user's file: one for each recent or repeated change, and the earlier ones whose cues the file has. */
export function telling(
  examples: readonly Example[],
  text: string,
  fileAt: (path: string) => SourceFile | undefined,
): Example[] {
  const tells = (example: Example, index: number): boolean => {
    const [later, cues] = [examples.slice(index + 1), new Cues(example, fileAt(example.path)!)];
    const isChanged = example.oldLines.length > 0;
    if (isNewCode(example, examples)) return false;
    if (later.length < LATEST) return true;
    if (isShownBy(later, example))
      return (
        isChanged &&
        cues.hasLine(text) &&
        !later.some(({ oldLines }) => longestOf(oldLines) === longestOf(example.oldLines))
      );
    const removesWord = example.substitutions.some(({ removed }) => hasWord(removed));
    return (
      example.age < RECENT_EDITS ||
      isRepeated(example, examples) ||
      (removesWord ? cues.hasPart(text) : isChanged && cues.hasLine(text))
    );
  };
  const rankOf = (example: Example): number => Number(example.age < RECENT_EDITS || isRepeated(example, examples));
  return examples
    .filter(tells)
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(-MOST_EXAMPLES);
}
