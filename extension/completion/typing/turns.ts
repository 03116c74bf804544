/** Gives the model to one task at a time. A task that is told to stop ends within a pass. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();
  private readonly waiting = new Set<AbortController>();

  /** Runs `task` after those before it. Aborting `control` tells it to stop, and so does `interrupt`. */
  take<T>(task: (signal: AbortSignal) => Promise<T>, control = new AbortController()): Promise<T> {
    this.waiting.add(control);
    const result = this.last.then(() => task(control.signal)).finally(() => this.waiting.delete(control));
    this.last = result.catch(() => undefined);
    return result;
  }

  interrupt(): void {
    for (const control of this.waiting) control.abort();
  }
}
