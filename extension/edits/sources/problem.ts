// A line that the editor finds fault with after a change. No rule has a text for it, so the model writes it, and is told the message.
//
//     function draw(x: number⟦[]⟧)
//     draw(1);   // Argument of type 'number' is not assignable…   →   draw([1]);
import { holdsCredential } from '../../documents/credentials/redaction';
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import { isWord, wordsOf } from '../../syntax/tokens';
import { RECENT_EDITS } from '../history/cues';
import { examplesIn, isShowable } from '../history/examples';
import type { Problem } from '../outcome';
import type { DiffPlace } from '../writing/rewrite';

/** The folders of an absolute path, which no prompt holds. In quotes they may have spaces. */
const FOLDERS = /(?<=["'`])(\w:)?[\\/][^"'`]*[\\/]|(?<![\w.])(\w:)?[\\/]\S*[\\/]/g;

/** Those that came with the last edits, or whose line names what an edit changed. Down from line `from`, and then from the top. */
export function faultyLines(
  { path, lines }: SourceFile,
  from: number,
  edits: readonly FileHunk[],
  problems: readonly Problem[],
): DiffPlace[] {
  const examples = problems.length > 0 ? examplesIn(edits.slice(-RECENT_EDITS)) : [];
  const wayTo = ({ line }: Problem): number => (line >= from ? line - from : lines.length + line);
  // The user is still at work on the lines of the last edit.
  const last = edits.at(-1)!;
  const isOpen = ({ line }: Problem): boolean =>
    line in lines && (last.path !== path || line < last.line || line >= last.line + last.newLines.length);
  return problems
    .filter((problem, index) => isOpen(problem) && problems.findIndex(({ line }) => line === problem.line) === index)
    .sort((a, b) => wayTo(a) - wayTo(b))
    .flatMap(({ line, message, isNew }) => {
      const words = wordsOf([lines[line]]);
      const cause = examples.findLast(({ substitutions }) =>
        substitutions.some(({ removed, callee = '' }) =>
          [...removed.filter(isWord), callee].some((word) => words.includes(word)),
        ),
      );
      const example = cause ?? (isNew ? examples.at(-1) : undefined);
      const told = message.split('\n')[0].replace(FOLDERS, '');
      if (!example || !isShowable(lines[line]) || holdsCredential('', told, '')) return [];
      return { path, line, oldLines: [lines[line]], newLines: [lines[line]], example, message: told };
    });
}
