import type { Asking, Position, Suggestion, TypedOutcome } from '../protocol/messages';
import { Debounce } from './debounce';
import type { EditorDocument, EditorPlace } from './editor-document';
import type { Attempt, ClientState } from './state';

/** The editor's wish for a suggestion. */
export interface Ask extends Omit<EditorPlace, 'entry'> {
  /** The user asked by a command or a key, rather than by typing. */
  isInvoked: boolean;
  selection?: 'text' | 'several cursors';
  /** The suggest widget's entry: where it starts, what it writes over, and the rest of the line after that. */
  entry?: { start: Position; text: string; replaced: number; lineAfter: string };
}

/** A place in one version of a document. */
function keyOf({ uri, version }: EditorDocument, position?: Position): string {
  return `${uri} ${version}${position ? ` ${position.line}:${position.character}` : ''}`;
}

/** Beside the suggest widget a suggestion must have the entry's range, so it cannot cover closers and must stop before them. */
function beforeClosers({ insertText, replace }: Suggestion, lineAfter: string): Suggestion[] {
  const covered = lineAfter.slice(0, replace.after);
  const text = insertText.slice(0, insertText.length - covered.length);
  return text && insertText.endsWith(covered) ? [{ insertText: text, replace: { before: 0, after: 0 } }] : [];
}

/** Decides when the engine is asked, and remembers what was offered, dismissed and missed. */
export class Suggester {
  private readonly debounce = new Debounce();
  private undoneAt = '';
  private offered = { at: '', text: '' };
  /** The suggestion on show, with the version of the document and the position that it is for. */
  private shown: { version: string; position: Position; suggestion: Suggestion } | undefined;
  /** Whether the last answer was a suggestion. In manual mode that one is followed while it is typed. */
  private isShowing = false;
  private lastOffer: Attempt | undefined;
  /** A suggestion was accepted, and since then the user has neither edited nor asked. */
  private isJustAccepted = false;
  private requests = 0;
  /** The last place where a suggestion was wanted, and the editor has to be made to ask again. */
  private missed: { at: string; isInvoked: boolean } | undefined;

  constructor(private readonly state: ClientState) {}

  onEdit(document: EditorDocument, isUndo: boolean): void {
    this.debounce.observeKeystroke(performance.now());
    this.isJustAccepted = false;
    if (isUndo) this.undoneAt = keyOf(document);
  }

  /** Comes after the edit that the acceptance makes, and before or after the answer to the request that follows that. */
  onAcceptance(): void {
    this.isJustAccepted = true;
    this.state.lastAttempt = this.lastOffer;
    this.state.history.count('taken');
    this.state.changed();
  }

  /** Whether a suggestion was wanted here while the model was still loading. */
  wasMissedAt({ document, position }: EditorPlace): boolean {
    return this.missed?.at === keyOf(document, position);
  }

  /**
   * Whether the cursor has moved over closers that the suggestion starts with, as it does when one is accepted word by word.
   * An editor drops a suggestion on any move, so it must ask for the rest.
   */
  onMove({ document, position }: EditorPlace, lineText: string): boolean {
    const { shown } = this;
    if (shown?.version !== keyOf(document) || shown.position.line !== position.line) return false;
    const { insertText, replace } = shown.suggestion;
    const passed = lineText.slice(shown.position.character, position.character);
    if (!passed || passed.length > replace.after || passed === insertText || !insertText.startsWith(passed))
      return false;
    this.missed = { at: keyOf(document, position), isInvoked: false };
    return true;
  }

  async suggest(ask: Ask, signal: AbortSignal): Promise<Suggestion[]> {
    const { state } = this;
    const { document, position, cellsAbove, entry } = ask;
    const at = keyOf(document, position);
    const turn = ++this.requests;
    this.shown = undefined;
    if (ask.isInvoked) this.isJustAccepted = false;
    const trigger = this.triggerFor(ask, at);
    if (!trigger) return [];

    const place = entry
      ? { document, cellsAbove, position: entry.start, entry: { text: entry.text, replaced: entry.replaced } }
      : { document, cellsAbove, position };
    const answer = await this.askEngine(place, trigger, signal);
    if (!answer) return [];
    const { outcome } = answer;
    const all = outcome.outcome === 'suggested' ? [outcome, ...(outcome.alternatives ?? [])] : [];
    const suggestions = entry ? all.flatMap((suggestion) => beforeClosers(suggestion, entry.lineAfter)) : all;
    // A suggestion that has been typed to its end is still the one to explain.
    const isUsedUp = outcome.outcome === 'empty' && (outcome.isRepeat || trigger === 'typing-through');
    const isCrowdedOut = all.length > 0 && suggestions.length === 0;
    if (turn === this.requests && !isUsedUp)
      this.note(isCrowdedOut ? { skipped: "the suggestion does not fit the suggest widget's entry" } : answer);
    if (outcome.outcome !== 'cancelled') this.isShowing = all.length > 0;
    if (outcome.outcome !== 'suggested') return [];
    if (suggestions.length > 0 && this.isNew(outcome)) state.history.count('shown');
    this.offered = { at: entry ? '' : at, text: outcome.insertText };
    if (!entry) this.shown = { version: keyOf(document), position, suggestion: outcome };
    return suggestions;
  }

  /** Has the engine write what will probably be asked for. Nothing counts as shown. */
  async startEarly(place: EditorPlace, signal: AbortSignal): Promise<void> {
    await this.askEngine(place, 'automatic', signal);
  }

  /** How the engine is to be asked. Where it is not, the reason is left as the last attempt. */
  private triggerFor(ask: Ask, at: string): Asking | undefined {
    const { state, missed } = this;
    const { supervisor, settings } = state;
    const isRetry = missed?.at === at && supervisor.state.kind === 'ready';
    const isInvoked = isRetry ? missed.isInvoked : ask.isInvoked;
    this.missed = undefined;
    const skipped = state.whyOff(ask.document.languageId) ?? (isInvoked ? undefined : this.whyNotNow(ask, at));
    if (!skipped) supervisor.wake();
    if (!skipped && supervisor.state.kind === 'ready')
      return isInvoked ? 'invoke' : settings.trigger === 'manual' ? 'typing-through' : 'automatic';
    if (!skipped) this.missed = { at, isInvoked };
    this.note({ skipped: skipped ?? 'no model was ready' });
    return undefined;
  }

  /** An accepted suggestion remains the one to explain until another is offered, or the user goes on. */
  private note(attempt: Attempt): void {
    const isOffer = 'outcome' in attempt && attempt.outcome.outcome === 'suggested';
    if (isOffer) this.lastOffer = attempt;
    if (isOffer || !this.isJustAccepted) this.state.lastAttempt = attempt;
  }

  private whyNotNow({ document, selection, entry }: Ask, at: string): string | undefined {
    const mayFollow = this.isShowing && this.state.supervisor.state.kind === 'ready';
    if (this.state.settings.trigger === 'manual' && !mayFollow) return 'foredraft.trigger is "manual"';
    if (selection) return selection === 'text' ? 'text is selected' : 'there are several cursors';
    if (this.undoneAt === keyOf(document)) return 'the last edit was an undo';
    // The editor asks again at an unchanged place only after the suggestion there was dismissed.
    if (this.offered.at === at && !entry) {
      this.isShowing = false;
      return 'the suggestion here was dismissed';
    }
    if (entry) this.offered.at = '';
    return undefined;
  }

  /** Typing through a suggestion, or backspacing over it, does not make it a new one. */
  private isNew({ isRepeat, insertText }: TypedOutcome & Suggestion): boolean {
    const { text } = this.offered;
    return !(isRepeat && text && (text.endsWith(insertText) || insertText.endsWith(text)));
  }

  private async askEngine(
    place: EditorPlace,
    trigger: Asking,
    signal: AbortSignal,
  ): Promise<{ outcome: TypedOutcome; latencyMs: number } | undefined> {
    const { state } = this;
    const delayMs = trigger === 'invoke' ? 0 : Math.max(state.settings.minDelayMs, this.debounce.delayMs);
    const startMs = performance.now();
    state.working++;
    state.changed();
    const outcome = await state.supervisor.complete({ place, trigger, delayMs }, signal);
    state.working--;
    const latencyMs = performance.now() - startMs;
    if (outcome && outcome.outcome !== 'cancelled') this.record(outcome, latencyMs);
    state.changed();
    return outcome && { outcome: signal.aborted ? { outcome: 'cancelled' } : outcome, latencyMs };
  }

  private record(outcome: TypedOutcome, latencyMs: number): void {
    const { state } = this;
    const { stats } = outcome;
    if (!stats?.passes) return;
    if (outcome.outcome !== 'empty') state.lastWritten = outcome;
    if (outcome.isRepeat) return;
    state.history.add(stats, latencyMs);
    this.debounce.observeLatency(stats.prefillMs + stats.decodeMs);
    state.log.info(
      `${outcome.outcome} in ${Math.round(latencyMs)} ms: prefilled ${stats.promptTokens - stats.reusedTokens} of ${stats.promptTokens} tokens, ` +
        `wrote ${stats.generatedTokens} in ${stats.passes} passes, accepted ${stats.accepted} of ${stats.drafted} drafted`,
    );
  }
}
