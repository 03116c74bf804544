// The lines that are like the ones which were just changed.
import { indentOf, isBlank } from '../../../completion/cursor';
import { type Example, hasWord, isBlock, LONGEST_LINE, MOST_LINES } from '../../history/examples';
import type { SourceFile } from '../../../documents/history/hunks';
import type { Site } from '../site';
import { carriedOver } from './analogy';
import { rewritesOf } from './rules';
import { shifted, twinsOf } from './twins';
import { isSolid, isWord, partsOf, similarity, tokensOf } from '../../../syntax/tokens';

/** Of the lines that have one of an example's words, only the nearest are rewritten. */
const MOST_REWRITTEN = 100;
const LEAST_SIMILARITY = { deletion: 0.5, insertion: 0.55, analogy: 0.25 };
/** In lines: how far an analogy is tried, on how many right below the cursor, and on how many of the nearest and of the likest. */
const ANALOGY = { reach: 200, next: 2, alike: 4 };

/** The texts of which a line must have one to be like the example: its words and their parts, or its pattern's marks. */
function keysOf({ substitutions, pattern }: Example): string[] {
  const words = substitutions.flatMap(({ removed, before, after }) =>
    (hasWord(removed) ? removed : [...before.slice(0, 4), ...after.slice(0, 4)])
      .filter(isWord)
      .flatMap((word) => [word, ...partsOf(word)]),
  );
  const marks = pattern?.from.filter((item) => typeof item === 'string') ?? [];
  return [...words, ...(hasWord(marks) ? [] : marks.filter(isSolid).slice(0, 1))];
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
  const isAlike = ({ score }: { score: number }): boolean => score >= LEAST_SIMILARITY.analogy;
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
  const alike = new Set(linesForAnalogy(lines, example, numbers, from));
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

/** The same lines again, or one line that is like a deleted one. */
function deletedLines({ path, lines }: SourceFile, example: Example, numbers: readonly number[]): Site[] {
  const { oldLines } = example;
  if (oldLines.length > MOST_LINES) return [];
  const words = tokensOf(oldLines.join(' ')).filter(isWord);
  return numbers.flatMap((line) => {
    if (!words.some((word) => lines[line].includes(word))) return [];
    const candidate = lines.slice(line, line + oldLines.length);
    const isWhole =
      candidate.length === oldLines.length &&
      candidate.every((text, at) => text.trim() === oldLines[at].trim() || similarity(text, oldLines[at]) > 0.7);
    const score = isWhole
      ? similarity(candidate.join(' '), oldLines.join(' '))
      : Math.max(...oldLines.map((text) => similarity(lines[line], text)));
    if (score < LEAST_SIMILARITY.deletion) return [];
    return {
      path,
      line,
      oldLines: isWhole ? candidate : [lines[line]],
      newLines: [],
      example,
      kind: 'deletion' as const,
      context: 0,
      share: isWhole ? 1 : 1 / oldLines.length,
      similarity: score,
    };
  });
}

/** Below a line that is like the one above the insertion, or above one that is like the line below it. */
function insertedLines(
  { path, lines }: SourceFile,
  example: Example,
  numbers: readonly number[],
  nearby: readonly string[],
): Site[] {
  const { newLines } = example;
  if (newLines.length > MOST_LINES) return [];
  const neighbours = [nearby[example.line - 1] ?? '', nearby[example.line + newLines.length] ?? ''];
  return numbers.flatMap((line) => {
    const sides = [lines[line - 1] ?? '', lines[line]];
    const scores = sides.map((text, side) =>
      /\w\w/.test(text) && text.length <= LONGEST_LINE ? similarity(text, neighbours[side]) : 0,
    );
    const side = scores[0] >= scores[1] ? 0 : 1;
    if (scores[side] < LEAST_SIMILARITY.insertion || line === 0) return [];
    const moved = shifted(newLines, indentOf(neighbours[side]), indentOf(sides[side]));
    const carry = (text: string): string => carriedOver(text, neighbours[side], sides[side]);
    const carried = carry(moved.join('\n')).split('\n');
    const around = lines
      .slice(Math.max(0, line - 3 - moved.length), line + 3 + moved.length)
      .map((text) => text.trim());
    const isThere = (draft: readonly string[]): boolean =>
      draft.every((text) => around.includes(text.trim()) || isBlank(text));
    if ([moved, carried].some(isThere)) return [];
    const site = { path, line, oldLines: [], example, kind: 'insertion' as const, context: side };
    const likeness = { share: Math.min(...scores), similarity: scores[side] };
    if (carried.join() === moved.join()) return { ...site, ...likeness, newLines: moved };
    return [
      { ...site, ...likeness, newLines: carried, fidelity: similarity(carry(neighbours[side]), sides[side]) },
      { ...site, ...likeness, newLines: moved, fidelity: 0 },
    ];
  });
}

/** Among the lines with these `numbers`, with the cursor on line `from`. `exampleFile` are the lines of the example's file, where they are at hand. */
export function placesLike(
  example: Example,
  file: SourceFile,
  numbers: readonly number[],
  from: number,
  exampleFile?: readonly string[],
): Site[] {
  const short = numbers.filter((line) => file.lines[line].length <= LONGEST_LINE);
  if (example.substitutions.length > 0) return changedLines(file, example, short, from);
  if (isBlock(example)) return twinsOf(example, file, short);
  const places =
    example.newLines.length === 0
      ? deletedLines(file, example, short)
      : exampleFile && insertedLines(file, example, short, exampleFile);
  const kept = new Set(nearest(places?.map(({ line }) => line) ?? [], from));
  return places?.filter(({ line }) => kept.has(line)) ?? [];
}
