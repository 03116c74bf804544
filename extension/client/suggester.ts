import type { Asking, Position, Suggestion, TypedOutcome } from '../protocol/messages';
import { Debounce } from './debounce';
import type { EditorDocument, EditorPlace } from './editor-document';
import { keyOf, SuggestionRequest } from './request';
import type { ClientState } from './state';

/** The editor's wish for a suggestion. */
export interface Ask extends Omit<EditorPlace, 'entry'> {
  /** The user asked by a command or a key, rather than by typing. */
  isInvoked: boolean;
  selection?: 'text' | 'several cursors';
  /** The suggest widget's entry: where it starts, what it writes over, and the rest of the line after that. */
  entry?: { start: Position; text: string; replaced: number; lineAfter: string };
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
  private latest: SuggestionRequest | undefined;
  /** The last request that was answered with a suggestion. */
  private offer: SuggestionRequest | undefined;
  /** A suggestion was accepted, and since then the user has neither edited nor asked. */
  private isJustAccepted = false;

  constructor(private readonly state: ClientState) {}

  onEdit(document: EditorDocument, isUndo: boolean): void {
    this.debounce.observeKeystroke(performance.now());
    this.isJustAccepted = false;
    if (isUndo) this.undoneAt = keyOf(document);
  }

  /** Comes after the edit that the acceptance makes, and before or after the answer to the request that follows that. */
  onAcceptance(characters: number): void {
    this.isJustAccepted = true;
    this.state.lastAttempt = this.offer?.attempt;
    this.state.history.count('taken', characters);
    this.state.changed();
  }

  /** Whether a suggestion was wanted here while the model was still loading. */
  wasMissedAt({ document, position }: EditorPlace): boolean {
    return this.latest?.isMissed === true && this.latest.at === keyOf(document, position);
  }

  /**
   * Whether the cursor has moved over closers that the suggestion starts with, as it does when one is accepted word by word.
   * An editor drops a suggestion on any move, so it must ask for the rest.
   */
  onMove({ document, position }: EditorPlace, lineText: string): boolean {
    if (!this.latest?.isSteppedInto(document, position, lineText)) return false;
    this.latest = new SuggestionRequest(document, position, false);
    return (this.latest.isMissed = true);
  }

  async suggest(ask: Ask, signal: AbortSignal): Promise<Suggestion[]> {
    const { state } = this;
    const { document, position, cellsAbove, entry } = ask;
    const isRetry = this.wasMissedAt(ask) && state.supervisor.state.kind === 'ready';
    const request = new SuggestionRequest(document, position, isRetry ? this.latest!.isInvoked : ask.isInvoked);
    this.latest = request;
    request.hasMetWidget = entry !== undefined;
    if (entry && this.offer) this.offer.hasMetWidget = true;
    if (ask.isInvoked) this.isJustAccepted = false;
    const trigger = this.triggerFor(ask, request);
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
    request.attempt = isCrowdedOut ? { skipped: "the suggestion does not fit the suggest widget's entry" } : answer;
    if (request === this.latest && !isUsedUp) this.note(request);
    if (suggestions.length > 0) {
      if (!request.continues(this.offer)) state.history.count('shown');
      this.offer = request;
    } else if (this.offer && outcome.outcome !== 'cancelled' && !isCrowdedOut) this.offer.isOver = true;
    return suggestions;
  }

  /** Has the engine write what will probably be asked for. Nothing counts as shown. */
  async startEarly(place: EditorPlace, signal: AbortSignal): Promise<void> {
    await this.askEngine(place, 'automatic', signal);
  }

  /** How the engine is to be asked. Where it is not, the reason is left as the last attempt. */
  private triggerFor(ask: Ask, request: SuggestionRequest): Asking | undefined {
    const { state } = this;
    const { supervisor, settings } = state;
    const { isInvoked, at } = request;
    const skipped = state.whyOff(ask.document.languageId) ?? (isInvoked ? undefined : this.whyNotNow(ask, at));
    if (!skipped) supervisor.wake();
    if (!skipped && supervisor.state.kind === 'ready')
      return isInvoked ? 'invoke' : settings.trigger === 'manual' ? 'typing-through' : 'automatic';
    request.isMissed = !skipped;
    request.attempt = { skipped: skipped ?? 'no model was ready' };
    this.note(request);
    return undefined;
  }

  /** An accepted suggestion remains the one to explain until another is offered, or the user goes on. */
  private note({ attempt, suggestion }: SuggestionRequest): void {
    if (suggestion ?? !this.isJustAccepted) this.state.lastAttempt = attempt;
  }

  private whyNotNow({ document, selection }: Ask, at: string): string | undefined {
    const { offer, state } = this;
    // In manual mode a suggestion on show is followed while it is typed.
    const mayFollow = offer?.isOver === false && state.supervisor.state.kind === 'ready';
    if (state.settings.trigger === 'manual' && !mayFollow) return 'foredraft.trigger is "manual"';
    if (selection) return selection === 'text' ? 'text is selected' : 'there are several cursors';
    if (this.undoneAt === keyOf(document)) return 'the last edit was an undo';
    // The editor asks again at an unchanged place only after the suggestion there was dismissed.
    if (offer?.at !== at || offer.hasMetWidget) return undefined;
    offer.isOver = true;
    return 'the suggestion here was dismissed';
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
    const outcome = await state.supervisor.complete(
      { place, trigger, delayMs, writesAhead: state.settings.readAhead },
      signal,
    );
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
