import { chanceFrom, logOdds } from './chances';
import type { Controller, Seat } from './controller';
import type { Drafters, ModelDrafter } from './drafter';
import type { GenerationRequest } from './generation';
import { probabilityOf, restrict, topTokens } from './sampler';
import type { DraftNode } from './tree';

/** A generation is expected to give as many tokens again as it has, and at least these. */
const USUAL_TOKENS = 12;

const FAIRLY_SURE = 0.5;
/** In a wide tree, the draft model's choices that become children of a node. */
const WIDE_CHOICES = 5;
/** How much sharper the target's log odds are than the draft model's. */
const SHARPENING = 1.3;

/** The target agrees with a draft model's first choice more often than that choice's own probability says. Fitted in a replay. */
function modelChance(probability: number): number {
  return chanceFrom(0.8 + SHARPENING * logOdds(probability));
}

function likeliestPath(from: DraftNode, draft: readonly DraftNode[]): DraftNode[] {
  const path = [from];
  for (const node of draft) if (node.parent === path.at(-1)) path.push(node);
  return path;
}

/** The likeliest node that the draft model has not been asked about, and the path below it. Only a wide tree is searched off its main path. */
function unconsultedPath(root: DraftNode, draft: readonly DraftNode[], isWide = false): DraftNode[] {
  const open = (isWide ? [root, ...draft] : likeliestPath(root, draft)).filter((node) => !node.consulted);
  if (open.length === 0) return [];
  return likeliestPath(
    open.reduce((best, node) => (node.pathChance > best.pathChance ? node : best)),
    draft,
  );
}

/** Builds the drafts of one generation: lookups first, since they are free, and the draft model where they run out. */
export class Drafting {
  /** A draft model that had no time to read the prompt is not judged by this generation. */
  private wasAdmitted = false;

  constructor(
    private readonly request: GenerationRequest,
    private readonly drafters: Drafters,
    private readonly controller: Controller,
    private readonly signal?: AbortSignal,
  ) {}

  /** The nodes below `root`, and the time that the draft model saved. `hidden` is the target's state that gave the root. */
  async propose(
    root: DraftNode,
    seat: Seat,
    hidden?: Float32Array,
  ): Promise<{ draft: DraftNode[]; modelGainMs?: number }> {
    const { controller, request } = this;
    const { model, lookups } = this.drafters;
    for (const drafter of lookups) await drafter.prepare?.(this.tokensTo(root), hidden, controller.leastChance(seat));
    const choose = (): DraftNode[] => controller.choose(root, (node) => this.lookUp(node), seat);
    let draft = choose();
    const written = root.output.length;
    const tokensLeft = Math.min(request.rules.maxTokens - written, Math.max(USUAL_TOKENS, written));
    if (!model || tokensLeft <= 1 || !controller.admits(model, this.tokensTo(root), tokensLeft, seat)) {
      return { draft, modelGainMs: this.wasAdmitted ? 0 : undefined };
    }
    this.wasAdmitted = true;

    const reader = await model.wake();
    const startMs = reader.now();
    const lookedUp = draft;
    for (;;) {
      const nodes = unconsultedPath(root, draft, controller.policy.isWide);
      if (nodes.length === 0 || !controller.shouldConsult(nodes, reader.costs, seat)) break;
      const logits = await reader.logitsAfter(this.tokensTo(nodes[nodes.length - 1]), nodes.length, this.signal);
      if (logits.length === 0) break;
      this.hearModel(model, nodes, logits);
      draft = choose();
    }
    const gainMs = controller.savingMs(draft, seat) - controller.savingMs(lookedUp, seat);
    return { draft, modelGainMs: gainMs - (reader.now() - startMs) };
  }

  tokensTo(node: DraftNode): number[] {
    return this.request.prompt.concat(node.output);
  }

  private lookUp(node: DraftNode): readonly DraftNode[] {
    if (node.lookedUp || this.drafters.lookups.length === 0) return node.children;
    node.lookedUp = true;
    const tokens = this.tokensTo(node);
    const allowed = node.allowed && new Set(node.allowed);
    for (const drafter of this.drafters.lookups) {
      if (drafter.isSlow && node.children.some(({ votes }) => votes[0].chance > FAIRLY_SURE)) continue;
      for (const { token, chance } of drafter.propose(tokens, this.request.hints, (id) => allowed?.has(id) ?? true)) {
        node.addVote(token, { drafter: drafter.name, chance });
      }
    }
    this.controller.chances.estimate(node, this.request.sampler.isGreedy);
    return node.children;
  }

  private hearModel({ name }: ModelDrafter, nodes: readonly DraftNode[], rows: readonly Float32Array[]): void {
    const { sampler } = this.request;
    for (const [index, node] of nodes.entries()) {
      this.lookUp(node);
      node.consulted = true;
      // A draft model's head may be cut short of every token that is allowed here.
      if (node.allowed?.every((token) => !Number.isFinite(rows[index][token]))) continue;
      const logits = restrict(rows[index], node.allowed);
      const q = sampler.drawsFreely ? sampler.distribution(logits) : undefined;
      const token = q ? sampler.draw(q) : sampler.choose(logits, node.output.length);
      if (q) node.sampled = { token, q };
      const probability = probabilityOf(logits, token);
      // A sampled token is often accepted however unlikely it was, since the two models draw together.
      const chance = modelChance(sampler.isGreedy ? probability : Math.max(0.3, probability));
      node.addVote(token, { drafter: name, chance });
      for (const other of this.controller.policy.isWide ? topTokens(logits, WIDE_CHOICES) : []) {
        const odds = logOdds(chance) + SHARPENING * Math.min(0, logits[other] - logits[token]);
        if (other !== token) node.addVote(other, { drafter: name, chance: chanceFrom(odds) });
      }
      this.controller.chances.estimate(node, sampler.isGreedy);
      // A draw pins its node, so there is none below a token that was not drawn.
      if (q && nodes[index + 1]?.token !== token) return;
    }
  }
}
