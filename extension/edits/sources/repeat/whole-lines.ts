// Lines that were deleted or inserted, and the places where the same may be done.
import { indentOf, isBlank } from '../../../completion/cursor';
import type { SourceFile } from '../../../documents/history/hunks';
import { balanceOf } from '../../../syntax/brackets';
import { Constructs } from '../../../syntax/constructs';
import { isSolid, similarity, wordsOf } from '../../../syntax/tokens';
import { type Example, LONGEST_LINE, longestOf, MOST_LINES } from '../../history/examples';
import type { Site } from '../site';
import { carriedOver } from './analogy';
import { shifted } from './twins';

const LEAST_SIMILARITY = { deletion: 0.5, insertion: 0.55 };

/** The statement that starts on the line, with the blank lines below it where it has as many above. */
function statementAt(file: SourceFile, line: number): readonly string[] {
  const { lines } = file;
  const end = line + (Constructs.of(file).lineCountFrom(line) ?? 1);
  let blanks = 0;
  while ([line - 1 - blanks, end + blanks].every((at) => at in lines && isBlank(lines[at]))) blanks++;
  return lines.slice(line, end + blanks);
}

/** The same lines again, or a statement that starts like a deleted line. */
export function deletedLines(file: SourceFile, example: Example, numbers: readonly number[]): Site[] {
  const [{ path, lines }, { oldLines }] = [file, example];
  const keys = [...new Set(wordsOf(oldLines)), longestOf(oldLines)];
  return numbers.flatMap((line) => {
    if (!keys.some((key) => lines[line].includes(key))) return [];
    const candidate = lines.slice(line, line + Math.min(MOST_LINES, oldLines.length));
    const isWhole =
      candidate.length === oldLines.length &&
      candidate.every((text, at) => text.trim() === oldLines[at].trim() || similarity(text, oldLines[at]) > 0.7);
    const score = isWhole
      ? similarity(candidate.join(' '), oldLines.join(' '))
      : Math.max(...oldLines.map((text) => similarity(lines[line], text)));
    if (score < LEAST_SIMILARITY.deletion) return [];
    const isOpen = balanceOf(candidate.join('\n'), file) > balanceOf(oldLines.join('\n'), file);
    const deleted = isWhole && !isOpen ? candidate : statementAt(file, line);
    if (deleted.length > MOST_LINES) return [];
    const likeness = { context: 0, share: isWhole ? 1 : 1 / oldLines.length, similarity: score };
    return { path, line, oldLines: deleted, newLines: [], example, kind: 'deletion' as const, ...likeness };
  });
}

/** What was put above all the code of another file, such as a licence or a directive, goes above the code of this one. */
function atHead(file: SourceFile, example: Example, home: SourceFile): Site[] {
  const { path, lines } = file;
  const isForHead = path !== home.path && example.line <= Constructs.of(home).firstCodeLine();
  const longest = longestOf(example.newLines);
  if (!isForHead || lines.some((text) => text.trim() === longest)) return [];
  // A diff may give the blank line that parts it from the code as its first.
  const first = example.newLines.findIndex(isSolid);
  const newLines = [...example.newLines.slice(first), ...example.newLines.slice(0, first)];
  const heads = new Set([
    Constructs.of(file).firstCodeLine(),
    example.line === 0 && !lines[0].startsWith('#!') ? 0 : -1,
  ]);
  const site = { path, oldLines: [], newLines, example, kind: 'insertion' as const, context: 2, similarity: 1 };
  return [...heads].filter((line) => line >= 0).map((line) => ({ ...site, line, share: Number(line === 0) }));
}

/** Below a line that is like the one above the insertion, or above one that is like the line below it. `home` is the example's file. */
export function insertedLines(
  file: SourceFile,
  example: Example,
  numbers: readonly number[],
  home: SourceFile,
): Site[] {
  const [{ path, lines }, { newLines }] = [file, example];
  if (newLines.length > MOST_LINES) return [];
  const neighbours = [home.lines[example.line - 1] ?? '', home.lines[example.line + newLines.length] ?? ''];
  const beside = numbers.flatMap((line) => {
    const sides = [lines[line - 1] ?? '', lines[line]];
    const scores = sides.map((text, side) =>
      /\w\w/.test(text) && text.length <= LONGEST_LINE ? similarity(text, neighbours[side]) : 0,
    );
    const side = scores[0] >= scores[1] ? 0 : 1;
    if (scores[side] < LEAST_SIMILARITY.insertion || line === 0) return [];
    const moved = shifted(newLines, indentOf(neighbours[side]), indentOf(sides[side]));
    const carry = (text: string): string => carriedOver(text, neighbours[side], sides[side]);
    const carried = carry(moved.join('\n')).split('\n');
    const around = lines.slice(Math.max(0, line - moved.length), line + moved.length).map((text) => text.trim());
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
  return [...atHead(file, example, home), ...beside];
}
