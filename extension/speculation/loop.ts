import { Batch } from './batch';
import type { Generation } from './generation';
import type { Job, Proposal } from './job';
import { LONGEST_TAIL, PASS_MS, type Reader } from './reader';

interface Answer {
  resolve(result: Generation): void;
  reject(error: unknown): void;
}

/** The one decode loop of a model. Jobs join and leave between its passes. */
export class DecodeLoop {
  readonly batch: Batch;
  /** Jobs that are reading their prompt or waiting for room, the oldest first. */
  private readonly waiting: Job[] = [];
  private readonly answers = new Map<Job, Answer>();
  private isRunning = false;
  /** How much more time reading has had than decoding. While both have work, each gets half. */
  private readingLeadMs = 0;
  private slices = 0;

  constructor(
    private readonly target: Reader,
    mostJobs = 1,
  ) {
    this.batch = new Batch(target, mostJobs);
  }

  run(job: Job): Promise<Generation> {
    return new Promise((resolve, reject) => {
      this.answers.set(job, { resolve, reject });
      this.waiting.push(job);
      if (!this.isRunning) void this.work();
    });
  }

  private async work(): Promise<void> {
    const { batch, target } = this;
    this.isRunning = true;
    while (this.answers.size > 0) {
      let involved = [...this.answers.keys()];
      try {
        const ended = involved.find((job) => job.finish ?? job.signal?.aborted);
        if (ended) {
          involved = [ended];
          const generation = await ended.conclude();
          this.remove(ended).resolve(generation);
          continue;
        }
        this.admit();
        const reading = batch.jobs.length === 0 || this.readingLeadMs <= 0 ? this.nextToRead() : undefined;
        involved = reading ? [reading] : [...batch.jobs];
        const startMs = target.now();
        await (reading ? this.read(reading) : this.step(involved));
        const leadMs = this.readingLeadMs + (target.now() - startMs) * (reading ? 1 : -1);
        this.readingLeadMs = batch.jobs.length > 0 ? Math.max(0, leadMs) : 0;
      } catch (error) {
        // A job whose pass was cancelled ends in the next round, with what it has.
        const isCancelled = involved.length === 1 && error === involved[0].signal?.reason;
        if (!isCancelled) for (const job of involved) this.remove(job).reject(error);
      }
    }
    this.isRunning = false;
  }

  /** Propose, one pass, verify, commit. With no drafters it is plain decoding. */
  private async step(jobs: readonly Job[]): Promise<void> {
    const { batch } = this;
    const startMs = this.target.now();
    const isAlone = jobs.length === 1;
    this.target.parking.use(jobs[0].sequence!);
    const parts: (Proposal & { job: Job })[] = [];
    let rows = 0;
    for (const [index, job] of jobs.entries()) {
      // Each job that is yet to draft will take a row at least.
      const proposal = await job.propose(batch.seat(rows + jobs.length - 1 - index)).catch((error: unknown) => {
        if (!job.signal?.aborted) throw error;
      });
      if (!proposal || job.signal?.aborted) continue;
      parts.push({ ...proposal, job });
      rows += proposal.pass.tokens.length;
    }
    if (parts.length === 0) return;
    const logits = await batch.pass(
      parts.map(({ job, pass }) => ({ sequence: job.sequence!, pass })),
      isAlone ? jobs[0].signal : undefined,
    );
    parts.forEach((part, i) => part.job.commit(part, logits[i], startMs, isAlone));
  }

  /** Starts the generations that have only a tail left to read. None overtakes one that waits for room. */
  private admit(): void {
    const { parking } = this.target;
    for (const job of this.waiting.filter(isReady)) {
      if (!job.sequence && !parking.hasRoom) continue;
      if (!isReady(this.seated(job))) continue;
      if (!this.batch.hasRoom) return;
      this.batch.jobs.push(job);
      this.waiting.splice(this.waiting.indexOf(job), 1);
    }
  }

  /** The oldest and the shortest prompt take turns, so that neither a long one nor a stream of short ones starves the rest. */
  private nextToRead(): Job | undefined {
    const jobs = this.waiting.filter((job) => !isReady(job) && (job.sequence ?? this.target.parking.hasRoom));
    return this.slices++ % 2 === 0 ? jobs[0] : jobs.toSorted((a, b) => a.unreadTokens - b.unreadTokens)[0];
  }

  /** One pass of a prompt. Only reading ahead is cut short: where a request ends, the next needs the same tokens. */
  private async read(job: Job): Promise<void> {
    const { target } = this;
    const startMs = target.now();
    const isAwaited = job.signal !== undefined || this.answers.size > 1;
    const passMs = !isAwaited ? Infinity : job.request ? PASS_MS.waiting : PASS_MS.idle;
    if (this.seated(job).unreadTokens > 0)
      await target.readSlice(job.sequence!, job.prompt, job.readEnd, passMs, job.request ? undefined : job.signal);
    else if (!(await readIntoDraftModel(job, passMs))) job.finish = 'length';
    job.prefillMs += target.now() - startMs;
  }

  private seated(job: Job): Job {
    const { parking } = this.target;
    job.sequence ??= parking.hold(parking.take(job.prompt, job.readEnd));
    job.reusedTokens ??= job.sequence.tokens.length;
    return job;
  }

  private remove(job: Job): Answer {
    const answer = this.answers.get(job)!;
    this.answers.delete(job);
    const jobs = this.batch.jobs.includes(job) ? this.batch.jobs : this.waiting;
    jobs.splice(jobs.indexOf(job), 1);
    if (job.sequence) this.target.parking.release(job.sequence);
    return answer;
  }
}

function isReady(job: Job): boolean {
  return job.request !== undefined && job.unreadTokens <= LONGEST_TAIL;
}

/** One pass of a prompt that is read ahead. Gives false if none was left. */
async function readIntoDraftModel(
  { owner: { drafters, controller }, prompt, signal }: Job,
  passMs: number,
): Promise<boolean> {
  if (!drafters.model || drafters.model.sharesCache || controller.isModelAsleep) return false;
  const reader = await drafters.model.wake();
  const sequence = reader.parking.take(prompt, prompt.length);
  if (sequence.tokens.length < prompt.length) await reader.readSlice(sequence, prompt, prompt.length, passMs, signal);
  return sequence.tokens.length < prompt.length;
}
