import type { Position } from '../../documents/document';
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import { LONGEST_LINE } from '../history/examples';
import type { Scene } from './format';

const CONTEXT_LINES = 3;

/** A line that is cut is still too long for an edit, so none is made of it. */
function cut(lines: readonly string[]): string[] {
  return lines.map((line) => line.slice(0, LONGEST_LINE + 1));
}

/** `nameOf` gives a file's path in the workspace. */
export function sceneAt(
  file: SourceFile,
  cursor: Position,
  edits: readonly FileHunk[],
  files: { at(path: string): SourceFile | undefined; nameOf(path: string): string },
): Scene {
  const inContext = edits.map(({ path, line, oldLines, newLines }) => {
    const [{ lines }, end] = [files.at(path)!, line + newLines.length];
    return {
      path: files.nameOf(path),
      line,
      oldLines: cut(oldLines),
      newLines: cut(newLines),
      above: cut(lines.slice(Math.max(0, line - CONTEXT_LINES), line)),
      below: cut(lines.slice(end, end + CONTEXT_LINES)),
    };
  });
  return { path: files.nameOf(file.path), lines: cut(file.lines), cursor, edits: inContext };
}
