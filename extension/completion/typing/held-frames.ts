import { LRUCache } from 'lru-cache';
import type { Completer } from '../completer';
import type { Cursor } from '../cursor';
import type { Frame } from '../prompt/frame';

/** How long a keystroke may wait for its prefill, and the least context size, however long that takes. */
const COLD_WAIT_MS = 600;
const LEAST_CONTEXT_SIZE = 96;
/** A held frame of fewer lines is no better than a new short one. */
const FEWEST_LINES = 6;

/** Each recent file's frame. It changes seldom while the user types, so that the model prefills only what was typed. */
export class HeldFrames {
  private readonly byPath = new LRUCache<string, Frame>({ max: 16 });
  private readonly readAhead = new WeakSet<Frame>();

  constructor(private readonly completer: Completer) {}

  /** Takes up a frame that was chosen in a pause, if all of it has been prefilled. */
  offer(cursor: Cursor, frame: Frame): void {
    if (this.uncachedTokens(cursor, frame) > 0) return;
    this.byPath.set(cursor.path, frame);
    this.readAhead.add(frame);
  }

  /** The frame that was used last if it still fits, else a full one if that is mostly cached, else a short one. */
  frameFor(cursor: Cursor, isRequested = false): Frame {
    const { completer } = this;
    const affordable = Math.max(LEAST_CONTEXT_SIZE, COLD_WAIT_MS / completer.generator.prefillTokenMs);
    const ifAffordable = (frame: Frame): Frame | undefined =>
      this.uncachedTokens(cursor, frame) <= affordable * 1.5 ? frame : undefined;
    const held = this.byPath.get(cursor.path);
    const isLongEnough = held && (held.start === 0 || cursor.line - held.start >= FEWEST_LINES);
    const fitting = isLongEnough && completer.stillFits(held, cursor) ? ifAffordable(held) : undefined;
    // Passages are chosen in pauses. Where no pause did that, as in manual mode, they are chosen here.
    const choosesPassages = !(held && this.readAhead.has(held)) && (isRequested || !fitting);
    const frame =
      (choosesPassages ? ifAffordable(completer.frameAt(cursor)) : undefined) ??
      fitting ??
      ifAffordable(completer.frameAt(cursor, held?.chunks ?? [])) ??
      completer.frameAt(cursor, [], Math.min(affordable, completer.contextSize));
    this.byPath.set(cursor.path, frame);
    return frame;
  }

  private uncachedTokens(cursor: Cursor, frame: Frame): number {
    return this.completer.generator.uncachedTokens(this.completer.promptAt(cursor, frame));
  }
}
