/** A longer gap is a pause, and says nothing about the typist's pace. */
const PAUSE_MS = 600;
const LONGEST_DELAY_MS = 120;
const MEMORY = 8;

/**
 * How long to wait after a keystroke before the model starts. A wait adds to every suggestion's latency, so there is none
 * where the model answers between two keystrokes. Otherwise it is a share of the typist's gap, which skips bursts.
 */
export class Debounce {
  private gapMs = 200;
  private latencyMs = 0;
  private lastKeystrokeMs = -Infinity;

  get delayMs(): number {
    return this.latencyMs <= this.gapMs ? 0 : Math.round(Math.min(LONGEST_DELAY_MS, this.gapMs * 0.2));
  }

  observeKeystroke(nowMs: number): void {
    const gapMs = nowMs - this.lastKeystrokeMs;
    if (gapMs < PAUSE_MS) this.gapMs += (gapMs - this.gapMs) / MEMORY;
    this.lastKeystrokeMs = nowMs;
  }

  observeLatency(ms: number): void {
    this.latencyMs += (ms - this.latencyMs) / MEMORY;
  }
}

/** How long the editor must be quiet before idle work starts. */
export const SETTLE_MS = 250;

/** How long it must be quiet before the next edit is asked for: a little more than the gap between two keys. */
export const EDIT_PAUSE_MS = 180;
