// Joins the model's probabilities with the habits of the user's code, before the sampler sees them.
import { sigmoid, sumOf, type Tree } from '../model/trees';
import type { Logits } from '../speculation/model';
import { candidatesAfter, type Features, type Texts } from './evidence';
import TREES from './trees.json';

/**
 * The trees correct each candidate's log odds. All other tokens keep the probability that the model left for them, and the
 * sampler's softmax makes the whole sum to 1. The result depends on the tokens alone, so no draft can change it.
 */
export function rescoringBy(texts: Texts): (output: readonly number[], logits: Logits) => Logits {
  return (output, logits) => {
    const candidates = candidatesAfter(output, logits, texts);
    const rescored = logits.slice();
    const [likeliest] = candidates;
    const logTotal = logits[likeliest.token] - Math.log(likeliest.probability);
    for (const { token, features } of candidates) {
      const correction = sumOf(TREES as unknown as Tree<keyof Features>[], features);
      rescored[token] = logTotal + Math.log(sigmoid(features.logOdds + correction));
    }
    return rescored;
  };
}
