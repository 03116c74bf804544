// From a place's features to its score: the log odds that the user is about to change it so.
import { sumOf, type Tree } from '../../model/trees';
import type { Features } from './features';
import TREES from './trees.json';

/** Boosted trees, fitted on commits, and terms that are set by judgement for what commits do not show: problems and debugging. */
export function scoreOf(features: Features): number {
  const { problem, hasProblem, isDebugging, age } = features;
  if (problem) return -0.4 * Math.log1p(age);
  return sumOf(TREES as unknown as Tree<keyof Features>[], features) + 1.5 * hasProblem + 2.5 * isDebugging;
}
