import type { InlineCompletionItem, Position } from 'vscode-languageserver';
import { Suggester } from '../client/suggester';
import { keystrokesFor, withLineFeeds } from '../documents/text';
import type { Suggestion } from '../protocol/messages';
import type { OpenDocument } from './documents';
import type { LanguageSession } from './session';

/** The editor runs it when a suggestion is accepted. */
export const ACCEPTED_COMMAND = 'foredraft.accepted';

/**
 * Editors differ in what they make of a range past the cursor, so a suggestion that would write over closers stops
 * before them. Gives nothing where that would cut text out of the middle of the line.
 */
export function plainInsertion({ insertText, replace }: Suggestion, lineAfter: string): string {
  const covered = lineAfter.slice(0, replace.after);
  const end = insertText.lastIndexOf(covered);
  const isWhole = end + covered.length === insertText.length || !lineAfter.slice(replace.after).trim();
  return end > 0 && isWhole ? insertText.slice(0, end) : '';
}

/** Answers requests for inline completions. Each new one, and each change, ends the one before: some editors cancel nothing. */
export class Completions {
  /** Neovim splits a suggestion at line feeds and adds the file's own line ends. */
  wantsLineFeeds = false;
  private readonly suggester: Suggester;
  private latest = new AbortController();
  /** An editor may ask twice at one place, which the suggester would take for a dismissal. */
  private answered: { at: string; items: InlineCompletionItem[] } | undefined;
  /** The last answer, as what each item would leave at `start` of a document of `length` units. */
  private offers: { uri: string; start: number; text: string; length: number }[] = [];
  /** The last change was taken for an acceptance, so a command that follows it is no second one. */
  private isCounted = false;

  constructor(private readonly session: LanguageSession) {
    this.suggester = new Suggester(session);
  }

  /** Editors wait a few tenths of a second before they ask, so the engine starts now, and the request takes up its work. */
  onChange(document: OpenDocument, position: Position): void {
    const { settings } = this.session;
    const { signal } = this.supersede();
    this.suggester.onEdit(document, false);
    // Some editors never run an item's command. A single character may have been typed.
    const accepted = this.offers.find(
      ({ uri, start, text, length }) =>
        uri === document.uri &&
        text.length > 1 &&
        length === document.length &&
        document.slice(start, start + text.length) === text,
    );
    [this.offers, this.isCounted] = [[], accepted !== undefined];
    if (accepted) this.suggester.onAcceptance(keystrokesFor(accepted.text));
    void this.session.prepareFor(document.languageId);
    if (settings.trigger === 'automatic' && !this.session.whyOff(document.languageId))
      void this.suggester.startEarly({ document, position }, signal);
  }

  onAcceptance(characters: number): void {
    if (!this.isCounted) this.suggester.onAcceptance(characters);
    [this.offers, this.isCounted] = [[], false];
  }

  supersede(): AbortController {
    this.latest.abort();
    this.answered = undefined;
    return (this.latest = new AbortController());
  }

  async answer(
    document: OpenDocument,
    position: Position,
    isInvoked: boolean,
    cancelled: AbortSignal,
  ): Promise<InlineCompletionItem[]> {
    const { session } = this;
    const at = JSON.stringify([document.uri, document.version, position, isInvoked]);
    if (this.answered?.at === at) return this.answered.items;
    const signal = AbortSignal.any([this.supersede().signal, cancelled]);
    await session.settle(document.languageId, isInvoked, signal);
    const suggestions = signal.aborted ? [] : await this.suggester.suggest({ document, position, isInvoked }, signal);
    if (signal.aborted) return [];
    const items = suggestions.flatMap((suggestion) => this.itemOf(suggestion, document, position) ?? []);
    if (items.length > 0) this.answered = { at, items };
    this.offers = items.map(({ insertText, range }) => {
      const [start, text] = [document.offsetAt(range!.start), insertText as string];
      return {
        uri: document.uri,
        start,
        text,
        length: document.length - (document.offsetAt(position) - start) + text.length,
      };
    });
    return items;
  }

  private itemOf(suggestion: Suggestion, document: OpenDocument, position: Position): InlineCompletionItem | undefined {
    const text = plainInsertion(suggestion, document.lineAfter(position));
    if (!text) return undefined;
    return {
      insertText: this.wantsLineFeeds ? withLineFeeds(text) : text,
      range: { start: { ...position, character: position.character - suggestion.replace.before }, end: position },
      command: { command: ACCEPTED_COMMAND, title: 'Count an accepted suggestion', arguments: [keystrokesFor(text)] },
    };
  }
}
