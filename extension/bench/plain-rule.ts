import type { TextGenerator } from '../completion/generator';
import { type FileHunk, type Hunk, type SourceFile, trimmed } from '../documents/history/hunks';
import { indexOfRun, tokensOf } from '../syntax/tokens';

const LEAST_PROBABILITY = 0.1;
const EXAMPLES = 3;

/**
 * What the benchmark of edits compares with: the tokens that the last changed line lost are replaced in the same way on the
 * next line that has them, if the model finds that likely enough after a bare diff of the last changed lines.
 */
export async function plainRule(
  generator: TextGenerator,
  { path, lines }: SourceFile,
  made: readonly Hunk[],
): Promise<FileHunk | undefined> {
  const isOneLine = ({ oldLines, newLines }: Hunk): boolean => oldLines.length === 1 && newLines.length === 1;
  const last = made.at(-1)!;
  if (!isOneLine(last)) return undefined;
  const { oldLines: removed, newLines: added } = trimmed({
    line: 0,
    oldLines: tokensOf(last.oldLines[0]),
    newLines: tokensOf(last.newLines[0]),
  });
  const line = removed.join('').trim()
    ? lines.findIndex((text, at) => at > last.line && indexOfRun(tokensOf(text), removed) >= 0)
    : -1;
  if (line < 0) return undefined;
  const tokens = tokensOf(lines[line]);
  const newText = tokens.toSpliced(indexOfRun(tokens, removed), removed.length, ...added).join('');
  const diff = made
    .filter(isOneLine)
    .slice(-EXAMPLES)
    .map((hunk) => `@@\n-${hunk.oldLines[0]}\n+${hunk.newLines[0]}\n`);
  const { probability = 1 } = await generator.score(`${diff.join('')}@@\n-${lines[line]}\n`, `+${newText}\n`);
  return probability >= LEAST_PROBABILITY ? { path, line, oldLines: [lines[line]], newLines: [newText] } : undefined;
}
