import type { Controller } from './controller';
import type { Drafters } from './drafter';
import { Drafting } from './drafting';
import {
  countDrafts,
  type DraftCounts,
  type Finish,
  finishAfter,
  type Generation,
  type GenerationRequest,
  type Stats,
  type Step,
} from './generation';
import { range } from './model';
import type { Reader } from './reader';
import { probabilityOf, restrict } from './sampler';
import { DraftNode, treePass } from './tree';
import { type Verdict, verify } from './verifier';

/** How long a prefill pass may take, and so how long a keystroke may wait for it. */
const PASS_MS = { idle: 150, waiting: 400 };

/** The decode loop. With no drafters it is plain decoding. It serves one generation at a time. */
export class Decoder {
  constructor(
    readonly target: Reader,
    readonly drafters: Drafters,
    readonly controller: Controller,
  ) {}

  async generate(request: GenerationRequest, signal?: AbortSignal): Promise<Generation> {
    const { target } = this;
    const { prompt, rules } = request;
    const reading = { passMs: PASS_MS.waiting, signal };
    const drafting = new Drafting(request, this.drafters, this.controller, reading);
    const startMs = target.now();
    const reusedTokens = await target.readUpToTail(prompt, 1, reading);
    const prefillMs = target.now() - startMs;

    const output: number[] = [];
    const steps: Step[] = [];
    let finish: Finish | undefined;
    while (!finish && !signal?.aborted) {
      const step = await this.step(request, drafting, output, signal);
      if (step) steps.push(step);
      finish = finishAfter(output, rules);
      if (!finish) request.onOutput?.(output);
    }
    if (finish === 'stop') {
      output.pop();
      delete steps[steps.length - 1].own;
    }
    for (const drafter of this.drafters.lookups) drafter.hearOutput?.(prompt, output);
    if (this.controller.isModelAsleep) await this.drafters.model?.sleep();
    const stats = this.statsOf(
      { promptTokens: prompt.length, reusedTokens, generatedTokens: output.length, prefillMs },
      steps,
    );
    return { output, finish: finish ?? 'cancelled', steps, stats };
  }

  /** Reads a prompt into every model that is awake. */
  async readAhead(prompt: readonly number[], signal?: AbortSignal): Promise<Generation> {
    const { target } = this;
    const reading = { passMs: PASS_MS.idle, signal };
    const startMs = target.now();
    const reusedTokens = target.resume(prompt, prompt.length);
    await target.read(prompt, prompt.length, reading);
    if (this.drafters.model && !this.controller.isModelAsleep && !signal?.aborted) {
      const reader = await this.drafters.model.wake();
      reader.resume(prompt, prompt.length);
      await reader.read(prompt, prompt.length, reading);
    }
    const prefillMs = target.now() - startMs;
    const stats = this.statsOf({ promptTokens: prompt.length, reusedTokens, generatedTokens: 0, prefillMs }, []);
    return { output: [], finish: signal?.aborted ? 'cancelled' : 'length', steps: [], stats };
  }

  /** Drops every prompt that was read. */
  forget(): void {
    this.target.forget();
    this.drafters.model?.reader?.forget();
  }

  /** Propose, one pass, verify, commit. It adds to `output`, unless it is cancelled before the pass. */
  private async step(
    request: GenerationRequest,
    drafting: Drafting,
    output: number[],
    signal?: AbortSignal,
  ): Promise<Step | undefined> {
    const { target, controller } = this;
    const startMs = target.now();
    const root = new DraftNode(request.rules, [...output]);
    const unread = drafting.tokensTo(root).slice(target.sequence.tokens.length);
    const { draft, modelGainMs } = await drafting.propose(root, unread.length);
    if (signal?.aborted) return undefined;

    const rows = await target.pass(treePass(unread, draft));
    const logits = new Map([root, ...draft].map((node, i) => [node, rows[i]]));
    const verdict = verify(root, logits, request.sampler);
    const { accepted, next } = verdict;
    target.sequence.keep([...range(0, unread.length), ...accepted.map((node) => unread.length + draft.indexOf(node))]);
    output.push(...accepted.map((node) => node.token), next);

    this.learn(request, drafting, root, logits, verdict);
    const ms = target.now() - startMs;
    controller.observe(
      accepted.length + 1,
      Math.max(target.costs.stepMs, ms - target.costs.tokenMs * (unread.length - 1)),
    );
    if (modelGainMs !== undefined || controller.isModelAsleep)
      controller.ledger.enter((modelGainMs ?? 0) / target.costs.stepMs);
    const drafts = draft.map((node) => ({
      token: node.token,
      drafter: node.votes[0].drafter,
      depth: node.depth,
      accepted: accepted.includes(node),
    }));
    const probabilities = [root, ...accepted].map((node, i) =>
      probabilityOf(restrict(logits.get(node)!, node.allowed), accepted[i]?.token ?? next),
    );
    return { drafts, own: next, probabilities, ms };
  }

  private learn(
    { sampler }: GenerationRequest,
    drafting: Drafting,
    root: DraftNode,
    logits: ReadonlyMap<DraftNode, Float32Array>,
    { accepted, next }: Verdict,
  ): void {
    [root, ...accepted].forEach((node, i) =>
      this.controller.chances.learn(node, accepted[i]?.token ?? next, sampler.isGreedy),
    );
    for (const drafter of this.drafters.lookups) {
      for (const [node, row] of logits) drafter.hearLogits?.(drafting.tokensTo(node), row);
    }
  }

  private statsOf(
    counts: Pick<Stats, 'promptTokens' | 'reusedTokens' | 'generatedTokens' | 'prefillMs'>,
    steps: readonly Step[],
  ): Stats {
    const { lookups, model } = this.drafters;
    const none = (): DraftCounts => ({ drafted: 0, accepted: 0 });
    return {
      ...counts,
      decodeMs: steps.reduce((sum, step) => sum + step.ms, 0),
      passes: steps.length,
      ...(countDrafts(steps, () => 'all').all ?? none()),
      byDrafter: {
        ...Object.fromEntries([...lookups, ...(model ? [model] : [])].map(({ name }) => [name, none()])),
        ...countDrafts(steps, (draft) => draft.drafter),
      },
    };
  }
}
