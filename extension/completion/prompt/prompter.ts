import { commentOf } from '../../syntax/comments';
import type { Cursor } from '../cursor';
import { canInfill, type Prompt, type TextGenerator } from '../generator';
import type { KnownNames } from '../names/known-names';
import { type Chunk, continuing, type Frame, frameAt, linesBelow, MOST_GROWTH, stillFits } from './frame';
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
  /** Whether such a passage is still in its file, and may still be quoted. */
  isCurrent(chunk: Chunk): boolean;
  names: Pick<KnownNames, 'learn' | 'signaturesFor' | 'allowedAt'>;
}

/** The share of the context size for passages. */
export const CHUNK_SHARE = 0.3;
/** What is prefilled again after most moves has a share too, and a limit in tokens. */
const LATE = {
  signatures: { share: 0.2, most: 204 },
  edits: { share: 0.2, most: 204 },
  below: { share: 0.3, most: 160 },
  passage: { share: 0.2, most: 256 },
};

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

  /** With `chunks`, the frame has those alone. */
  frameAt(cursor: Cursor, chunks?: readonly Chunk[], budget = this.contextSize): Frame {
    return chunks ? this.framed(cursor, { chunks, late: [] }, budget) : this.frameAfter(undefined, cursor);
  }

  /** The full frame. Where it can, it keeps the passages and the start of `held`, and the best new passage comes late. */
  frameAfter(held: Frame | undefined, cursor: Cursor): Frame {
    const { context, contextSize, count } = this;
    const late = this.lateChunksFor(cursor);
    const fresh = this.framed(cursor, { chunks: this.passagesFor(cursor, late), late });
    if (!held?.chunks.every((chunk) => context.isCurrent(chunk))) return fresh;
    const best = fresh.chunks.length > 0 ? context.chunksFor(cursor, this.budgetOf('passage'), count) : [];
    const isIn = (chunks: readonly Chunk[], { text }: Chunk): boolean => chunks.some((chunk) => chunk.text === text);
    const added = best.filter((chunk) => !isIn(held.chunks, chunk));
    const shown = fresh.chunks.filter((chunk) => isIn([...held.chunks, ...added], chunk));
    if (shown.length < Math.min(fresh.chunks.length, held.chunks.length > 0 ? 1 : 2)) return fresh;
    return (
      continuing(held, { ...fresh, chunks: held.chunks, late: [...added, ...late] }, cursor, contextSize, count) ??
      fresh
    );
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

  private framed(cursor: Cursor, parts: Pick<Frame, 'chunks' | 'late'>, budget = this.contextSize): Frame {
    // A sliding window comes from an HTTP request, which names no file.
    const heading = cursor.isSliding ? '' : `${commentOf(this.nameOf(cursor.path), cursor)}\n`;
    return { ...frameAt(cursor, budget, canInfill(this.generator), this.count, parts), heading };
  }

  private budgetOf(part: keyof typeof LATE): number {
    return Math.min(this.contextSize * LATE[part].share, LATE[part].most);
  }

  /** A model that cannot infill is shown the lines below the cursor here. */
  private lateChunksFor(cursor: Cursor): Chunk[] {
    const { count, nameOf } = this;
    if (!this.options.relatedCode) return [];
    const below = canInfill(this.generator) ? '' : linesBelow(cursor, this.budgetOf('below'), count);
    return [
      ...this.context.names.signaturesFor(cursor, this.budgetOf('signatures'), count),
      ...recentEdits(cursor, nameOf, this.budgetOf('edits'), count),
      ...(below ? [{ name: nameOf(cursor.path), text: below }] : []),
    ];
  }

  /** A model that cannot infill does better with more of this file than with passages of others, so those only fill the room that is left. */
  private passagesFor(cursor: Cursor, late: readonly Chunk[]): Chunk[] {
    const room = this.contextSize * CHUNK_SHARE;
    const hasRoom = (): boolean => this.framed(cursor, { chunks: [], late }, this.contextSize - room).start === 0;
    return this.options.relatedCode && (canInfill(this.generator) || hasRoom())
      ? this.context.chunksFor(cursor, room, this.count)
      : [];
  }

  private readonly count = (text: string): number => this.generator.countTokens(text);
  private readonly nameOf = (path: string): string => this.context.namesOf(path).file;
}
