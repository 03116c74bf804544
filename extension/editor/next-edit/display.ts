import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { EditPart, NextEdit } from '../../protocol/messages';
import { blockOf } from './block';

/** Spaces would collapse in a decoration's text. */
function textAt(
  side: 'before' | 'after',
  at: vscode.Position,
  text: string,
  margin?: string,
): vscode.DecorationOptions {
  return {
    range: new vscode.Range(at, at),
    renderOptions: { [side]: { contentText: text.replace(/\s/g, '\u00a0'), margin } },
  };
}

/** Whether the edit brings whole lines, and not text within those that are there. */
function isBlock({ parts, newLines }: NextEdit): boolean {
  return newLines.length > 0 && parts.some(({ start, end, text }) => start.line !== end.line || text.includes('\n'));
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
  private readonly block = vscode.window.createTextEditorDecorationType({
    before: {
      color: new vscode.ThemeColor('gitDecoration.addedResourceForeground'),
      backgroundColor: new vscode.ThemeColor('editorWidget.background'),
    },
  });
  /** A rule between two lines, where new ones go in. */
  private readonly seams = ['0 0 1px 0', '1px 0 0 0'].map((borderWidth) =>
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      borderStyle: 'solid',
      borderWidth,
      borderColor: new vscode.ThemeColor('editorGutter.addedBackground'),
    }),
  );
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
    const endOfLine = (line: number): vscode.Position => editor.document.lineAt(line).range.end;
    const { line } = rangeOf(edit, edit.parts[0]).start;
    const where = isHere ? `line ${line + 1}` : `${basename(edit.path)}, line ${line + 1}`;
    const afar = edit.isImport ? `add ${edit.newLines.findLast(Boolean)!.trim()}` : `go to the next edit: ${where}`;
    const rows =
      isHere && isBlock(edit) ? blockOf(edit.newLines, edit.line, editor.document, Number(editor.options.tabSize)) : [];
    const hint = isOnScreen(editor, edit)
      ? textAt('after', endOfLine(rows[0]?.line ?? line), ` Tab to ${edit.newLines.length > 0 ? 'apply' : 'delete'} `)
      : textAt('after', endOfLine(editor.selection.active.line), ` Tab to ${afar} `);
    editor.setDecorations(
      this.removed,
      parts.map(({ range }) => range).filter(({ isEmpty }) => !isEmpty),
    );
    editor.setDecorations(
      this.added,
      parts.filter(({ text }) => text && rows.length === 0).map(({ range, text }) => textAt('before', range.end, text)),
    );
    editor.setDecorations(
      this.block,
      rows.map((row) => textAt('before', endOfLine(row.line), row.text, `0 0 0 ${row.margin}ch`)),
    );
    const seam = isHere && edit.oldLines.length === 0 ? this.seams[Number(edit.line === 0)] : undefined;
    for (const type of this.seams) editor.setDecorations(type, type === seam ? [parts[0].range] : []);
    editor.setDecorations(this.hint, takesTab ? [hint] : []);
  }

  clear(): void {
    for (const type of this.types) this.drawnIn?.setDecorations(type, []);
    this.drawnIn = undefined;
  }

  dispose(): void {
    vscode.Disposable.from(...this.types).dispose();
  }

  private get types(): vscode.TextEditorDecorationType[] {
    return [this.removed, this.added, this.block, ...this.seams, this.hint];
  }
}
