import * as vscode from 'vscode';
import { EditLog } from '../../documents/history/edit-log';
import type { Hunk } from '../../documents/history/hunks';

/** The most lines that are kept of a selection. */
const MOST_LINES = 64;
const LONGEST_LINE = 4000;

type Change = vscode.TextDocumentContentChangeEvent;

function linesIn(document: vscode.TextDocument, first: number, count: number): string[] {
  return Array.from({ length: count }, (_, at) =>
    document.getText(new vscode.Range(first + at, 0, first + at, LONGEST_LINE)),
  );
}

/** The lines that a change touches and leaves, by their number alone. */
export function extentOf({ range: { start, end }, text }: Change): Hunk {
  const isWholeLines = start.character + end.character === 0 && /(^|\n)$/.test(text);
  const lines = (count: number, filler: string): string[] =>
    new Array<string>(count + Number(!isWholeLines)).fill(filler);
  return {
    line: start.line,
    oldLines: lines(end.line - start.line, 'old'),
    newLines: lines(text.split('\n').length - 1, 'now'),
  };
}

/**
 * Keeps the log of the user's edits. The editor tells of a change only once the old text is gone, so the lines around the
 * cursor are copied beforehand. A change outside them is not the user's own: it comes from a formatter, a refactoring or the disk.
 */
export class UserChanges {
  readonly log = new EditLog();
  private watched: { document: vscode.TextDocument; first: number; lines: string[] } | undefined;

  watch(document: vscode.TextDocument, ranges: readonly vscode.Range[]): void {
    const { start, end } = ranges.reduce((all, range) => all.union(range));
    const first = Math.max(0, start.line - 1);
    const count = Math.min(document.lineCount, end.line + 2) - first;
    this.watched = count <= MOST_LINES ? { document, first, lines: linesIn(document, first, count) } : undefined;
  }

  /** Gives whether the change was the user's own. */
  record({ document, contentChanges: changes, reason }: vscode.TextDocumentChangeEvent, isWanted: boolean): boolean {
    const { log, watched } = this;
    const path = document.uri.fsPath;
    const isWatched = ({ range }: Change): boolean =>
      watched?.document === document &&
      range.start.line >= watched.first &&
      range.end.line < watched.first + watched.lines.length;
    const growth = changes
      .map(extentOf)
      .reduce((sum, { oldLines, newLines }) => sum + newLines.length - oldLines.length, 0);
    const isOwn = isWanted && reason === undefined && changes.every(isWatched) && growth <= MOST_LINES;
    if (isOwn) {
      const { first, lines: oldLines } = watched!;
      const newLines = linesIn(document, first, oldLines.length + growth);
      log.record({ path, line: first, oldLines, newLines }, true);
      this.watched = { document, first, lines: newLines };
    } else {
      for (const change of changes) log.record({ path, ...extentOf(change) }, false);
      const editor = vscode.window.activeTextEditor;
      if (editor?.document === document)
        this.watch(
          document,
          editor.selections.map((selection) => document.validateRange(selection)),
        );
    }
    return isOwn;
  }
}
