import { indentOf } from '../completion/cursor';
import type { TextResult } from '../completion/generator';
import type { Position } from '../documents/document';
import { tokenHunks } from './history/examples';
import type { FileHunk } from '../documents/history/hunks';
import { similarity, tokensOf } from '../syntax/tokens';

/** `text`, with line feeds, takes the place of a range. Its lines count from the edit's own, so that they move with it. */
export interface EditPart {
  start: Position;
  end: Position;
  text: string;
}

export interface NextEdit extends FileHunk {
  /** The least that has to change, in the order of the text. */
  parts: EditPart[];
  /** Where the last part ends once the edit is made. */
  end: Position;
  /** For an insertion, the line that it is to follow. */
  above?: string;
  /** An import is added from where the user is, who then types on there. */
  isImport?: boolean;
}

/** One of the editor's diagnostics. */
export interface Problem {
  line: number;
  message: string;
  /** It is an error that was not there before the user's last changes. */
  isNew?: boolean;
}

/** Where the language's own server found a name before the user changed it, moved along with the edits since. */
export interface References {
  name: string;
  places: readonly (Position & { path: string })[];
}

/** `stats` are there when the model ran. */
export type EditOutcome =
  | { outcome: 'suggested'; edit: NextEdit; confidence: number; stats: TextResult['stats'] }
  | { outcome: 'none'; reason: string; stats?: TextResult['stats']; isInterrupted?: boolean };

/** Lines that each stay this much alike are shown token by token, and others as a block. */
const ALIKE = 0.5;

const at = (line: number, character: number): Position => ({ line, character });

function withinLine(line: number, oldText: string, newText: string): Pick<NextEdit, 'parts' | 'end'> {
  const tokens = tokensOf(newText);
  let [growth, end] = [0, 0];
  const parts = tokenHunks(oldText, newText).map((hunk) => {
    const [removed, text] = [hunk.oldLines.join(''), hunk.newLines.join('')];
    const start = tokens.slice(0, hunk.line).join('').length - growth;
    end = start + growth + text.length;
    growth += text.length - removed.length;
    return { start: at(line, start), end: at(line, start + removed.length), text };
  });
  return { parts, end: at(line, end) };
}

/** A hunk of a file with these `lines`, as the ranges to show and to replace. */
export function editOf({ path, line, oldLines, newLines }: FileHunk, lines: readonly string[]): NextEdit {
  const hunk = { path, line, oldLines, newLines };
  const staysAlike = (text: string, index: number): boolean =>
    text === newLines[index] ||
    (similarity(text, newLines[index]) >= ALIKE && indentOf(text) === indentOf(newLines[index]));
  if (oldLines.length === newLines.length && (oldLines.length === 1 || oldLines.every(staysAlike))) {
    const changes = oldLines.map((text, index) => withinLine(index, text, newLines[index]));
    return { ...hunk, parts: changes.flatMap(({ parts }) => parts), end: changes.at(-1)!.end };
  }
  const [endAbove, ownEnd] = [
    at(-1, lines[line - 1]?.length ?? 0),
    at(oldLines.length - 1, oldLines.at(-1)?.length ?? 0),
  ];
  if (newLines.length === 0) {
    const isLast = line + oldLines.length === lines.length;
    const start = isLast && line > 0 ? endAbove : at(0, 0);
    return { ...hunk, parts: [{ start, end: isLast ? ownEnd : at(oldLines.length, 0), text: '' }], end: start };
  }
  const [text, end] = [newLines.join('\n'), at(newLines.length - 1, newLines.at(-1)!.length)];
  if (oldLines.length > 0) return { ...hunk, parts: [{ start: at(0, 0), end: ownEnd, text }], end };
  if (line === 0) return { ...hunk, parts: [{ start: at(0, 0), end: at(0, 0), text: `${text}\n` }], end };
  return { ...hunk, above: lines[line - 1], parts: [{ start: endAbove, end: endAbove, text: `\n${text}` }], end };
}
