// The lines that are like the ones which were just changed.
import { isBlank } from '../../../completion/cursor';
import { type Example, hasWord, isBlock, LONGEST_LINE } from '../../history/examples';
import type { SourceFile } from '../../../documents/history/hunks';
import type { Site } from '../site';
import { RECENT_EDITS } from '../../history/cues';
import { isOperatorChange, rewritesOf } from './rules';
import { twinsOf } from './twins';
import { deletedLines, insertedLines } from './whole-lines';
import { isSolid, isWord, partsOf, similarity } from '../../../syntax/tokens';

/** Of the lines that have one of an example's words, only the nearest are rewritten. */
const MOST_REWRITTEN = 100;
/** In lines: how far an analogy is tried, on how many right below the cursor, and on how many of the nearest and of the likest. */
const ANALOGY = { reach: 200, next: 2, alike: 4 };
const LEAST_SIMILARITY = 0.25;

/** The texts of which a line must have one to be like the example: its words and their parts, its operators, or its pattern's marks. */
function keysOf({ substitutions, pattern }: Example): string[] {
  const words = substitutions.flatMap(({ removed, before, after }) =>
    (hasWord(removed) ? removed : [...before.slice(0, 4), ...after.slice(0, 4)])
      .filter(isWord)
      .flatMap((word) => [word, ...partsOf(word)]),
  );
  const marks = pattern?.from.filter((item) => typeof item === 'string') ?? [];
  const operators = substitutions.filter(isOperatorChange).map(({ removed }) => removed[0]);
  return [...words, ...operators, ...(hasWord(marks) ? [] : marks.filter(isSolid).slice(0, 1))];
}

/** The lines that an analogy is tried on, since it gives a text for nearly any: the next few, and like ones nearby. */
function linesForAnalogy(
  lines: readonly string[],
  example: Example,
  numbers: readonly number[],
  from: number,
): number[] {
  const near = numbers
    .filter((line) => Math.abs(line - from) <= ANALOGY.reach && !isBlank(lines[line]))
    .map((line) => ({ line, score: similarity(lines[line], example.oldLines[0]) }));
  const below = near.filter(({ line }) => line > from);
  const isAlike = ({ score }: { score: number }): boolean => score >= LEAST_SIMILARITY;
  return [
    ...below.slice(0, example.age < 2 ? ANALOGY.next : 0),
    ...below.filter(isAlike).slice(0, ANALOGY.alike),
    ...near
      .filter(isAlike)
      .sort((a, b) => b.score - a.score)
      .slice(0, ANALOGY.alike),
  ].map(({ line }) => line);
}

/** In the order of the text. */
function nearest(numbers: readonly number[], from: number): number[] {
  const byDistance = numbers.toSorted((a, b) => Math.abs(a - from) - Math.abs(b - from));
  return byDistance.slice(0, MOST_REWRITTEN).sort((a, b) => a - b);
}

function changedLines({ path, lines }: SourceFile, example: Example, numbers: readonly number[], from: number): Site[] {
  const keys = keysOf(example);
  const alike = new Set(
    example.age < RECENT_EDITS && example.path === path ? linesForAnalogy(lines, example, numbers, from) : [],
  );
  const keyed = numbers.filter((line) => alike.has(line) || keys.some((key) => lines[line].includes(key)));
  return nearest(keyed, from).flatMap((line) =>
    rewritesOf(lines[line], example, alike.has(line)).map(({ text, likeness: kind, context, share }) => ({
      path,
      line,
      oldLines: [lines[line]],
      newLines: [text],
      example,
      kind,
      context,
      share,
      similarity: similarity(lines[line], example.oldLines[0]),
    })),
  );
}

/** Among the lines with these `numbers`, with the cursor on line `from`. `home` is the example's file. */
export function placesLike(
  example: Example,
  file: SourceFile,
  numbers: readonly number[],
  from: number,
  home: SourceFile,
): Site[] {
  const short = numbers.filter((line) => file.lines[line].length <= LONGEST_LINE);
  if (example.substitutions.length > 0) return changedLines(file, example, short, from);
  if (isBlock(example)) return twinsOf(example, file, short);
  const places =
    example.newLines.length === 0 ? deletedLines(file, example, short) : insertedLines(file, example, short, home);
  const kept = new Set(
    nearest(
      places.map(({ line }) => line),
      from,
    ),
  );
  return places.filter(({ line }) => kept.has(line));
}
