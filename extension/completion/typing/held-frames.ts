import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { Cursor } from '../cursor';
import type { Frame } from '../prompt/frame';
import type { Prompter } from '../prompt/prompter';

/** How long a keystroke may wait for its prefill, and the least context size, however long that takes. */
const COLD_WAIT_MS = 600;
const LEAST_CONTEXT_SIZE = 96;
/** A held frame of fewer lines is no better than a new short one. */
const FEWEST_LINES = 6;

/** Each recent file's frame. It changes seldom while the user types, so that the model prefills only what was typed. */
export class HeldFrames {
  private readonly byPath = new LRUCache<string, Frame>({ max: 16 });
  /** The full frames that were chosen last. A short one may stand in for them meanwhile. */
  private readonly planned = new LRUCache<string, Frame>({ max: 16 });
  private readonly readAhead = new WeakSet<Frame>();

  constructor(private readonly prompter: Prompter) {}

  /** The full frame for the cursor, with as much as it can keep of the file's last one. */
  plan(cursor: Cursor): Frame {
    const frame = this.prompter.frameAfter(this.planned.get(cursor.path), cursor);
    this.planned.set(cursor.path, frame);
    return frame;
  }

  /** Takes up a frame that was chosen in a pause, if all of it has been prefilled. Gives whether the prompt has changed. */
  offer(cursor: Cursor, frame: Frame): boolean {
    if (this.uncachedTokens(cursor, frame) > 0) return false;
    const isNew = !isDeepStrictEqual(this.byPath.get(cursor.path), frame);
    this.byPath.set(cursor.path, frame);
    this.readAhead.add(frame);
    return isNew;
  }

  /** The frame that was used last if it still fits, else a full one if that is mostly cached, else a short one. */
  frameFor(cursor: Cursor, isRequested = false): Frame {
    const { prompter } = this;
    const affordable = Math.max(LEAST_CONTEXT_SIZE, COLD_WAIT_MS / prompter.generator.prefillTokenMs);
    const ifAffordable = (frame: Frame): Frame | undefined =>
      this.uncachedTokens(cursor, frame) <= affordable * 1.5 ? frame : undefined;
    const held = this.byPath.get(cursor.path);
    const isLongEnough = held && (held.start === 0 || cursor.line - held.start >= FEWEST_LINES);
    const fitting = isLongEnough && prompter.stillFits(held, cursor) ? ifAffordable(held) : undefined;
    // Passages are chosen in pauses. Where no pause did that, as in manual mode or just after a jump, they are chosen here.
    const choosesPassages = !fitting || (isRequested && !this.readAhead.has(fitting));
    const frame =
      (choosesPassages ? ifAffordable(this.plan(cursor)) : undefined) ??
      fitting ??
      prompter.frameAt(cursor, [], Math.min(affordable, prompter.contextSize));
    this.byPath.set(cursor.path, frame);
    return frame;
  }

  private uncachedTokens(cursor: Cursor, frame: Frame): number {
    return this.prompter.generator.uncachedTokens(this.prompter.promptAt(cursor, frame));
  }
}
