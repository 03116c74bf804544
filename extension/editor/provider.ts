import * as vscode from 'vscode';
import type { Ask, Suggester } from '../client/suggester';
import { keystrokesFor, withLineFeeds } from '../documents/text';
import type { Suggestion } from '../protocol/messages';
import { placeIn, positionOf } from './documents';
import type { NextEdits } from './next-edit/next-edits';

/** After `foredraft.`. The editor runs it when a suggestion is accepted whole, with the number of characters that it added. */
export const ACCEPTED_COMMAND = 'countAccepted';

/**
 * VS Code leaves the cursor before the closers that a suggestion ends in. If those were written anew, it no longer knows them as
 * its own, and typing one doubles it. So they stay out of the edit.
 */
function withoutLastClosers(suggestion: Suggestion, lineAfter: string): Suggestion {
  const { insertText, replace } = suggestion;
  let kept = 0;
  while (kept < replace.after && insertText.at(-1 - kept) === lineAfter[replace.after - 1 - kept]) kept++;
  return {
    insertText: insertText.slice(0, insertText.length - kept),
    replace: { ...replace, after: replace.after - kept },
  };
}

function itemOf(
  { insertText, replace }: Suggestion,
  position: vscode.Position,
  selected?: vscode.SelectedCompletionInfo,
): vscode.InlineCompletionItem {
  const range = new vscode.Range(position.translate(0, -replace.before), position.translate(0, replace.after));
  const command = {
    command: `foredraft.${ACCEPTED_COMMAND}`,
    title: 'Count an accepted suggestion',
    arguments: [Math.max(0, keystrokesFor(insertText) - replace.before - replace.after)],
  };
  // A plain string, since in a snippet `$` and `\` would mean something. The editor gives it the document's line ends.
  const text = (selected?.text ?? '') + withLineFeeds(insertText);
  return new vscode.InlineCompletionItem(text, selected?.range ?? range, command);
}

function editItemOf(text: string, position: vscode.Position): vscode.InlineCompletionItem {
  const command = { command: 'foredraft.countEdit', title: 'Count an accepted edit', arguments: [keystrokesFor(text)] };
  return new vscode.InlineCompletionItem(text, new vscode.Range(position, position), command);
}

function selectionIn(document: vscode.TextDocument): Ask['selection'] {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document !== document) return undefined;
  return editor.selections.length > 1 ? 'several cursors' : editor.selection.isEmpty ? undefined : 'text';
}

function entryOf(
  document: vscode.TextDocument,
  { range: { start, end }, text }: vscode.SelectedCompletionInfo,
): Ask['entry'] {
  const lineAfter = document.lineAt(end.line).text.slice(end.character);
  return { start: positionOf(start), text, replaced: end.character - start.character, lineAfter };
}

/** Puts VS Code's requests for ghost text to the suggester, and its suggestions into VS Code's form. */
export function providerFor(
  suggester: Suggester,
  edits: Pick<NextEdits, 'setTabRival' | 'hasJustEdited' | 'takeInsertionAt'>,
): vscode.InlineCompletionItemProvider {
  return {
    async provideInlineCompletionItems(document, position, { triggerKind, selectedCompletionInfo: selected }, token) {
      edits.setTabRival(selected && 'suggestWidget');
      const insertion = selected ? undefined : edits.takeInsertionAt(document, position);
      if (insertion) return [editItemOf(insertion, position)];
      const isInvoked = triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
      // Ghost text would take the Tab that is meant for the edit that follows.
      if (!isInvoked && edits.hasJustEdited(document)) return [];
      const control = new AbortController();
      const listening = token.onCancellationRequested(() => control.abort());
      if (token.isCancellationRequested) control.abort();
      const ask = {
        ...placeIn(document, position),
        isInvoked,
        selection: selectionIn(document),
        entry: selected && entryOf(document, selected),
      };
      const suggestions = await suggester.suggest(ask, control.signal);
      listening.dispose();
      if (suggestions.length > 0 && !selected && !token.isCancellationRequested) edits.setTabRival('ghostText');
      const lineAfter =
        selected || suggestions.length === 0 ? '' : document.lineAt(position.line).text.slice(position.character);
      return suggestions.map((suggestion) => itemOf(withoutLastClosers(suggestion, lineAfter), position, selected));
    },
  };
}
