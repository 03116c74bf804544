// Suggestions in the form that the editor shows.
import * as vscode from 'vscode';
import type { Suggestion } from '../engine/protocol';

export const ACCEPTED_COMMAND = 'foredraft.countAccepted';

export function itemOf(
  { insertText, replace }: Suggestion,
  position: vscode.Position,
  selected?: vscode.SelectedCompletionInfo,
): vscode.InlineCompletionItem {
  const range = new vscode.Range(position.translate(0, -replace.before), position.translate(0, replace.after));
  const command = { command: ACCEPTED_COMMAND, title: 'Count an accepted suggestion' };
  // Plain strings: in a snippet, `$` and `\` would mean something.
  return new vscode.InlineCompletionItem(
    selected ? selected.text + insertText : insertText,
    selected?.range ?? range,
    command,
  );
}

/** Beside the suggest widget an item must have the widget's range, so it cannot cover closers and must stop before them. */
export function beforeClosers({ insertText, replace }: Suggestion, suffix: string): Suggestion[] {
  const covered = suffix.slice(0, replace.after);
  const text = insertText.slice(0, insertText.length - covered.length);
  return text && insertText.endsWith(covered) ? [{ insertText: text, replace: { before: 0, after: 0 } }] : [];
}
