import type { Controller } from './controller/controller';
import type { ModelRunner } from './model-runner';

/** A token that may come next. */
export interface Guess {
  token: number;
  /** The drafter's own estimate that the target will choose it. The controller corrects it from experience. */
  chance: number;
}

/** What a request knows beyond its prompt. It guides drafts and never changes the output. */
export interface Hints {
  /** The file being completed. */
  path?: string;
  /** Parts of that file that the prompt may lack, such as the text after the cursor. */
  nearby: readonly (readonly number[])[];
  /** Text that was just deleted, led by the text that stood before it. */
  deleted: readonly (readonly number[])[];
  /** The output, which starts at this index of the tokens, is a rewrite of `original`. */
  rewrite?: { outputStart: number; original: readonly number[] };
}

/** A drafter whose guesses take almost no time beside a pass of the target. */
export interface LookupDrafter {
  readonly name: string;
  /** The drafter reads the disk, so it is not asked where an earlier drafter is fairly sure. */
  readonly isSlow?: boolean;
  /**
   * Readies its guesses before each draft. `hidden` is the target's state from which it chose the last of `tokens`, if it
   * did. No guess is wanted whose path is less likely than `leastChance`.
   */
  prepare?(tokens: readonly number[], hidden: Float32Array | undefined, leastChance: number): Promise<void>;
  /** What may follow `tokens`, among the tokens that `isAllowed`. */
  propose(tokens: readonly number[], hints: Hints, isAllowed: (token: number) => boolean): Guess[];
  /** Is called with the target's logits after `tokens`, for every row of every pass. */
  observeLogits?(tokens: readonly number[], logits: Float32Array): void;
  /** Is called with a finished generation. */
  observeOutput?(prompt: readonly number[], output: readonly number[]): void;
}

/** Guesses by running a model, so each guess must be worth its time. */
export interface ModelDrafter {
  readonly name: string;
  /** The model, while it is in memory. */
  readonly runner: ModelRunner | undefined;
  readonly loadMs: number;
  /** The drafter works on the cache that the target used last, so it needs no prefill and cannot serve a batch. */
  readonly sharesCache?: boolean;
  wake(): Promise<ModelRunner>;
  /** Gives its memory back. */
  sleep(): Promise<void>;
}

export interface Drafters {
  lookups: readonly LookupDrafter[];
  model?: ModelDrafter;
}

/** Who guesses for a request, and who decides how many of the guesses are verified. */
export interface Speculator {
  drafters: Drafters;
  controller: Controller;
}
