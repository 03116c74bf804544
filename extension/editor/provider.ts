import * as vscode from 'vscode';
import { Debounce } from '../engine/debounce';
import type { CompleteParams, Suggestion, TypedOutcome } from '../engine/protocol';
import { textAround } from './documents';
import { beforeClosers, itemOf } from './items';
import type { Session } from './session';

/** A place in one version of a document. */
function placeKey(document: vscode.TextDocument, position?: vscode.Position): string {
  return `${document.uri.toString()} ${document.version}${position ? ` ${position.line}:${position.character}` : ''}`;
}

export class Provider implements vscode.InlineCompletionItemProvider {
  private readonly debounce = new Debounce();
  private undoneAt = '';
  private offered = { at: '', text: '' };
  /** Whether the last answer was a suggestion. In manual mode that one is followed while it is typed. */
  private isShowing = false;
  private requests = 0;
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
    const turn = ++this.requests;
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
    const trigger = isInvoked ? 'invoke' : session.settings.trigger === 'manual' ? 'typing-through' : 'automatic';
    const answer = await this.ask({ ...text, trigger }, token);
    if (!answer) return [];
    const { outcome } = answer;
    const all = outcome.outcome === 'suggested' ? [outcome, ...(outcome.alternatives ?? [])] : [];
    const suggestions = selected ? all.flatMap((suggestion) => beforeClosers(suggestion, text.suffix)) : all;
    // Once a suggestion is accepted the editor asks again, and nothing is left of it. It is still the one to explain.
    const isUsedUp = outcome.outcome === 'empty' && (outcome.isRepeat || trigger === 'typing-through');
    const isCrowdedOut = all.length > 0 && suggestions.length === 0;
    if (turn === this.requests && !isUsedUp)
      session.lastAttempt = isCrowdedOut
        ? { skipped: "the suggestion does not fit the suggest widget's entry" }
        : answer;
    if (outcome.outcome !== 'cancelled') this.isShowing = all.length > 0;
    if (outcome.outcome !== 'suggested') return [];
    if (suggestions.length > 0 && this.isNew(outcome)) session.history.count('shown');
    this.offered = { at: selected ? '' : at, text: outcome.insertText };
    return suggestions.map((suggestion) => itemOf(suggestion, position, selected));
  }

  /** Typing through a suggestion, or backspacing over it, does not make it a new one. */
  private isNew({ isRepeat, insertText }: TypedOutcome & Suggestion): boolean {
    const { text } = this.offered;
    return !(isRepeat && text && (text.endsWith(insertText) || insertText.endsWith(text)));
  }

  private whyNotNow(
    document: vscode.TextDocument,
    at: string,
    selected?: vscode.SelectedCompletionInfo,
  ): string | undefined {
    const editor = vscode.window.activeTextEditor;
    const mayFollow = this.isShowing && this.session.supervisor.state.kind === 'ready';
    if (this.session.settings.trigger === 'manual' && !mayFollow) return 'foredraft.trigger is "manual"';
    if (editor?.document === document && editor.selections.length > 1) return 'there are several cursors';
    if (editor?.document === document && !editor.selection.isEmpty) return 'text is selected';
    if (this.undoneAt === placeKey(document)) return 'the last edit was an undo';
    // The editor asks again at an unchanged place only after the suggestion there was dismissed.
    if (this.offered.at === at && !selected) {
      this.isShowing = false;
      return 'the suggestion here was dismissed';
    }
    if (selected) this.offered.at = '';
    return undefined;
  }

  private async ask(
    request: CompleteParams['request'],
    token: vscode.CancellationToken,
  ): Promise<{ outcome: TypedOutcome; latencyMs: number } | undefined> {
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
    const latencyMs = performance.now() - startMs;
    if (outcome && outcome.outcome !== 'cancelled') this.record(outcome, latencyMs);
    session.changed();
    return outcome && { outcome: token.isCancellationRequested ? { outcome: 'cancelled' } : outcome, latencyMs };
  }

  private record(outcome: TypedOutcome, latencyMs: number): void {
    const { session } = this;
    const { stats } = outcome;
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
