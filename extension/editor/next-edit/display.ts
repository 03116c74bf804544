import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { EditPart, NextEdit } from '../../protocol/messages';

/** A decoration's text is one line, in which spaces would collapse. */
function oneLine(text: string): string {
  return text.replace(/\n\s*/g, ' ↵ ').replace(/\s/g, '\u00a0');
}

export function rangeOf({ line }: NextEdit, { start, end }: EditPart): vscode.Range {
  return new vscode.Range(line + start.line, start.character, line + end.line, end.character);
}

export function isOnScreen(editor: vscode.TextEditor, edit: NextEdit): boolean {
  const { line } = rangeOf(edit, edit.parts[0]).start;
  return (
    editor.document.uri.fsPath === edit.path &&
    editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)
  );
}

/** Draws an edit with decorations: in place, or as a hint at the cursor where the place cannot be seen. */
export class EditDisplay implements vscode.Disposable {
  /** A background would reach under the new text too. */
  private readonly removed = vscode.window.createTextEditorDecorationType({
    textDecoration: 'line-through',
    color: new vscode.ThemeColor('errorForeground'),
  });
  /** As `before` text it precedes a hint at the same place. */
  private readonly added = vscode.window.createTextEditorDecorationType({
    before: {
      color: new vscode.ThemeColor('editor.foreground'),
      backgroundColor: new vscode.ThemeColor('diffEditor.insertedTextBackground'),
    },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: {
      color: new vscode.ThemeColor('editorInlayHint.foreground'),
      backgroundColor: new vscode.ThemeColor('editorInlayHint.background'),
      margin: '0 0 0 3ch',
    },
  });
  private drawnIn: vscode.TextEditor | undefined;

  /** There is no hint while Tab does something else. */
  draw(editor: vscode.TextEditor, edit: NextEdit, takesTab: boolean): void {
    if (editor !== this.drawnIn) this.clear();
    this.drawnIn = editor;
    const isHere = editor.document.uri.fsPath === edit.path;
    const parts = isHere ? edit.parts.map((part) => ({ range: rangeOf(edit, part), text: part.text })) : [];
    const textAt = (side: 'before' | 'after', at: vscode.Position, text: string): vscode.DecorationOptions => ({
      range: new vscode.Range(at, at),
      renderOptions: { [side]: { contentText: oneLine(text) } },
    });
    const endOfLine = (line: number): vscode.Position => editor.document.lineAt(line).range.end;
    const { line } = rangeOf(edit, edit.parts[0]).start;
    const where = isHere ? `line ${line + 1}` : `${basename(edit.path)}, line ${line + 1}`;
    const afar = edit.isImport ? `add ${edit.newLines.findLast(Boolean)!.trim()}` : `go to the next edit: ${where}`;
    const hint = isOnScreen(editor, edit)
      ? textAt('after', endOfLine(line), ` Tab to ${edit.newLines.length > 0 ? 'apply' : 'delete'} `)
      : textAt('after', endOfLine(editor.selection.active.line), ` Tab to ${afar} `);
    editor.setDecorations(
      this.removed,
      parts.map(({ range }) => range).filter(({ isEmpty }) => !isEmpty),
    );
    editor.setDecorations(
      this.added,
      parts.filter(({ text }) => text).map(({ range, text }) => textAt('before', range.end, text)),
    );
    editor.setDecorations(this.hint, takesTab ? [hint] : []);
  }

  clear(): void {
    for (const type of [this.removed, this.added, this.hint]) this.drawnIn?.setDecorations(type, []);
    this.drawnIn = undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.removed, this.added, this.hint).dispose();
  }
}
