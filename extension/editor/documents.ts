// VS Code's documents and positions, in the client's types.
import * as vscode from 'vscode';
import type { EditorDocument, EditorPlace } from '../client/editor-document';
import type { Position } from '../protocol/messages';
import { isRemote, isRemoteLink, remoteFolders } from './remote-folders';

/** Other schemes are diffs' old sides, output panels, commit message boxes and the like. */
export const SOURCE_SCHEMES = ['file', 'untitled', 'vscode-notebook-cell', 'vscode-remote', 'vscode-vfs'];

export function isSource(document: vscode.TextDocument): boolean {
  return SOURCE_SCHEMES.includes(document.uri.scheme);
}

export function isCell(document: vscode.TextDocument): boolean {
  return document.uri.scheme === 'vscode-notebook-cell';
}

const adapted = new WeakMap<vscode.TextDocument, EditorDocument>();

/** Gives the same object for as long as the document is the same. */
export function documentOf(own: vscode.TextDocument): EditorDocument {
  const known = adapted.get(own);
  if (known) return known;
  let refusal = isRemote(own.uri) ? 'the other machine has not yet told whether it is a link' : undefined;
  if (refusal)
    void isRemoteLink(own.uri).then(
      (isLink) => (refusal = isLink ? 'it is a link on another machine, which may lead to a secret' : undefined),
    );
  const document: EditorDocument = {
    uri: own.uri.toString(),
    path: own.uri.fsPath,
    get languageId() {
      return own.languageId;
    },
    get version() {
      return own.version;
    },
    get length() {
      return own.offsetAt(own.lineAt(own.lineCount - 1).range.end);
    },
    get isContext() {
      const isLocal = own.uri.scheme === 'file' || own.uri.scheme === 'untitled';
      return vscode.workspace.isTrusted && (isLocal || remoteFolders.hasAdmitted(own.uri));
    },
    get refusal() {
      return refusal;
    },
    slice: (start, end) => own.getText(new vscode.Range(own.positionAt(start), own.positionAt(end))),
  };
  adapted.set(own, document);
  return document;
}

/** VS Code's own class keeps its fields behind getters, so it cannot be spread or sent as it is. */
export function positionOf({ line, character }: vscode.Position): Position {
  return { line, character };
}

/** The code cells above a notebook's cell that have its language. */
function cellsAbove(document: vscode.TextDocument): vscode.TextDocument[] {
  const notebooks = isCell(document) ? vscode.workspace.notebookDocuments : [];
  const cells =
    notebooks
      .map((notebook) => notebook.getCells().map((cell) => cell.document))
      .find((all) => all.includes(document)) ?? [];
  return cells.slice(0, cells.indexOf(document)).filter((cell) => cell.languageId === document.languageId);
}

export function placeIn(document: vscode.TextDocument, position: vscode.Position): EditorPlace {
  return {
    document: documentOf(document),
    position: positionOf(position),
    cellsAbove: cellsAbove(document).map(documentOf),
  };
}

/** The user's cursor, if it is in a source document. */
export function activePlace(): EditorPlace | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isSource(editor.document) ? placeIn(editor.document, editor.selection.active) : undefined;
}

/** The cursors in the other files that are on the screen. */
export function otherPlaces(): EditorPlace[] {
  const { visibleTextEditors, activeTextEditor } = vscode.window;
  return visibleTextEditors
    .filter(({ document }) => document !== activeTextEditor?.document && isSource(document) && !isCell(document))
    .map(({ document, selection }) => placeIn(document, selection.active));
}
