// A change of several lines, made again on lines that are like them.
//
//     ⟦f = open(a); x = f.read() → with open(a) as f: x = f.read()⟧
//     f = open(b); y = f.read()     →    with open(b) as f: y = f.read()
import { indentOf } from '../../../completion/cursor';
import type { SourceFile } from '../../../documents/history/hunks';
import { shapeOf, similarity } from '../../../syntax/tokens';
import { type Example, LONGEST_LINE } from '../../history/examples';
import type { Site } from '../site';
import { byAnalogy, carriedOver } from './analogy';

const LEAST_SIMILARITY = 0.55;
const MOST_TWINS = 12;

/** Lines that stood at the indentation `from`, at the indentation `to`. */
export function shifted(lines: readonly string[], from: string, to: string): string[] {
  return lines.map((text) => {
    const deeper = indentOf(text).length - from.length;
    return !text.trim() ? text : deeper >= 0 ? to + text.slice(from.length) : to.slice(0, deeper) + text.trimStart();
  });
}

/** The likest runs of as many lines as the example had, among those that start at `numbers`. Each gets the example's new text with its own names, and a merge. */
export function twinsOf(example: Example, { path, lines }: SourceFile, numbers: readonly number[]): Site[] {
  const count = example.oldLines.length;
  const weights = example.oldLines.map((text) => text.trim().length);
  const total = weights.reduce((sum, weight) => sum + weight, 0) || 1;
  const likenessAt = (line: number): number =>
    example.oldLines.reduce((sum, text, at) => {
      const other = lines[line + at];
      return other.length > LONGEST_LINE ? -Infinity : sum + (similarity(text, other) * weights[at]) / total;
    }, 0);
  const starts = new Set(numbers);
  const twins = numbers
    .filter((line) => starts.has(line + count - 1))
    .map((line) => ({ line, similarity: likenessAt(line) }))
    .filter((twin) => twin.similarity >= LEAST_SIMILARITY)
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, MOST_TWINS)
    .sort((a, b) => a.line - b.line);
  const lead = weights.findIndex(Boolean);
  return twins.flatMap((twin) => {
    const oldLines = lines.slice(twin.line, twin.line + count);
    const text = oldLines.join('\n');
    const [before, after] = [example.oldLines, example.newLines].map((side) =>
      shifted(side, indentOf(example.oldLines[lead]), indentOf(oldLines[lead])).join('\n'),
    );
    const site = { ...twin, path, oldLines, example, kind: 'twin' as const };
    const fidelity = similarity(carriedOver(before, before, text), text);
    const carried = {
      text: carriedOver(after, before, text),
      context: -1,
      share: 1,
      fidelity,
      isExact: fidelity === 1 && shapeOf(text) === shapeOf(before),
    };
    const merged = byAnalogy(text, before, after);
    const indented = merged && { ...merged, text: /^\s*/.exec(after)![0] + merged.text.trimStart() };
    return (indented ? [carried, indented] : [carried]).map(({ text: draft, ...evidence }) => ({
      ...site,
      ...evidence,
      newLines: draft.split('\n'),
    }));
  });
}
