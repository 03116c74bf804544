import { commentOf } from '../../syntax/comments';
import type { Cursor } from '../cursor';
import { canInfill, type Prompt, type TextGenerator } from '../generator';
import type { KnownNames } from '../names/known-names';
import { type Chunk, type Frame, frameAt, linesBelow, MOST_GROWTH, stillFits } from './frame';
import { cutLongLine, LINE_SHARE } from './long-line';
import { recentEdits } from './recent-edits';
import { type Names, promptFor, type Template } from './template';

export interface PromptOptions {
  contextTokens: number;
  /** Whether the prompt starts with passages from beyond the lines above the cursor. */
  relatedCode: boolean;
  template: Template;
}

/** What lies beyond the file. */
export interface WorkspaceContext {
  namesOf(path: string): Names;
  isExcluded(path: string): boolean;
  /** Passages of other files that bear on the cursor, of at most `budget` tokens in all. */
  chunksFor(cursor: Cursor, budget: number, count: (text: string) => number): Chunk[];
  names: Pick<KnownNames, 'learn' | 'signaturesFor' | 'allowedAt'>;
}

/** The shares of the context size for passages, signatures and recent edits. */
export const CHUNK_SHARE = 0.3;
const SIGNATURE_SHARE = 0.2;
const EDIT_SHARE = 0.2;

/** Chooses what the model is shown for a cursor. */
export class Prompter {
  constructor(
    readonly generator: TextGenerator,
    private readonly options: PromptOptions,
    private readonly context: WorkspaceContext,
  ) {}

  /** The context size in force. A model that holds few tokens gets less, to leave room for growth and for the suggestion. */
  get contextSize(): number {
    return Math.min(this.options.contextTokens, Math.floor(this.generator.contextLength / MOST_GROWTH / 2));
  }

  frameAt(cursor: Cursor, chunks: readonly Chunk[] = this.chunksFor(cursor), budget = this.contextSize): Frame {
    // A sliding window comes from an HTTP request, which names no file.
    const heading = cursor.isSliding ? '' : `${commentOf(this.nameOf(cursor.path), cursor)}\n`;
    return { ...frameAt(cursor, budget, canInfill(this.generator), this.count, chunks), heading };
  }

  stillFits(held: Frame, cursor: Cursor): boolean {
    return stillFits(held, this.frameAt(cursor, []), cursor, this.contextSize, this.count);
  }

  promptAt(cursor: Cursor, frame: Frame): Prompt {
    const names = this.context.namesOf(cursor.path);
    return promptFor(...this.fitLine(cursor, frame), names, this.options.template, this.generator);
  }

  /** A frame leaves little room for the cursor's own line. A long one is cut, and gets a small frame. */
  fitLine(cursor: Cursor, frame: Frame): [Cursor, Frame] {
    const { contextSize, count } = this;
    const cut = cutLongLine(cursor, contextSize, count);
    return cut ? [cut, this.frameAt(cursor, [], contextSize * LINE_SHARE)] : [cursor, frame];
  }

  /**
   * A model that cannot infill is shown the lines below the cursor first. It does better with more of this file than with
   * passages of others, so those only fill the room that is left.
   */
  private chunksFor(cursor: Cursor): Chunk[] {
    const { context, contextSize, count, nameOf } = this;
    const room = contextSize * CHUNK_SHARE;
    if (!this.options.relatedCode) return [];
    const known = [
      ...context.names.signaturesFor(cursor, contextSize * SIGNATURE_SHARE, count),
      ...recentEdits(cursor, nameOf, contextSize * EDIT_SHARE, count),
    ];
    if (canInfill(this.generator)) return [...context.chunksFor(cursor, room, count), ...known];
    const text = linesBelow(cursor, room, count);
    const below = text ? [{ name: nameOf(cursor.path), text }] : [];
    const hasRoom = this.frameAt(cursor, [...known, ...below], contextSize - room).start === 0;
    return [...(hasRoom ? context.chunksFor(cursor, room, count) : []), ...known, ...below];
  }

  private readonly count = (text: string): number => this.generator.countTokens(text);
  private readonly nameOf = (path: string): string => this.context.namesOf(path).file;
}
