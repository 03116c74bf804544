import type { DraftCounts } from '../speculation/request';
import type { Connection } from './connection';
import type { Dialect } from './dialects';

/** The least time between two readings, so that a team's keystrokes do not become as many scrapes. */
const PAUSE_MS = { present: 5_000, absent: 60_000 };

/** The sum of a counter over all its labels, in Prometheus's text format. */
function sumOf(page: string, name: string): number | undefined {
  const samples = [...page.matchAll(new RegExp(`^${name}(?:\\{.*\\})? +(\\S+)`, 'gm'))];
  const sum = samples.reduce((total, [, value]) => total + Number(value), 0);
  return samples.length > 0 && Number.isFinite(sum) ? sum : undefined;
}

/** A server's draft counters for all its clients. They are read in the background, so they lag by a request. */
export class ServerCounts {
  private last: DraftCounts | undefined;
  private untaken: DraftCounts = { drafted: 0, accepted: 0 };
  private dueMs = 0;
  private isReading = false;

  constructor(
    private readonly connection: Connection,
    private readonly names: NonNullable<Dialect['metrics']>,
  ) {
    void this.read();
  }

  /** What was counted since the last call, or undefined if the server has no such counters. */
  take(): DraftCounts | undefined {
    const { untaken } = this;
    this.untaken = { drafted: 0, accepted: 0 };
    if (!this.isReading && performance.now() >= this.dueMs) {
      this.dueMs = performance.now() + (this.last ? PAUSE_MS.present : PAUSE_MS.absent);
      void this.read();
    }
    return this.last && untaken;
  }

  private async read(): Promise<void> {
    this.isReading = true;
    const page = await this.connection.text({ path: this.names.path }).catch(() => '');
    this.isReading = false;
    const [drafted, accepted] = [sumOf(page, this.names.drafted), sumOf(page, this.names.accepted)];
    const before = this.last;
    this.last = drafted === undefined || accepted === undefined ? undefined : { drafted, accepted };
    if (!before || !this.last) return;
    const gained = { drafted: this.last.drafted - before.drafted, accepted: this.last.accepted - before.accepted };
    // After a restart, or from another replica, the difference means nothing.
    if (gained.accepted >= 0 && gained.drafted >= gained.accepted) this.untaken = gained;
  }
}
