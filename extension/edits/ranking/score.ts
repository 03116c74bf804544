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

/** Commits have too few of these for the trees. A list or a twin with this score is shown only if the model agrees. */
const LEAST_SCORES = { fullList: -1.1, exactTwin: -1.1, series: -0.6 };

/** Whether the last change was made twice, or three times for a place above, and never left out, and the line has the same shape. */
function goesOnSeries({
  age,
  bestRate,
  passed,
  share,
  shape,
  similarity,
  isAbove,
  isElsewhere,
  oldCount,
}: Features): boolean {
  const isAlike = oldCount === 1 && share === 1 && shape >= 0.9 && similarity >= 0.5;
  return isAlike && age === 0 && passed === 0 && !isElsewhere && bestRate >= (isAbove ? 3 / 4 : 2 / 3);
}

/** Boosted trees, fitted on commits, and terms that are set by judgement for what commits do not show: problems and debugging. */
export function scoreOf(site: Site & { features: Features }): number {
  const { features } = site;
  const { hasProblem, isDebugging, isAbove, isElsewhere } = features;
  const score = Math.max(
    sumOf(TREES as unknown as Tree[], features),
    isFullList(site) ? LEAST_SCORES.fullList : -Infinity,
    site.isExact && !isAbove && !isElsewhere ? LEAST_SCORES.exactTwin : -Infinity,
    site.newLines.length === 1 && goesOnSeries(features) ? LEAST_SCORES.series : -Infinity,
  );
  return score + 1.5 * hasProblem + 2.5 * isDebugging;
}
