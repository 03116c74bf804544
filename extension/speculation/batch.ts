import type { Seat } from './controller';
import type { Job } from './job';
import type { Logits, Part } from './model';
import type { Reader } from './reader';

const CROWDING_RATE = 0.2;

/** The generations that are running. They share each pass, and each holds a sequence of the prefix cache. */
export class Batch {
  readonly jobs: Job[] = [];
  /** What a token costs in a shared pass, beyond what it would cost alone: attention reads every job's cache. */
  private crowdingMs = 0;

  constructor(
    private readonly target: Reader,
    /** 1 serves them one at a time. */
    public mostJobs: number,
  ) {}

  get hasRoom(): boolean {
    return this.jobs.length < (this.target.model.passAll ? this.mostJobs : 1);
  }

  /** The seat of the next job to draft, after others have taken `rows`. */
  seat(rows: number): Seat {
    const jobs = this.jobs.length;
    return { rows, jobs, crowdingMs: jobs > 1 ? this.crowdingMs : 0 };
  }

  async pass(parts: readonly Part[], signal?: AbortSignal): Promise<Logits[][]> {
    const { target } = this;
    if (parts.length === 1) return [await target.pass(parts[0].sequence, parts[0].pass, signal)];
    const startMs = target.now();
    const logits = await target.model.passAll!(parts, signal);
    const tokens = parts.reduce((sum, { pass }) => sum + pass.tokens.length, 0);
    const foundMs = Math.max(0, target.now() - startMs - target.costs.passMs(tokens)) / tokens;
    this.crowdingMs += (foundMs - this.crowdingMs) * CROWDING_RATE;
    return logits;
  }
}
