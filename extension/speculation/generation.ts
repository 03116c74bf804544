import type { PassLoad } from './controller/controller';
import type { Speculator } from './drafter';
import { Drafting } from './drafting';
import { type Logits, type Part, range, type Sequence } from './model';
import type { Prefill } from './prefill';
import { type Finish, finishAfter, type GenerationRequest, type PassRecord, requestStats } from './request';
import { probabilityOf, restrict } from './sampler';
import { DraftNode, treePass } from './tree';
import type { Verdict } from './verifier';

/** A generation's part of the next pass: the tokens that its sequence lacks, and then the draft. */
export interface Proposal extends Part {
  generation: Generation;
  /** The root, which is the last token so far, and then the draft. The pass gives a row of logits for each. */
  nodes: readonly DraftNode[];
  /** Rows of the pass that come before the draft, the root's included. */
  uncached: number;
  /** The time that the draft model is expected to have saved, if it took part. */
  modelGainMs?: number;
}

/** One request's output as it grows, from the end of its prefill to its last token. */
export class Generation {
  readonly output: number[] = [];
  readonly passes: PassRecord[] = [];
  readonly sequence: Sequence;
  finish: Finish | undefined;
  private readonly drafting: Drafting;
  /** The target's hidden state, from which it chose the last token. */
  private hidden: Float32Array | undefined;
  /** The probability of the whole output so far. */
  private probability = 1;

  constructor(
    readonly request: GenerationRequest,
    private readonly speculator: Speculator,
    private readonly prefill: Prefill,
    readonly signal: AbortSignal | undefined,
  ) {
    this.sequence = prefill.hold();
    this.drafting = new Drafting(request, speculator, signal);
  }

  /** `load.rows` are the rows that other generations take in the pass. Gives nothing once it is cancelled. */
  async propose(load: PassLoad): Promise<Proposal | undefined> {
    const { sequence, drafting, signal } = this;
    const root = new DraftNode(this.request.rules, [...this.output]);
    const uncached = drafting.tokensTo(root).slice(sequence.tokens.length);
    try {
      const ownLoad = { ...load, rows: load.rows + uncached.length };
      const { draft, modelGainMs } = await drafting.propose(root, ownLoad, this.hidden);
      if (signal?.aborted) return undefined;
      const nodes = [root, ...draft];
      const isTopEnough = this.request.sampler.isGreedy && nodes.every(({ allowed }) => !allowed);
      const pass = { ...treePass(uncached, draft), isTopEnough };
      return { generation: this, sequence, pass, nodes, uncached: uncached.length, modelGainMs };
    } catch (error) {
      if (signal?.aborted) return undefined;
      throw error;
    }
  }

  /**
   * Appends the verdict's tokens to the output, and keeps the accepted rows in the cache. Accepted tokens after the first
   * unsure one are dropped, since plain decoding would not have written them.
   */
  commit({ nodes, uncached }: Proposal, logits: readonly Logits[], verdict: Verdict): void {
    const { output, passes } = this;
    const { rules } = this.request;
    const isUnsure = (): boolean => this.probability < (rules.leastProbability ?? 0);
    const probabilities: number[] = [];
    for (const [depth, node] of [nodes[0], ...verdict.accepted].entries()) {
      output.push(verdict.accepted[depth]?.token ?? verdict.next);
      const weighed = rules.weighed ? rules.weighed(node.output) : node.allowed;
      probabilities.push(probabilityOf(restrict(logits[nodes.indexOf(node)], weighed), output.at(-1)!));
      this.probability *= probabilities[depth];
      if (isUnsure()) break;
    }
    const [accepted, next] = [verdict.accepted.slice(0, probabilities.length - 1), output.at(-1)!];
    this.sequence.keep([...range(0, uncached), ...accepted.map((node) => uncached - 1 + nodes.indexOf(node))]);
    this.hidden = logits[nodes.indexOf(accepted.at(-1) ?? nodes[0])].hidden?.slice();

    this.finish = finishAfter(output, rules) ?? (isUnsure() ? 'unsure' : undefined);
    if (this.finish === 'stop') output.pop();
    passes.push({
      drafts: nodes.slice(1).map((node) => ({
        token: node.token,
        drafter: node.votes[0].drafter,
        depth: node.depth,
        accepted: accepted.includes(node),
      })),
      own: this.finish === 'stop' ? undefined : next,
      probabilities,
      ms: 0,
    });
  }

  /** Tells the drafters, and the controller's estimates, what the target chose. */
  learn({ nodes }: Proposal, logits: readonly Logits[], { accepted, next }: Verdict): void {
    const { controller, drafters } = this.speculator;
    for (const [depth, node] of [nodes[0], ...accepted].entries())
      controller.chances.learn(node, accepted[depth]?.token ?? next, this.request.sampler.isGreedy);
    for (const drafter of drafters.lookups)
      nodes.forEach((node, row) => drafter.observeLogits?.(this.drafting.tokensTo(node), logits[row]));
  }

  /** Books the time of the step, and reports the output so far. A shared step says nothing about one request's speed. */
  endStep({ uncached, modelGainMs }: Proposal, { accepted }: Verdict, ms: number, isAlone: boolean): void {
    const { output, passes } = this;
    const { controller, drafters } = this.speculator;
    passes[passes.length - 1].ms = ms;
    if (isAlone) controller.observe(accepted.length + 1, ms, uncached);
    controller.account(modelGainMs);
    if (!this.finish)
      this.request.onOutput?.({ output, passes, stats: requestStats(this.prefill, drafters, output, passes) });
  }
}
