import { LRUCache } from 'lru-cache';
import type { Completer } from './completer';
import type { Cursor } from './cursor';
import type { Frame } from './frame';

/** How long a keystroke may wait for its prompt to be read, and the least that is read however long it takes. */
const COLD_WAIT_MS = 600;
const SHORTEST_WINDOW = 96;
/** A held window of fewer lines is no better than a new short one. */
const FEWEST_LINES = 6;

/** Each recent file's frame. It changes seldom while the user types, so that the model reads only what was typed. */
export class HeldFrames {
  private readonly byPath = new LRUCache<string, Frame>({ max: 16 });
  private readonly readAhead = new WeakSet<Frame>();

  constructor(private readonly completer: Completer) {}

  /** Takes up a frame that was chosen in a pause, if all of it has been read. */
  offer(cursor: Cursor, frame: Frame): void {
    if (this.unreadTokens(cursor, frame) > 0) return;
    this.byPath.set(cursor.path, frame);
    this.readAhead.add(frame);
  }

  /** The frame that was read last if it still fits, else a full one if that is mostly read, else a short one. */
  frameFor(cursor: Cursor, isRequested = false): Frame {
    const { completer } = this;
    const affordable = Math.max(SHORTEST_WINDOW, COLD_WAIT_MS / completer.generator.prefillTokenMs);
    const ifAffordable = (frame: Frame): Frame | undefined =>
      this.unreadTokens(cursor, frame) <= affordable * 1.5 ? frame : undefined;
    const held = this.byPath.get(cursor.path);
    const isLongEnough = held && (held.start === 0 || cursor.line - held.start >= FEWEST_LINES);
    const fitting = isLongEnough && completer.stillFits(held, cursor) ? ifAffordable(held) : undefined;
    // Passages are chosen in pauses. Where no pause did that, as in manual mode, they are chosen here.
    const choosesPassages = !(held && this.readAhead.has(held)) && (isRequested || !fitting);
    const frame =
      (choosesPassages ? ifAffordable(completer.frameAt(cursor)) : undefined) ??
      fitting ??
      ifAffordable(completer.frameAt(cursor, held?.chunks ?? [])) ??
      completer.frameAt(cursor, [], Math.min(affordable, completer.budget));
    this.byPath.set(cursor.path, frame);
    return frame;
  }

  private unreadTokens(cursor: Cursor, frame: Frame): number {
    return this.completer.generator.unreadTokens(this.completer.promptAt(cursor, frame));
  }
}
