// Boosted trees, as models/boosting.py writes them.

/** A leaf's score, or a feature with the trees for values up to a threshold and above it. */
export type Tree<Feature extends string> =
  number | readonly [feature: Feature, threshold: number, upTo: Tree<Feature>, above: Tree<Feature>];

export function sumOf<Feature extends string>(trees: readonly Tree<Feature>[], features: Record<Feature, number>): number {
  const leafOf = (tree: Tree<Feature>): number =>
    typeof tree === 'number' ? tree : leafOf(tree[features[tree[0]] <= tree[1] ? 2 : 3]);
  return trees.reduce<number>((sum, tree) => sum + leafOf(tree), 0);
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

/** The log odds of a probability that is kept at least `margin` away from 0 and 1. */
export function logOddsOf(probability: number, margin: number): number {
  return Math.log(Math.max(margin, probability) / Math.max(margin, 1 - probability));
}
