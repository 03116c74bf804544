import { WIDEST_DRAFT } from './controller/controller';
import type { Speculator } from './drafter';
import { Generation, type Proposal } from './generation';
import type { CopyableSequence } from './model';
import { LONGEST_TAIL, type ModelRunner, PASS_MS } from './model-runner';
import { Prefill, prefillDraftModel } from './prefill';
import { PrefixCache } from './prefix-cache';
import { type GenerationRequest, type GenerationResult, requestStats } from './request';
import { verify } from './verifier';

/** What the sequence of requests that run in the background is expected to hold. */
export const BACKGROUND_TOKENS = 512;

/** A request, from its arrival to its answer. Without `request`, only its prompt is to be prefilled. */
interface Task {
  prefill: Prefill;
  speculator: Speculator;
  request?: GenerationRequest;
  signal?: AbortSignal;
  /** Present once it has been admitted to the batch. */
  generation?: Generation;
  /** For a task without `request`: the prompt is now cached in the target, and in a draft model that is awake. */
  isPrefilled?: boolean;
  resolve(result: GenerationResult): void;
  reject(error: unknown): void;
}

/** Gives a model's time to its requests. Generations share each pass, and join and leave between passes. */
export class Scheduler {
  /** The oldest first. */
  private readonly tasks: Task[] = [];
  private isWorking = false;
  /** How much more time prefill has had than decoding. While both have work, each gets half. */
  private prefillLeadMs = 0;
  private prefillTurns = 0;
  private background: PrefixCache | undefined;

  constructor(
    readonly target: ModelRunner<PrefixCache>,
    /** How many generations may share a pass. */
    public mostGenerations = 1,
  ) {}

  /** The generations that share the next pass. */
  get batch(): Generation[] {
    return this.tasks.flatMap(({ generation }) => generation ?? []);
  }

  generate(request: GenerationRequest, speculator: Speculator, signal?: AbortSignal): Promise<GenerationResult> {
    const { target } = this;
    const cache = request.isBackground
      ? (this.background ??= new PrefixCache(
          () => target.model.createSequence(BACKGROUND_TOKENS) as CopyableSequence,
          {},
        ))
      : target.cache;
    // The prompt's last token is left to the pass that gives the first logits.
    const prefill = new Prefill(
      target,
      request.prompt,
      request.prompt.length - 1,
      cache,
      request.rules.maxTokens + WIDEST_DRAFT,
    );
    return this.enqueue({ prefill, speculator, request, signal });
  }

  /** Prefills a prompt into every model that is awake, for a request that is yet to come. */
  readAhead(prompt: readonly number[], speculator: Speculator, signal?: AbortSignal): Promise<GenerationResult> {
    return this.enqueue({ prefill: new Prefill(this.target, prompt, prompt.length), speculator, signal });
  }

  /** Speculative decoding: draft, score all drafts in one pass of the target, verify, commit. Empty drafts make it plain. */
  private async step(batch: readonly Generation[]): Promise<void> {
    const { target } = this;
    const startMs = target.now();
    const isAlone = batch.length === 1;

    const proposals = await this.draft(batch);
    if (proposals.length === 0) return;
    const logits = await target.passAll(proposals, isAlone ? batch[0].signal : undefined);

    for (const [index, proposal] of proposals.entries()) {
      const { generation, nodes } = proposal;
      const verdict = verify(nodes, logits[index], generation.request.sampler);
      generation.commit(proposal, logits[index], verdict);
      generation.learn(proposal, logits[index], verdict);
      generation.endStep(proposal, verdict, target.now() - startMs, isAlone);
    }
  }

  /** Each generation drafts in turn, knowing how large the pass has become. */
  private async draft(batch: readonly Generation[]): Promise<Proposal[]> {
    const crowdingMs = batch.length > 1 ? this.target.crowdingMs : 0;
    const proposals: Proposal[] = [];
    this.target.cache.markUsed(batch[0].sequence); // the `self` drafter works on the latest sequence
    let takenRows = 0;
    for (const [index, generation] of batch.entries()) {
      // Each generation that is yet to draft will take a row at least.
      const rows = takenRows + batch.length - 1 - index;
      const proposal = await generation.propose({ rows, generations: batch.length, crowdingMs });
      if (proposal) proposals.push(proposal);
      takenRows += proposal?.pass.tokens.length ?? 0;
    }
    return proposals;
  }

  private enqueue(task: Omit<Task, 'resolve' | 'reject'>): Promise<GenerationResult> {
    return new Promise((resolve, reject) => {
      this.tasks.push({ ...task, resolve, reject });
      if (!this.isWorking) void this.work();
    });
  }

  private async work(): Promise<void> {
    this.isWorking = true;
    while (this.tasks.length > 0) {
      const ended = this.tasks.find((task) => task.generation?.finish ?? task.isPrefilled ?? task.signal?.aborted);
      await (ended ? this.attempt([ended], () => this.answer(ended)) : this.takeTurn());
    }
    this.isWorking = false;
  }

  /** One pass of prefill, or one step of the batch. */
  private async takeTurn(): Promise<void> {
    const { target } = this;
    await this.attempt([...this.tasks], () => this.admit());
    const { batch } = this;
    const prefilling = batch.length === 0 || this.prefillLeadMs <= 0 ? this.nextToPrefill() : undefined;
    const running = this.tasks.filter(({ generation }) => generation);
    const startMs = target.now();
    if (prefilling) await this.attempt([prefilling], () => this.prefillOnePass(prefilling));
    else if (batch.length > 0) await this.attempt(running, () => this.step(batch));
    const leadMs = this.prefillLeadMs + (target.now() - startMs) * (prefilling ? 1 : -1);
    this.prefillLeadMs = batch.length > 0 ? Math.max(0, leadMs) : 0;
  }

  /** An error fails the tasks that `work` was for. A cancelled pass is no error: its task is answered with what it has. */
  private async attempt(tasks: readonly Task[], work: () => Promise<void> | void): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (tasks.length === 1 && error === tasks[0].signal?.reason) return;
      for (const task of tasks) this.remove(task).reject(error);
    }
  }

  /** Starts the generations whose prompt is cached but for its tail. None overtakes one that waits for room. */
  private admit(): void {
    const mostGenerations = this.target.model.passAll ? this.mostGenerations : 1;
    for (const task of this.tasks.filter((task) => !task.generation && isReady(task))) {
      if (!this.mayProceed(task)) continue;
      task.prefill.hold();
      if (!isReady(task)) continue; // an earlier task has evicted its prefix
      if (this.batch.length >= mostGenerations) return;
      task.generation = new Generation(task.request, task.speculator, task.prefill, task.signal);
    }
  }

  /** No task takes room in the cache that an older one is waiting for. */
  private mayProceed(task: Task): boolean {
    const upToIt = this.tasks.slice(0, this.tasks.indexOf(task) + 1);
    return task.prefill.isHolding || upToIt.every(({ prefill }) => prefill.canProceed);
  }

  /** The oldest and the shortest prompt take turns, so that neither a long one nor a stream of short ones starves the rest. */
  private nextToPrefill(): Task | undefined {
    const tasks = this.tasks.filter((task) => !task.generation && !isReady(task) && this.mayProceed(task));
    const isOldestsTurn = this.prefillTurns++ % 2 === 0;
    return (isOldestsTurn ? tasks : tasks.toSorted((a, b) => a.prefill.tokensLeft - b.prefill.tokensLeft))[0];
  }

  private async prefillOnePass(task: Task): Promise<void> {
    const { prefill, request, signal } = task;
    const startMs = this.target.now();
    const mayBeInterrupted = signal !== undefined || this.tasks.length > 1;
    const isAwaited = request !== undefined && !request.isBackground;
    const passMs = !mayBeInterrupted ? Infinity : isAwaited ? PASS_MS.waiting : PASS_MS.idle;
    prefill.hold();
    // A cancelled request's pass runs to its end, since the keystroke that cancelled it needs the same tokens.
    if (prefill.tokensLeft > 0) await prefill.advance(passMs, isAwaited ? undefined : signal);
    else if (!(await prefillDraftModel(task.speculator, prefill.prompt, passMs, signal))) task.isPrefilled = true;
    prefill.ms += this.target.now() - startMs;
  }

  private async answer(task: Task): Promise<void> {
    const { drafters, controller } = task.speculator;
    const { output = [], passes = [], finish = task.isPrefilled ? 'length' : 'cancelled' } = task.generation ?? {};
    if (task.request) {
      for (const drafter of drafters.lookups) drafter.observeOutput?.(task.request.prompt, output);
      if (controller.isModelAsleep) await drafters.model?.sleep();
    }
    this.remove(task).resolve({ output, finish, passes, stats: requestStats(task.prefill, drafters, output, passes) });
  }

  private remove(task: Task): Task {
    this.tasks.splice(this.tasks.indexOf(task), 1);
    task.prefill.release();
    return task;
  }
}

function isReady(task: Task): task is Task & { request: GenerationRequest } {
  return task.request !== undefined && task.prefill.tokensLeft <= LONGEST_TAIL;
}
