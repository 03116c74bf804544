// From a place's features to its score: the log odds that the user is about to change it so.
import type { Features } from './features';
import TREES from './trees.json';

/** A leaf's score, or a feature with the trees for values up to a threshold and above it. */
export type Tree = number | readonly [feature: keyof Features, threshold: number, upTo: Tree, above: Tree];

export function sumOf(trees: readonly Tree[], features: Features): number {
  const leafOf = (tree: Tree): number =>
    typeof tree === 'number' ? tree : leafOf(tree[features[tree[0]] <= tree[1] ? 2 : 3]);
  return trees.reduce<number>((sum, tree) => sum + leafOf(tree), 0);
}

/** Boosted trees, fitted on commits, and terms that are set by judgement for what commits do not show: problems and debugging. */
export function scoreOf(features: Features): number {
  const { problem, hasProblem, isDebugging, age } = features;
  if (problem) return -0.4 * Math.log1p(age);
  return sumOf(TREES as unknown as Tree[], features) + 1.5 * hasProblem + 2.5 * isDebugging;
}
