import * as vscode from 'vscode';
import { Debounce } from '../engine/debounce';
import type { CompleteParams, Suggestion, TypedOutcome } from '../engine/protocol';
import { textAround } from './documents';
import type { Session } from './session';

export const ACCEPTED_COMMAND = 'foredraft.countAccepted';

/** A place in one version of a document. */
function placeKey(document: vscode.TextDocument, position?: vscode.Position): string {
  return `${document.uri.toString()} ${document.version}${position ? ` ${position.line}:${position.character}` : ''}`;
}

function itemOf(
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
function beforeClosers({ insertText, replace }: Suggestion, suffix: string): Suggestion[] {
  const covered = suffix.slice(0, replace.after);
  const text = insertText.slice(0, insertText.length - covered.length);
  return text && insertText.endsWith(covered) ? [{ insertText: text, replace: { before: 0, after: 0 } }] : [];
}

export class Provider implements vscode.InlineCompletionItemProvider {
  private readonly debounce = new Debounce();
  private undoneAt = '';
  private offered = { at: '', text: '' };
  /** The last place that was asked about while no model was ready. */
  private missed: { at: string; isInvoked: boolean } | undefined;

  constructor(private readonly session: Session) {}

  hearEdit({ document, reason }: vscode.TextDocumentChangeEvent): void {
    this.debounce.hearKeystroke(performance.now());
    if (reason === vscode.TextDocumentChangeReason.Undo) this.undoneAt = placeKey(document);
  }

  /** Asks again for the suggestion that a model which was still loading could not give. */
  retryMissed(): void {
    const { missed } = this;
    const editor = vscode.window.activeTextEditor;
    if (!editor || missed?.at !== placeKey(editor.document, editor.selection.active)) return;
    void vscode.commands.executeCommand('editor.action.inlineSuggest.trigger');
  }

  async provideInlineCompletionItems(
    document: vscode.TextDocument,
    position: vscode.Position,
    { triggerKind, selectedCompletionInfo: selected }: vscode.InlineCompletionContext,
    token: vscode.CancellationToken,
  ): Promise<vscode.InlineCompletionItem[]> {
    const { session } = this;
    const at = placeKey(document, position);
    const isRetry = this.missed?.at === at && session.supervisor.state.kind === 'ready';
    const isInvoked = isRetry ? this.missed!.isInvoked : triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
    this.missed = undefined;
    const skipped =
      session.whyOff(document.languageId) ?? (isInvoked ? undefined : this.whyNotNow(document, at, selected));
    if (!skipped) session.supervisor.wake();
    if (skipped || session.supervisor.state.kind !== 'ready') {
      if (!skipped) this.missed = { at, isInvoked };
      session.lastAttempt = { skipped: skipped ?? 'no model was ready' };
      return [];
    }

    const text = textAround(document, selected?.range.start ?? position, vscode.workspace.notebookDocuments);
    if (selected) {
      text.prefix += selected.text;
      text.suffix = text.suffix.slice(selected.range.end.character - selected.range.start.character);
    }
    const outcome = await this.ask({ ...text, trigger: isInvoked ? 'invoke' : 'automatic' }, token);
    if (outcome?.outcome !== 'suggested' || token.isCancellationRequested) return [];
    const all = [outcome, ...(outcome.alternatives ?? [])];
    const suggestions = selected ? all.flatMap((suggestion) => beforeClosers(suggestion, text.suffix)) : all;
    // Typing through a suggestion, or backspacing over it, does not make it a new one.
    const isSame =
      outcome.isRepeat &&
      this.offered.text &&
      (this.offered.text.endsWith(outcome.insertText) || outcome.insertText.endsWith(this.offered.text));
    if (suggestions.length > 0 && !isSame) session.history.count('shown');
    this.offered = { at: selected ? '' : at, text: outcome.insertText };
    return suggestions.map((suggestion) => itemOf(suggestion, position, selected));
  }

  private whyNotNow(
    document: vscode.TextDocument,
    at: string,
    selected?: vscode.SelectedCompletionInfo,
  ): string | undefined {
    const editor = vscode.window.activeTextEditor;
    if (this.session.settings.trigger === 'manual') return 'foredraft.trigger is "manual"';
    if (editor?.document === document && editor.selections.length > 1) return 'there are several cursors';
    if (editor?.document === document && !editor.selection.isEmpty) return 'text is selected';
    if (this.undoneAt === placeKey(document)) return 'the last edit was an undo';
    // The editor asks again at an unchanged place only after the suggestion there was dismissed.
    if (this.offered.at === at && !selected) return 'the suggestion here was dismissed';
    if (selected) this.offered.at = '';
    return undefined;
  }

  private async ask(
    request: CompleteParams['request'],
    token: vscode.CancellationToken,
  ): Promise<TypedOutcome | undefined> {
    const { session } = this;
    const control = new AbortController();
    const listening = token.onCancellationRequested(() => control.abort());
    const delayMs = request.trigger === 'invoke' ? 0 : Math.max(session.settings.minDelayMs, this.debounce.delayMs);
    const startMs = performance.now();
    session.working++;
    session.changed();
    const outcome = await session.supervisor.complete({ request, delayMs }, control.signal);
    listening.dispose();
    session.working--;
    if (outcome && outcome.outcome !== 'cancelled') this.record(outcome, performance.now() - startMs);
    session.changed();
    return outcome;
  }

  private record(outcome: TypedOutcome, latencyMs: number): void {
    const { session } = this;
    const { stats } = outcome;
    session.lastAttempt = { outcome, latencyMs };
    if (!stats?.passes) return;
    if (outcome.outcome !== 'empty') session.lastWritten = outcome;
    if (outcome.isRepeat) return;
    session.history.add(stats, latencyMs);
    this.debounce.hearLatency(stats.prefillMs + stats.decodeMs);
    session.log.info(
      `${outcome.outcome} in ${Math.round(latencyMs)} ms: read ${stats.promptTokens - stats.reusedTokens} of ${stats.promptTokens} tokens, ` +
        `wrote ${stats.generatedTokens} in ${stats.passes} passes, accepted ${stats.accepted} of ${stats.drafted} drafted`,
    );
  }
}
