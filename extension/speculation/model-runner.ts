import { PassCosts } from './controller/pass-costs';
import {
  chainPass,
  type CopyableSequence,
  extend,
  type LanguageModel,
  type Logits,
  type Part,
  type Pass,
  type Sequence,
} from './model';
import { PrefixCache, type PrefixCacheOptions, type SequenceCache } from './prefix-cache';

/** A prompt's tail of up to this many tokens is prefilled in the pass that verifies the first draft. */
export const LONGEST_TAIL = 16;
/** How long a prefill pass may take, and so how long a keystroke or a running generation may wait for it. */
export const PASS_MS = { idle: 150, waiting: 400 };
/** Below this a prefill pass spends its time fetching weights; above that it gains nothing more. */
const PREFILL_TOKENS = { least: 8, most: 128 };
/** Where every pass reads the weights from the disk, a short one saves no time. */
const STREAMED_TOKENS = { prefill: 256, probe: 48 };
/** A pass of this many tokens shows what the arithmetic costs. */
const PROBE_TOKENS = 12;
/** The weight of the latest shared pass in the running mean of `crowdingMs`. */
const CROWDING_RATE = 0.2;

export interface RunnerOptions extends PrefixCacheOptions {
  expectedLength?: number;
  /** The model's weights are read from the disk in every pass. */
  isStreamed?: boolean;
  now?: () => number;
}

/** Runs a model's passes, and measures what they cost. */
export class ModelRunner<Cache extends SequenceCache = SequenceCache> {
  readonly costs = new PassCosts();
  /** What a token costs in a pass that several sequences share, beyond what it would cost alone. */
  crowdingMs = 0;
  readonly now: () => number;

  constructor(
    readonly model: LanguageModel,
    readonly cache: Cache,
    private readonly options: RunnerOptions = {},
  ) {
    this.now = options.now ?? ((): number => performance.now());
  }

  static withPrefixCache<S extends CopyableSequence>(
    model: LanguageModel<S>,
    options: RunnerOptions,
  ): ModelRunner<PrefixCache<S>> {
    return new ModelRunner(
      model,
      new PrefixCache(
        () => model.createSequence(options.expectedLength),
        options,
        () => model.usedSlots,
      ),
      options,
    );
  }

  /** Brings the weights into memory, and takes a first measure of the costs. */
  async warmUp(): Promise<void> {
    const { model, costs } = this;
    const msOf = async (size: number): Promise<number> => {
      const startMs = this.now();
      await model.pass(this.cache.latest, chainPass(new Array<number>(size).fill(0), size));
      return this.now() - startMs;
    };
    await msOf(1);
    const size = this.options.isStreamed ? STREAMED_TOKENS.probe : PROBE_TOKENS;
    costs.fit(await msOf(1), size, await msOf(size));
  }

  /** Prefills on towards `end` in one pass of about `passMs`. Each pass fetches all the weights, so longer is cheaper. */
  async prefillChunk(
    sequence: Sequence,
    tokens: readonly number[],
    end: number,
    passMs: number,
    signal?: AbortSignal,
  ): Promise<void> {
    const { least, most } = PREFILL_TOKENS;
    const fitting = Math.round(passMs / this.costs.prefillMs(least)) * least;
    const size = this.options.isStreamed ? STREAMED_TOKENS.prefill : Math.max(least, Math.min(most, fitting));
    const start = sequence.tokens.length;
    const part = tokens.slice(start, Math.min(end, start + size));
    const startMs = this.now();
    await extend(this.model, sequence, part, 0, signal);
    if (part.length === size) this.costs.observePrefill(size, this.now() - startMs);
  }

  async pass(sequence: Sequence, pass: Pass, signal?: AbortSignal): Promise<Logits[]> {
    const startMs = this.now();
    const logits = await this.model.pass(sequence, pass, signal);
    this.costs.observe(pass.tokens.length - (pass.known ?? 0), this.now() - startMs);
    return logits;
  }

  /** One pass over all the parts. Several need a model with `passAll`. */
  async passAll(parts: readonly Part[], signal?: AbortSignal): Promise<Logits[][]> {
    if (parts.length === 1) return [await this.pass(parts[0].sequence, parts[0].pass, signal)];
    if (!this.model.passAll) throw new Error('This model runs one sequence at a time.');
    const startMs = this.now();
    const logits = await this.model.passAll(parts, signal);
    const tokens = parts.reduce((sum, { pass }) => sum + pass.tokens.length, 0);
    const excessMs = Math.max(0, this.now() - startMs - this.costs.passMs(tokens)) / tokens;
    this.crowdingMs += (excessMs - this.crowdingMs) * CROWDING_RATE;
    return logits;
  }

  /** A sequence that holds all of `tokens` but a short tail, unless it is cancelled. What was prefilled by then stays cached. */
  async catchUp(tokens: readonly number[], signal?: AbortSignal): Promise<Sequence> {
    const end = tokens.length - 1;
    const sequence = this.cache.take(tokens, end);
    while (sequence.tokens.length < end - LONGEST_TAIL && !signal?.aborted)
      await this.prefillChunk(sequence, tokens, end, signal ? PASS_MS.waiting : Infinity);
    return sequence;
  }
}
