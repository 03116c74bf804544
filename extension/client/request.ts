import type { Position, Suggestion, TypedOutcome } from '../protocol/messages';
import type { EditorDocument } from './editor-document';
import type { Attempt } from './state';

/** A place in one version of a document. */
export function keyOf({ uri, version }: EditorDocument, position?: Position): string {
  return `${uri} ${version}${position ? ` ${position.line}:${position.character}` : ''}`;
}

/** One request for a suggestion, from the keystroke to what became of its answer. */
export class SuggestionRequest {
  /** How it ended. Undefined while the engine works on it. */
  attempt: Attempt | undefined;
  /** The user has dismissed its suggestion, or typed something else. */
  isOver = false;
  /** The suggest widget has been open since it was made, so the editor may ask at its place again. */
  hasMetWidget = false;
  /** The engine could not answer it, or the editor dropped its suggestion, so the editor has to be made to ask again. */
  isMissed = false;
  readonly at: string;
  private readonly version: string;

  constructor(
    document: EditorDocument,
    private readonly position: Position,
    readonly isInvoked: boolean,
  ) {
    this.at = keyOf(document, position);
    this.version = keyOf(document);
  }

  get suggestion(): (TypedOutcome & Suggestion) | undefined {
    const outcome = this.attempt && 'outcome' in this.attempt ? this.attempt.outcome : undefined;
    return outcome?.outcome === 'suggested' ? outcome : undefined;
  }

  /** Whether its suggestion is the earlier one's, typed through or backspaced over. */
  continues(earlier: SuggestionRequest | undefined): boolean {
    const [text, earlierText] = [this.suggestion?.insertText, earlier?.suggestion?.insertText];
    if (!this.suggestion?.isRepeat || !text || !earlierText) return false;
    return earlierText.endsWith(text) || text.endsWith(earlierText);
  }

  /** Whether a cursor at `position` has moved over closers that the suggestion starts with, and not over all of it. */
  isSteppedInto(document: EditorDocument, position: Position, lineText: string): boolean {
    const { suggestion } = this;
    if (!suggestion || this.hasMetWidget || this.version !== keyOf(document) || this.position.line !== position.line)
      return false;
    const passed = lineText.slice(this.position.character, position.character);
    const { insertText, replace } = suggestion;
    return passed !== '' && passed.length <= replace.after && passed !== insertText && insertText.startsWith(passed);
  }
}
