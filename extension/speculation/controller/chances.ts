import type { DraftNode, Vote } from '../tree';

/** What each further drafter that agrees adds to the log odds, until experience says otherwise. */
const AGREEMENT = 0.3;
/** 0.08 chased noise, and lost 2% of the speed in a replay. */
const LEARNING_RATE = 0.03;

export function logOdds(chance: number): number {
  const bounded = Math.max(0.002, Math.min(0.998, chance));
  return Math.log(bounded / (1 - bounded));
}

export function chanceFrom(odds: number): number {
  return 1 / (1 + Math.exp(-odds));
}

/**
 * Turns drafters' estimates into chances, by a softmax regression over a node's children and "none of them" that
 * learns as the user works. A weight corrects one drafter at one level of confidence, leading or agreeing.
 */
export class Chances {
  weights: Record<string, number> = {};

  /** Sets the chance of each child. */
  estimate(parent: DraftNode, isGreedy: boolean): void {
    const odds = parent.children.map((child) => {
      const base = logOdds(leadOf(child).chance) + AGREEMENT * (child.votes.length - 1);
      return Math.exp(featuresOf(child, isGreedy).reduce((sum, feature) => sum + (this.weights[feature] ?? 0), base));
    });
    const total = odds.reduce((sum, value) => sum + value, 1);
    parent.children.forEach((child, i) => (child.chance = odds[i] / total));
  }

  /** Every child teaches, drafted or not, so estimates recover even while nothing is being drafted. */
  learn(parent: DraftNode, chosen: number, isGreedy: boolean): void {
    for (const child of parent.children) {
      const change = LEARNING_RATE * (Number(child.token === chosen) - child.chance);
      for (const feature of featuresOf(child, isGreedy)) this.weights[feature] = (this.weights[feature] ?? 0) + change;
    }
  }
}

function leadOf(node: DraftNode): Vote {
  return node.votes.reduce((lead, vote) => (vote.chance > lead.chance ? vote : lead));
}

function featuresOf(node: DraftNode, isGreedy: boolean): string[] {
  const lead = leadOf(node);
  return node.votes.flatMap((vote) => {
    const role = `${isGreedy ? 'greedy' : 'sampled'} ${vote.drafter} ${vote === lead ? 'leads' : 'agrees'}`;
    const kind = node.parent?.consulted ? `${role} consulted` : role;
    return [kind, `${kind} ${Math.round(logOdds(vote.chance))}`];
  });
}
