import type { Controller, Seat } from './controller';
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
import { type Logits, type Pass, range, type Sequence } from './model';
import type { Reader } from './reader';
import { probabilityOf, restrict } from './sampler';
import { DraftNode, treePass } from './tree';
import { type Verdict, verify } from './verifier';

/** Whose request it is: they bring their own drafters. */
export interface Owner {
  target: Reader;
  drafters: Drafters;
  controller: Controller;
}

/** A job's part of a pass. */
export interface Proposal {
  root: DraftNode;
  draft: readonly DraftNode[];
  /** Tokens ahead of the draft, the root's included. */
  unread: number;
  pass: Pass;
  modelGainMs?: number;
}

/** One request on its way through the loop. Without `request` it only reads its prompt ahead. */
export class Job {
  /** The parked sequence that it holds. */
  sequence: Sequence | undefined;
  reusedTokens: number | undefined;
  prefillMs = 0;
  finish: Finish | undefined;
  private readonly output: number[] = [];
  private readonly steps: Step[] = [];
  private readonly drafting: Drafting | undefined;
  /** The target's state from which it chose the last token. */
  private hidden: Float32Array | undefined;

  constructor(
    readonly owner: Owner,
    readonly prompt: readonly number[],
    readonly request: GenerationRequest | undefined,
    readonly signal: AbortSignal | undefined,
  ) {
    this.drafting = request && new Drafting(request, owner.drafters, owner.controller, signal);
  }

  /** The last token of a prompt is left to the pass that gives the first logits. */
  get readEnd(): number {
    return this.prompt.length - (this.request ? 1 : 0);
  }

  get unreadTokens(): number {
    return this.readEnd - (this.sequence?.tokens.length ?? this.owner.target.parking.knownLength(this.prompt));
  }

  /** `seat.rows` are those that other jobs have in the pass so far. */
  async propose(seat: Seat): Promise<Proposal> {
    const root = new DraftNode(this.request!.rules, [...this.output]);
    const unread = this.drafting!.tokensTo(root).slice(this.sequence!.tokens.length);
    const found = await this.drafting!.propose(root, { ...seat, rows: seat.rows + unread.length }, this.hidden);
    return { root, ...found, unread: unread.length, pass: treePass(unread, found.draft) };
  }

  /** Verifies the draft against the target's `rows`, and keeps what was accepted. Its step began at `startMs`. */
  commit(proposal: Proposal, rows: readonly Logits[], startMs: number, isAlone: boolean): void {
    const { root, draft, unread } = proposal;
    const { sampler, rules, onOutput } = this.request!;
    const logits = new Map([root, ...draft].map((node, i) => [node, rows[i]]));
    const verdict = verify(root, logits, sampler);
    const { accepted, next } = verdict;
    this.sequence!.keep([...range(0, unread), ...accepted.map((node) => unread + draft.indexOf(node))]);
    this.output.push(...accepted.map((node) => node.token), next);
    this.hidden = logits.get(accepted.at(-1) ?? root)!.hidden?.slice();

    this.learn(root, logits, verdict);
    const probabilities = [root, ...accepted].map((node, i) =>
      probabilityOf(restrict(logits.get(node)!, node.allowed), accepted[i]?.token ?? next),
    );
    const drafts = draft.map((node) => ({
      token: node.token,
      drafter: node.votes[0].drafter,
      depth: node.depth,
      accepted: accepted.includes(node),
    }));
    const ms = this.owner.target.now() - startMs;
    if (isAlone) this.owner.controller.observe(accepted.length + 1, ms, unread);
    this.owner.controller.account(proposal.modelGainMs);
    this.finish = finishAfter(this.output, rules);
    if (this.finish === 'stop') this.output.pop();
    this.steps.push({ drafts, own: this.finish === 'stop' ? undefined : next, probabilities, ms });
    if (!this.finish) onOutput?.({ output: this.output, steps: this.steps, stats: this.stats });
  }

  /** Tells the drafters how it ended. */
  async conclude(): Promise<Generation> {
    const { drafters, controller } = this.owner;
    const { output, steps, stats, finish = 'cancelled' } = this;
    if (this.request) {
      for (const drafter of drafters.lookups) drafter.hearOutput?.(this.prompt, output);
      if (controller.isModelAsleep) await drafters.model?.sleep();
    }
    return { output, finish, steps, stats };
  }

  private learn(root: DraftNode, logits: ReadonlyMap<DraftNode, Logits>, { accepted, next }: Verdict): void {
    const { controller, drafters } = this.owner;
    [root, ...accepted].forEach((node, i) =>
      controller.chances.learn(node, accepted[i]?.token ?? next, this.request!.sampler.isGreedy),
    );
    for (const drafter of drafters.lookups) {
      for (const [node, row] of logits) drafter.hearLogits?.(this.drafting!.tokensTo(node), row);
    }
  }

  private get stats(): Stats {
    const { steps } = this;
    const { lookups, model } = this.owner.drafters;
    const none = (): DraftCounts => ({ drafted: 0, accepted: 0 });
    return {
      promptTokens: this.prompt.length,
      reusedTokens: this.reusedTokens ?? 0,
      generatedTokens: this.output.length,
      prefillMs: this.prefillMs,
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
