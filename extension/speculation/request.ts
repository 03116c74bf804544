import type { Drafters, Hints } from './drafter';
import type { Prefill } from './prefill';
import type { Allowed, Sampler } from './sampler';

/** What may be written, and when to stop. Each is a pure function, so that it can be asked of a draft too. */
export interface Rules {
  maxTokens: number;
  allowed(output: readonly number[]): Allowed;
  /** The tokens among which a probability is reckoned, where those are more. A token that was forced is no likelier for it. */
  weighed?(output: readonly number[]): Allowed;
  /** Generation ends with the token that takes the probability of the whole output below this. */
  leastProbability?: number;
  /** A stop token ends the output and is left out of it. */
  isStop(token: number): boolean;
  isComplete(output: readonly number[]): boolean;
}

export interface GenerationRequest {
  prompt: readonly number[];
  rules: Rules;
  sampler: Sampler;
  hints: Hints;
  /** A background request's prompt is short and is cached apart, so that it evicts no other. */
  isBackground?: boolean;
  /** Is called with what there is so far, after each pass but the last. */
  onOutput?: (soFar: Omit<GenerationResult, 'finish'>) => void;
}

export interface DraftCounts {
  /** Draft nodes that the target verified. */
  drafted: number;
  /** Draft nodes that are in the output. */
  accepted: number;
}

export interface Stats extends DraftCounts {
  /** The whole prompt, `reusedTokens` included. */
  promptTokens: number;
  reusedTokens: number;
  generatedTokens: number;
  prefillMs: number;
  /** Drafting, and the passes that gave tokens. */
  decodeMs: number;
  passes: number;
  byDrafter: Record<string, DraftCounts>;
  /** Another engine may count drafts only over all of its users, or not at all. Otherwise they are this request's. */
  draftCounts?: 'server-wide' | 'absent';
}

export interface DraftedToken {
  token: number;
  drafter: string;
  /** 1 for a child of the root. */
  depth: number;
  accepted: boolean;
}

/** One pass that gave tokens. */
export interface PassRecord {
  drafts: DraftedToken[];
  /** The token that the target added itself: a recovered or a bonus one. Absent when it chose to stop. */
  own?: number;
  /** The target's probability for each token that the pass gave, a stop token included. */
  probabilities: number[];
  ms: number;
}

export type Finish = 'stop' | 'complete' | 'unsure' | 'length' | 'cancelled';

export interface GenerationResult {
  output: number[];
  finish: Finish;
  passes: PassRecord[];
  stats: Stats;
}

/** Why generation ends once `output` is written, if it does. */
export function finishAfter(output: readonly number[], rules: Rules): Finish | undefined {
  if (output.length > 0 && rules.isStop(output[output.length - 1])) return 'stop';
  if (rules.isComplete(output)) return 'complete';
  return output.length >= rules.maxTokens ? 'length' : undefined;
}

/** Every drafter has an entry, whether or not it drafted. */
export function requestStats(
  prefill: Prefill,
  { lookups, model }: Drafters,
  output: readonly number[],
  passes: readonly PassRecord[],
): Stats {
  const drafts = passes.flatMap((pass) => pass.drafts);
  const count = (some: readonly DraftedToken[]): DraftCounts => ({
    drafted: some.length,
    accepted: some.filter(({ accepted }) => accepted).length,
  });
  const names = [...lookups, ...(model ? [model] : [])].map(({ name }) => name);
  return {
    promptTokens: prefill.prompt.length,
    reusedTokens: prefill.reusedTokens,
    generatedTokens: output.length,
    prefillMs: prefill.ms,
    decodeMs: passes.reduce((sum, pass) => sum + pass.ms, 0),
    passes: passes.length,
    ...count(drafts),
    byDrafter: Object.fromEntries(names.map((name) => [name, count(drafts.filter(({ drafter }) => drafter === name))])),
  };
}
