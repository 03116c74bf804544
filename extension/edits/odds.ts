// From a place's signs to the log odds that the user is about to change it so.
import type { Signs } from './signs';
import TREES from './trees.json';

/** A leaf's log odds, or a sign with the trees for values up to a threshold and above it. */
export type Tree = number | readonly [sign: string, threshold: number, upTo: Tree, above: Tree];

/** A sign that is absent counts as 0. */
export function sumOf(trees: readonly Tree[], signs: Signs): number {
  const leafOf = (tree: Tree): number =>
    typeof tree === 'number' ? tree : leafOf(tree[(signs[tree[0]] ?? 0) <= tree[1] ? 2 : 3]);
  return trees.reduce<number>((sum, tree) => sum + leafOf(tree), 0);
}

/** What follows from a declaration does so whatever the line looks like. The nearest use is the likeliest. */
function oddsOfUse({ isOrphan, isBrokenCall, age, nearerOfKind }: Signs): number {
  return 0.5 + 2 * isOrphan + 1.6 * isBrokenCall - 1.6 * Math.log1p(age) - 0.3 * Math.log1p(nearerOfKind);
}

/**
 * Boosted trees, fitted on commits, and terms that are set by judgement for what commits do not show: the editor's
 * problems, lines for debugging, and renames that are made by hand from any use.
 */
export function oddsOf(signs: Signs): number {
  const { problem, isUse, hasProblem, isDebugging, isOutOfScope, age } = signs;
  if (problem) return -0.4 * Math.log1p(age);
  const fitted = sumOf(TREES as unknown as Tree[], signs);
  return (
    (isUse ? Math.max(fitted, oddsOfUse(signs)) : fitted) + 1.5 * hasProblem + 2.5 * isDebugging - 4 * isOutOfScope
  );
}
