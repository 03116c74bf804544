import type * as vscode from 'vscode';
import type { CompletionRequest } from '../engine/protocol';

/** Other schemes are diffs' old sides, output panels, commit message boxes and the like. */
export const SOURCE_SCHEMES = ['file', 'untitled', 'vscode-notebook-cell', 'vscode-remote', 'vscode-vfs'];

/** How much of a document is copied for a request, which bounds the time that the extension host spends on it. */
const REACH = { linesAbove: 512, linesBelow: 256, characters: 64 * 1024 };
/** The copy starts at a multiple of this line, so that the engine finds the same text above its window each time. */
const LINE_GRID = 128;

export function isSource(document: vscode.TextDocument): boolean {
  return SOURCE_SCHEMES.includes(document.uri.scheme);
}

/** Lines from `from` towards `to`, which is left out, for as long as they fit the reach. */
function linesOf(document: vscode.TextDocument, from: number, to: number): string[] {
  const lines: string[] = [];
  let room = REACH.characters;
  for (let line = from; line !== to; line += Math.sign(to - from)) {
    const { text } = document.lineAt(line);
    room -= text.length + 1;
    if (room < 0) break;
    lines.push(text);
  }
  return lines;
}

/** The last lines of the code cells above a notebook's cell, with a blank line after each cell. */
function earlierCells(document: vscode.TextDocument, notebooks: readonly vscode.NotebookDocument[]): string[] {
  if (document.uri.scheme !== 'vscode-notebook-cell') return [];
  const cells =
    notebooks
      .map((notebook) => notebook.getCells().map((cell) => cell.document))
      .find((all) => all.includes(document)) ?? [];
  const earlier = cells.slice(0, cells.indexOf(document)).filter((cell) => cell.languageId === document.languageId);
  const lines: string[] = [];
  for (const cell of earlier.reverse()) {
    if (lines.length < REACH.linesAbove) lines.unshift(...linesOf(cell, cell.lineCount - 1, -1).reverse(), '');
  }
  return lines.slice(-REACH.linesAbove);
}

/** The text around a position, with line feeds: the editor gives inserted text the document's own line ends. */
export function textAround(
  document: vscode.TextDocument,
  { line, character }: vscode.Position,
  notebooks: readonly vscode.NotebookDocument[],
): Omit<CompletionRequest, 'trigger'> {
  const top = Math.max(0, Math.floor((line - REACH.linesAbove) / LINE_GRID) * LINE_GRID);
  const above = linesOf(document, line - 1, top - 1).reverse();
  const below = linesOf(document, line + 1, Math.min(document.lineCount, line + 1 + REACH.linesBelow));
  const { text } = document.lineAt(line);
  const firstLine = line - above.length;
  const cells = firstLine === 0 ? earlierCells(document, notebooks) : [];
  return {
    path: document.uri.fsPath,
    languageId: document.languageId,
    prefix: [...cells, ...above, text.slice(Math.max(0, character - REACH.characters), character)].join('\n'),
    suffix: [text.slice(character, character + REACH.characters), ...below].join('\n'),
    firstLine,
  };
}
