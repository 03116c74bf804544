// From a place's features to its score: the log odds that the user is about to change it so.
import { isFullList, type Site } from '../sources/site';
import type { Features } from './features';
import TREES from './trees.json';

/** A leaf's score, or a feature with the trees for values up to a threshold and above it. */
export type Tree = number | readonly [feature: keyof Features, threshold: number, upTo: Tree, above: Tree];

export function sumOf(trees: readonly Tree[], features: Features): number {
  const leafOf = (tree: Tree): number =>
    typeof tree === 'number' ? tree : leafOf(tree[features[tree[0]] <= tree[1] ? 2 : 3]);
  return trees.reduce<number>((sum, tree) => sum + leafOf(tree), 0);
}

/** Commits have too few of these for the trees. About a third of such drafts are exactly right, and more of the twins. */
const LEAST_SCORES = { fullList: -0.8, exactTwin: -0.3 };

/** Boosted trees, fitted on commits, and terms that are set by judgement for what commits do not show: problems and debugging. */
export function scoreOf(site: Site & { features: Features }): number {
  const { hasProblem, isDebugging, isAbove } = site.features;
  const least = isFullList(site)
    ? LEAST_SCORES.fullList
    : site.isExact && !isAbove
      ? LEAST_SCORES.exactTwin
      : -Infinity;
  return Math.max(least, sumOf(TREES as unknown as Tree[], site.features)) + 1.5 * hasProblem + 2.5 * isDebugging;
}
