import type { AllowedName } from '../model/constraint';
import type { Control, InfillTemplate } from '../model/infilling';
import type { Finish, Stats } from '../speculation/request';
import type { Sampling } from '../speculation/sampler';

/** A string is always text, even where it spells a control token. A `mark` is the model's token of that spelling, or text if it has none. */
export type Segment = string | { control: Control } | { mark: string };

export interface Prompt {
  segments: readonly Segment[];
  /** The text ends wherever the cursor is, so its last tokens are chosen again. */
  heal: boolean;
}

export type StatsSoFar = Pick<TextResult, 'stats' | 'tokens'>;

export interface TextRequest {
  prompt: Prompt;
  maxTokens: number;
  sampling: Sampling;
  /** Whether to stop at this text. It is asked of drafts too, so it must be a pure function. */
  isComplete?: (text: string) => boolean;
  /** Stops with the token that takes the probability of all the text below this, where the generator gives probabilities. */
  leastProbability?: number;
  /** Runs of token ids that the output must not start with. */
  avoid?: readonly (readonly number[])[];
  /** The names that the text must keep to from here, where the generator can constrain it. A pure function too. */
  allowedNames?: (text: string) => readonly AllowedName[];
  /** Is called with the text as it grows, and the stats so far where they are known. */
  onText?: (text: string, soFar?: StatsSoFar) => void;
  /** The marks that are part of the text where the model writes them. Any other control token ends it. */
  marks?: readonly string[];
  /** Guides drafts, and never changes the text. `original` is what the text is expected to repeat, with a few changes. */
  hints?: { path: string; nearby: readonly string[]; deleted: readonly string[]; original?: readonly Segment[] };
}

export interface TraceToken {
  text: string;
  /** Absent for a token that the target wrote itself. */
  drafter?: string;
  /** In its draft, from 1. */
  depth?: number;
  /** The target's, for a token in the output. A refused draft has none. */
  probability?: number;
}

export interface WrittenToken {
  /** A server gives none. */
  id?: number;
  /** The token's part of the result's text, and where that starts. A token that only repeats the healed prompt has none. */
  text: string;
  offset: number;
  probability: number;
}

export interface TextResult {
  text: string;
  /** Empty where the generator gives no probabilities. */
  tokens: WrittenToken[];
  finish: Finish;
  stats: Stats;
  /** For the dashboard and the demo. For each pass: the tokens that it gave, then the drafts that it refused. */
  trace: TraceToken[][];
}

/** What a request cost, and whether it was cancelled. */
export type Work = Pick<TextResult, 'finish' | 'stats'>;

export interface Score extends Work {
  /** A server that writes the same text, and gives no probabilities, leaves it open. */
  probability?: number;
}

/** Something that writes text. */
export interface TextGenerator {
  /** Absent where the model cannot infill. */
  readonly infilling?: InfillTemplate;
  /** The most tokens that a prompt and its output may have. */
  readonly contextLength: number;
  countTokens(text: string): number;
  /** What prefill costs for each token. */
  readonly prefillTokenMs: number;
  /** Tokens of the prompt that are in no cache. */
  uncachedTokens(prompt: Prompt): number;
  /** Whether its results can be expected to have `tokens`. */
  readonly givesProbabilities: boolean;
  /** Puts the prompt into the cache, for a request that is yet to come. */
  prefill(prompt: Prompt, signal?: AbortSignal): Promise<Work>;
  generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult>;
  /** How likely the model is to go on from `prompt` with `text`. */
  score(prompt: string, text: string, signal?: AbortSignal): Promise<Score>;
}

/** The probability of the first `length` units of a result's text. Undefined without tokens. */
export function probabilityUpTo(tokens: readonly WrittenToken[], length = Infinity): number | undefined {
  const counted = tokens.filter(({ offset }) => offset < length);
  return tokens.length > 0 ? counted.reduce((product, { probability }) => product * probability, 1) : undefined;
}

export function canInfill({ infilling }: Pick<TextGenerator, 'infilling'>): boolean {
  return infilling !== undefined;
}

export function noStats(): Stats {
  return {
    promptTokens: 0,
    reusedTokens: 0,
    generatedTokens: 0,
    prefillMs: 0,
    decodeMs: 0,
    passes: 0,
    drafted: 0,
    accepted: 0,
    byDrafter: {},
  };
}

/** The stats of a request that was run again on the same prompt. */
export function addStats(first: Stats, again: Stats): Stats {
  const total = { ...first, byDrafter: { ...first.byDrafter } };
  for (const key of ['generatedTokens', 'prefillMs', 'decodeMs', 'passes', 'drafted', 'accepted'] as const)
    total[key] += again[key];
  for (const [name, { drafted, accepted }] of Object.entries(again.byDrafter)) {
    const earlier = total.byDrafter[name] ?? { drafted: 0, accepted: 0 };
    total.byDrafter[name] = { drafted: earlier.drafted + drafted, accepted: earlier.accepted + accepted };
  }
  return total;
}
