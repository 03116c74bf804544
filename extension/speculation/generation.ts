import type { Hints } from './drafter';
import type { Allowed, Sampler } from './sampler';

/** What may be written, and when to stop. Each is a pure function, so that it can be asked of a draft too. */
export interface Rules {
  maxTokens: number;
  allowed(output: readonly number[]): Allowed;
  /** A stop token ends the output and is left out of it. */
  isStop(token: number): boolean;
  isComplete(output: readonly number[]): boolean;
}

export interface GenerationRequest {
  prompt: readonly number[];
  rules: Rules;
  sampler: Sampler;
  hints: Hints;
  /** Hears what there is so far, after each pass but the last. */
  onOutput?: (soFar: Omit<Generation, 'finish'>) => void;
}

export interface DraftCounts {
  /** Draft nodes that the target verified. */
  drafted: number;
  /** Those of them that are in the output. */
  accepted: number;
}

export interface Stats extends DraftCounts {
  /** `reusedTokens` included. */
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
export interface Step {
  drafts: DraftedToken[];
  /** The token that the target added itself: a recovered or a bonus one. Absent when it chose to stop. */
  own?: number;
  /** The target's probability for each token that the pass gave, a stop token included. */
  probabilities: number[];
  ms: number;
}

export type Finish = 'stop' | 'complete' | 'length' | 'cancelled';

export interface Generation {
  output: number[];
  finish: Finish;
  steps: Step[];
  stats: Stats;
}

/** Why generation ends once `output` is written, if it does. */
export function finishAfter(output: readonly number[], rules: Rules): Finish | undefined {
  if (output.length > 0 && rules.isStop(output[output.length - 1])) return 'stop';
  if (rules.isComplete(output)) return 'complete';
  return output.length >= rules.maxTokens ? 'length' : undefined;
}

/** Counts drafts under the keys that `keyOf` gives. */
export function countDrafts(
  steps: readonly Step[],
  keyOf: (draft: DraftedToken) => string,
): Record<string, DraftCounts> {
  const counts: Record<string, DraftCounts> = {};
  for (const draft of steps.flatMap((step) => step.drafts)) {
    const count = (counts[keyOf(draft)] ??= { drafted: 0, accepted: 0 });
    count.drafted++;
    if (draft.accepted) count.accepted++;
  }
  return counts;
}
