import type { Cursor } from '../cursor';
import { type Origin, originOf, typedSince } from '../typing/result-cache';
import type { Calibration } from './calibration';

const MOST_WAITING = 64;

function withoutSpaces(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Tells a calibration whether each suggestion was what the user went on to write, by Tab or by hand. */
export class FollowUp {
  private waiting: { origin: Origin; text: string; probability: number }[] = [];

  constructor(private readonly calibration: Calibration) {}

  onShown(cursor: Cursor, text: string, probability: number): void {
    this.waiting = [...this.waiting.slice(1 - MOST_WAITING), { origin: originOf(cursor), text, probability }];
  }

  /** A suggestion is judged once the user has left its last line, so that typos are mended. One that they moved away from is not. */
  onCursor(cursor: Cursor): void {
    this.waiting = this.waiting.filter(({ origin, text, probability }) => {
      const typed = typedSince(origin, cursor);
      if (typed === undefined) return false;
      if (typed.split('\n').length <= text.split('\n').length) return true;
      // Where the lines below are others, the cursor has passed over text that was there before.
      if (origin.below === originOf(cursor).below)
        this.calibration.observe(probability, withoutSpaces(typed).startsWith(withoutSpaces(text)));
      return false;
    });
  }
}
