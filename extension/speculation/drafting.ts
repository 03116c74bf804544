import { Consultation } from './consultation';
import { chanceFrom, logOdds } from './controller/chances';
import type { Controller, PassLoad } from './controller/controller';
import type { Drafters, ModelDrafter, Speculator } from './drafter';
import type { GenerationRequest } from './request';
import { argmax, probabilityOf, restrict, testOf, topTokens } from './sampler';
import { type DraftNode, likeliestPath } from './tree';

/** A generation is expected to give as many tokens again as it has, and at least these. */
const USUAL_TOKENS = 12;

/** With a guess of this chance at a node, slow drafters are not asked there. */
const FAIRLY_SURE = 0.5;
/** In a tree, the draft model's choices that become children of a node. */
const CHOICES = 5;
/** A choice with lower log odds never gets a row. */
const LEAST_ODDS = -5;
/** How much sharper the target's log odds are than the draft model's. */
const SHARPENING = 1.3;

/** The target agrees with a draft model's first choice more often than that choice's own probability says. Fitted in a replay. */
function modelChance(probability: number): number {
  return chanceFrom(0.8 + SHARPENING * logOdds(probability));
}

/** Builds the drafts of one generation: lookups first, since they are free, and the draft model where they run out. */
export class Drafting {
  /** A draft model that had no time to prefill the prompt is not judged by this generation. */
  private wasAdmitted = false;
  private readonly drafters: Drafters;
  private readonly controller: Controller;

  constructor(
    private readonly request: GenerationRequest,
    { drafters, controller }: Speculator,
    private readonly signal?: AbortSignal,
  ) {
    this.drafters = drafters;
    this.controller = controller;
  }

  /** The nodes below `root`, and the time that the draft model saved. `hidden` is the target's state that gave the root. */
  async propose(
    root: DraftNode,
    load: PassLoad,
    hidden?: Float32Array,
  ): Promise<{ draft: readonly DraftNode[]; modelGainMs?: number }> {
    const { controller, request } = this;
    const { model, lookups } = this.drafters;
    for (const drafter of lookups) await drafter.prepare?.(this.tokensTo(root), hidden, controller.leastChance(load));
    const explore = (): DraftNode[] => controller.explore(root, (node) => this.lookUp(node), load);
    let found = explore();
    const lookedUp = controller.choose(root, found, load);
    const written = root.output.length;
    const tokensLeft = Math.min(request.rules.maxTokens - written, Math.max(USUAL_TOKENS, written));
    if (!model || tokensLeft <= 1 || !controller.admits(model, this.tokensTo(root), tokensLeft, load)) {
      return { draft: lookedUp, modelGainMs: this.wasAdmitted ? 0 : undefined };
    }
    this.wasAdmitted = true;

    const runner = await model.wake();
    const startMs = runner.now();
    let consultation: Consultation | undefined;
    for (;;) {
      const nodes = controller.worthConsulting(this.unconsulted(root, found), runner.costs, load);
      if (nodes.length === 0) break;
      const tokens = this.tokensTo(root);
      consultation ??= new Consultation(runner, await runner.catchUp(tokens, this.signal), tokens);
      const logits = await consultation.ask(nodes, this.signal);
      nodes.forEach((node, index) => this.observeModel(model, node, logits[index]));
      found = explore();
    }
    consultation?.end();
    const draft = controller.choose(root, found, load);
    const gainMs = controller.savingMs(draft, load) - controller.savingMs(lookedUp, load);
    return { draft, modelGainMs: gainMs - (runner.now() - startMs) };
  }

  tokensTo(node: DraftNode): number[] {
    return this.request.prompt.concat(node.output);
  }

  /** A node at which the draft model samples must be verified, so with unseeded sampling it is asked along one path only. */
  private unconsulted(root: DraftNode, found: readonly DraftNode[]): DraftNode[] {
    const nodes = this.request.sampler.drawsFreely ? likeliestPath(root, found) : [root, ...found];
    return nodes.filter((node) => !node.consulted);
  }

  private lookUp(node: DraftNode): readonly DraftNode[] {
    if (node.lookedUp || this.drafters.lookups.length === 0) return node.children;
    node.lookedUp = true;
    const tokens = this.tokensTo(node);
    const isAllowed = testOf(node.allowed);
    for (const drafter of this.drafters.lookups) {
      if (drafter.isSlow && node.children.some(({ votes }) => votes[0].chance > FAIRLY_SURE)) continue;
      for (const { token, chance } of drafter.propose(tokens, this.request.hints, isAllowed)) {
        node.addVote(token, { drafter: drafter.name, chance });
      }
    }
    this.controller.chances.estimate(node, this.request.sampler.isGreedy);
    if (node.allowed?.length === 1 && node.children.length === 1) node.children[0].chance = 1; // there is no other choice
    return node.children;
  }

  private observeModel({ name }: ModelDrafter, node: DraftNode, row: Float32Array): void {
    const { sampler } = this.request;
    this.lookUp(node);
    node.consulted = true;
    // A draft model's head may be cut short of every token that is allowed here.
    if (node.allowed?.every((token) => !Number.isFinite(row[token]))) return;
    const logits = restrict(row, node.allowed);
    // Sampling commits us to verifying the node, so it continues only the path of tokens that were sampled.
    const mayDraw = sampler.drawsFreely && (!node.parent || node.parent.sampled?.token === node.token);
    const q = mayDraw ? sampler.distribution(logits) : undefined;
    const token = q
      ? sampler.draw(q)
      : sampler.drawsFreely
        ? argmax(logits)
        : sampler.choose(logits, node.output.length);
    if (q) node.sampled = { token, q };
    const probability = probabilityOf(logits, token);
    // A sampled token is often accepted however unlikely it was, since the two models draw together.
    const chance = modelChance(sampler.isGreedy ? probability : Math.max(0.3, probability));
    node.addVote(token, { drafter: name, chance });
    for (const choice of this.controller.growsTrees ? topTokens(logits, CHOICES) : []) {
      const odds = logOdds(chance) + SHARPENING * Math.min(0, logits[choice] - logits[token]);
      if (choice !== token && odds > LEAST_ODDS) node.addVote(choice, { drafter: name, chance: chanceFrom(odds) });
    }
    this.controller.chances.estimate(node, sampler.isGreedy);
  }
}
