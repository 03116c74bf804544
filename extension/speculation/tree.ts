import type { Pass } from './model';
import { finishAfter, type Rules } from './request';
import type { Allowed } from './sampler';

export interface Vote {
  drafter: string;
  chance: number;
}

/** A drafted token, or at the root the output so far. Drafters that propose the same token share its node. */
export class DraftNode {
  readonly children: DraftNode[] = [];
  /** The first voter is credited with the node. */
  readonly votes: Vote[] = [];
  /** Generation would end with this token. Its parent's row decides it, so it is never worth a row of its own. */
  readonly isLast: boolean;
  /** The probability that the target chooses this token, once it has chosen its parent. */
  chance = 1;
  /** Whether the lookup drafters, and the draft model, have been asked what follows it. */
  lookedUp = false;
  consulted = false;
  /** The draft model's free draw of the next token, and the distribution q that it came from. */
  sampled?: { token: number; q: Float64Array };
  private ruled?: { allowed: Allowed };

  constructor(
    private readonly rules: Rules,
    /** The whole output, this token included. */
    readonly output: readonly number[],
    readonly parent?: DraftNode,
  ) {
    this.isLast = finishAfter(output, rules) !== undefined;
  }

  /** The tokens that may follow. Most nodes are never asked. */
  get allowed(): Allowed {
    return (this.ruled ??= { allowed: this.isLast ? undefined : this.rules.allowed(this.output) }).allowed;
  }

  get token(): number {
    return this.output[this.output.length - 1];
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  /** The probability that the target chooses this token and all above it. */
  get pathChance(): number {
    return this.chance * (this.parent?.pathChance ?? 1);
  }

  /** The probability that the target, once here, chooses none of the children. */
  get leavingChance(): number {
    return this.children.reduce((chance, child) => chance - child.chance, 1);
  }

  /** The draft model drew a token here or below. Such a node must be verified, since dropping it for what was drawn would bias the output. */
  get isPinned(): boolean {
    return this.sampled !== undefined || this.children.some((child) => child.isPinned);
  }

  child(token: number): DraftNode | undefined {
    return this.children.find((child) => child.token === token);
  }

  addVote(token: number, vote: Vote): void {
    let child = this.child(token);
    if (!child) this.children.push((child = new DraftNode(this.rules, [...this.output, token], this)));
    child.votes.push(vote);
  }
}

/** `from`, and its likeliest descendants among `nodes`. */
export function likeliestPath(from: DraftNode, nodes: readonly DraftNode[]): DraftNode[] {
  const [next] = nodes.filter((node) => node.parent === from).sort((a, b) => b.chance - a.chance);
  return next ? [from, ...likeliestPath(next, nodes)] : [from];
}

/** The pass over `uncached`, which ends in the root, and the draft. It wants the rows of the root and of each node. */
export function treePass(uncached: readonly number[], draft: readonly DraftNode[]): Pass {
  // The root is not in `draft`, so its index of -1 gives the last of the uncached rows.
  const rowOf = (node: DraftNode | undefined): number =>
    uncached.length + draft.findIndex((drafted) => drafted === node);
  return {
    tokens: [...uncached, ...draft.map((node) => node.token)],
    parents: [...uncached.map((_, row) => row - 1), ...draft.map((node) => rowOf(node.parent))],
    wanted: [uncached.length - 1, ...draft.map(rowOf)],
  };
}
