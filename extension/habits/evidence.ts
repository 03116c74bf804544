// The tokens that may come next, each with what the model and the user's own code say for it.
import { Matches } from '../drafters/matches';
import type { SuffixIndex } from '../drafters/workspace/suffix-index';
import { logOddsOf } from '../model/trees';
import type { Logits } from '../speculation/model';
import { probabilityOf, topTokens } from '../speculation/sampler';

/** How many of the model's likeliest tokens are weighed. Each text adds the two that it has most votes for. */
const MODEL_CANDIDATES = 6;
const TEXT_CANDIDATES = 2;
const LEAST_PROBABILITY = 1e-5;

/** The texts in which n-grams are counted, as tokens. */
export interface Texts {
  prompt: readonly number[];
  /** The cursor's file, and its text before the prompt's and after the cursor. */
  path: string;
  above: readonly number[];
  below: readonly number[];
  /** The workspace's other files. */
  index: SuffixIndex;
}

type Source = 'above' | 'below' | 'workspace';

/**
 * For each source: the longest match of the last tokens that the candidate followed (`Length`), by how much another token's is
 * longer (`Lag`), how often it followed (`Count`), its share of the votes (`Share`), and how often any token followed (`Total`).
 */
type MatchFeatures<S extends Source> = Record<`${S}${'Length' | 'Lag' | 'Count' | 'Share' | 'Total'}`, number>;

export interface Features extends MatchFeatures<Source> {
  /** The model's log odds for the candidate and for its likeliest token. */
  logOdds: number;
  topLogOdds: number;
  /** The highest share of votes that the candidate has in any source, and that any other token has. */
  bestShare: number;
  rivalShare: number;
  /** Whether the file or the prompt has the token anywhere. */
  isInFile: number;
}

export interface Candidate {
  token: number;
  probability: number;
  features: Features;
}

function shareOf({ followers, totalWeight }: Matches, token: number): number {
  return (followers.get(token)?.weight ?? 0) / (totalWeight || 1);
}

function matchFeatures<S extends Source>(source: S, matches: Matches, token: number): MatchFeatures<S> {
  const all = [...matches.followers.values()];
  const { length = 0, count = 0 } = matches.followers.get(token) ?? {};
  return {
    [`${source}Length`]: length,
    [`${source}Lag`]: Math.max(0, ...all.map((follower) => follower.length)) - length,
    [`${source}Count`]: count,
    [`${source}Share`]: shareOf(matches, token),
    [`${source}Total`]: all.reduce((sum, follower) => sum + follower.count, 0),
  } as MatchFeatures<S>;
}

function favouritesOf({ followers }: Matches): number[] {
  return [...followers]
    .sort(([, a], [, b]) => b.weight - a.weight)
    .slice(0, TEXT_CANDIDATES)
    .map(([token]) => token);
}

/** The candidates for the token after `output`. Those that may not stand there have no finite logit. */
export function candidatesAfter(output: readonly number[], logits: Logits, texts: Texts): Candidate[] {
  const tokens = texts.prompt.concat(output);
  const newMatches = (): Matches => new Matches(tokens, (token) => Number.isFinite(logits[token]));
  const sources = [newMatches().scan(tokens).scan(texts.above), newMatches().scan(texts.below), newMatches()];
  const [above, below, workspace] = sources;
  texts.index.find(tokens, workspace, texts.path);

  const likeliest = topTokens(logits, MODEL_CANDIDATES);
  const topProbability = probabilityOf(logits, likeliest[0]);
  const weighed = [...new Set([...likeliest, ...sources.flatMap(favouritesOf)])];
  const shares = weighed.map((token) => Math.max(...sources.map((matches) => shareOf(matches, token))));
  return weighed.map((token, index) => {
    const probability = topProbability * Math.exp(logits[token] - logits[likeliest[0]]);
    const features = {
      logOdds: logOddsOf(probability, LEAST_PROBABILITY),
      topLogOdds: logOddsOf(topProbability, LEAST_PROBABILITY),
      bestShare: shares[index],
      rivalShare: Math.max(0, ...shares.toSpliced(index, 1)),
      isInFile: Number([tokens, texts.above, texts.below].some((text) => text.includes(token))),
      ...matchFeatures('above', above, token),
      ...matchFeatures('below', below, token),
      ...matchFeatures('workspace', workspace, token),
    };
    return { token, probability, features };
  });
}
