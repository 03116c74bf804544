import { chainPass, extend, type LanguageModel, type Logits, type Pass, type Sequence } from './model';
import { Parking, type ParkingOptions } from './parking';
import { PassCosts } from './pass-costs';

/** A prompt's tail of up to this many tokens is read in the pass that verifies the first draft. */
export const LONGEST_TAIL = 16;
/** How long a prefill pass may take, and so how long a keystroke or a running generation may wait for it. */
export const PASS_MS = { idle: 150, waiting: 400 };
/** Below this a prefill pass spends its time fetching weights; above that it gains nothing more. */
const PREFILL_TOKENS = { least: 8, most: 128 };
/** Where every pass reads the weights from the disk, a short one saves no time. */
const STREAMED_TOKENS = { prefill: 256, probe: 48 };
/** A pass of this many tokens shows what the arithmetic costs. */
const PROBE_TOKENS = 12;

export interface ReaderOptions extends ParkingOptions {
  expectedLength?: number;
  /** The model's weights are read from the disk in every pass. */
  isStreamed?: boolean;
  now?: () => number;
}

/** A model, the prompts that it has read, and what its passes cost. */
export class Reader {
  readonly costs = new PassCosts();
  readonly parking: Parking;
  readonly now: () => number;

  constructor(
    readonly model: LanguageModel,
    private readonly options: ReaderOptions = {},
  ) {
    this.now = options.now ?? ((): number => performance.now());
    this.parking = new Parking(() => model.createSequence(options.expectedLength), options);
  }

  /** Brings the weights into memory, and takes a first measure of the costs. */
  async warmUp(): Promise<void> {
    const { model, costs } = this;
    const msOf = async (size: number): Promise<number> => {
      const startMs = this.now();
      await model.pass(this.parking.latest, chainPass(new Array<number>(size).fill(0), size));
      return this.now() - startMs;
    };
    await msOf(1);
    const size = this.options.isStreamed ? STREAMED_TOKENS.probe : PROBE_TOKENS;
    costs.fit(await msOf(1), size, await msOf(size));
  }

  /** Reads on towards `end` in one pass of about `passMs`. Each pass fetches all the weights, so longer is cheaper. */
  async readSlice(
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

  /** A sequence that holds all of `tokens` but a short tail, unless it is cancelled. What was read by then stays read. */
  async catchUp(tokens: readonly number[], signal?: AbortSignal): Promise<Sequence> {
    const end = tokens.length - 1;
    const sequence = this.parking.take(tokens, end);
    while (sequence.tokens.length < end - LONGEST_TAIL && !signal?.aborted)
      await this.readSlice(sequence, tokens, end, signal ? PASS_MS.waiting : Infinity);
    return sequence;
  }
}
