import type { Seat } from './controller';
import type { Job } from './job';
import type { Logits, Pass, Sequence, Slab } from './model';
import type { Reader } from './reader';

export interface BatchOptions {
  /** Generations that share a pass. 1 serves them one at a time. */
  mostJobs: number;
  /** The slab's cap. */
  slabTokens: number;
  /** An empty slab is kept for the next batch. Fresh memory takes longer to touch than a pass takes. */
  keepsSlab?: boolean;
}

const CROWDING_RATE = 0.2;

/**
 * The generations that are running. One that is alone stays on its parked cache, so that its logits are the same to the
 * bit as ever. When a second joins, both move into the slab, and each is parked again as it leaves.
 */
export class Batch {
  readonly jobs: Job[] = [];
  private slab: Slab | undefined;
  /** One that is kept, or that had no room for the jobs: the next try comes after every pass. */
  private emptySlab: Slab | undefined;
  /** What a token of a pass costs for each row of the slab, beyond what it would cost alone. */
  private crowdingMs: number | undefined;

  constructor(
    private readonly target: Reader,
    public options: BatchOptions,
  ) {}

  /** Takes a job that holds a parked sequence, if there is room. There always is for one that would run alone. */
  join(job: Job): boolean {
    const { jobs, target, options } = this;
    if (jobs.length >= options.mostJobs) return false;
    if (jobs.length > 0) {
      const slab = this.slab ?? (this.emptySlab ??= target.model.createSlab?.(options.slabTokens));
      const moving = this.slab ? [job] : [...jobs, job];
      const places = slab?.admit(moving.map(({ sequence, mostLength }) => ({ source: sequence!, mostLength })));
      if (!places) return false;
      this.slab = slab;
      moving.forEach((moved, i) => {
        target.parking.release(moved.sequence!);
        moved.sequence = places[i];
      });
    }
    jobs.push(job);
    return true;
  }

  leave(job: Job): void {
    const { slab, jobs } = this;
    const { parking } = this.target;
    const sequence = job.sequence!;
    jobs.splice(jobs.indexOf(job), 1);
    if (!this.options.keepsSlab) this.emptySlab = undefined;
    if (!slab) return parking.release(sequence);
    const { length } = sequence.tokens;
    if (parking.hasRoom) parking.take(sequence.tokens, length).copyFrom(sequence, length);
    slab.release(sequence);
    if (jobs.length === 0) this.slab = undefined;
  }

  /** The seat of the next job to draft, after others have taken `rows`. */
  seat(rows: number): Seat {
    const { slab, crowdingMs } = this;
    if (!slab) return { rows, jobs: 1 };
    return {
      rows,
      jobs: this.jobs.length,
      slabMs: crowdingMs === undefined ? this.target.costs.tokenMs : crowdingMs * slab.rows,
    };
  }

  get isInSlab(): boolean {
    return this.slab !== undefined;
  }

  async pass(parts: readonly { sequence: Sequence; pass: Pass }[]): Promise<Logits[][]> {
    const { slab, target } = this;
    if (!slab) return [await target.pass(parts[0].sequence, parts[0].pass)];
    const startMs = target.now();
    const logits = await slab.pass(parts);
    const tokens = parts.reduce((sum, { pass }) => sum + pass.tokens.length, 0);
    const found = Math.max(0, target.now() - startMs - target.costs.passMs(tokens)) / tokens / Math.max(1, slab.rows);
    this.crowdingMs =
      this.crowdingMs === undefined ? found : this.crowdingMs + (found - this.crowdingMs) * CROWDING_RATE;
    return logits;
  }
}
