import type { Speculator } from './drafter';
import type { Sequence } from './model';
import type { ModelRunner } from './model-runner';
import type { PrefixCache } from './prefix-cache';

/** One prompt on its way into the target's cache. */
export class Prefill {
  /** Tokens that were cached already when it took its sequence. */
  reusedTokens = 0;
  ms = 0;
  private held: Sequence | undefined;

  /** The prefill is done once the prompt's first `end` tokens are cached. Its sequence may then grow by `growth`. */
  constructor(
    private readonly target: ModelRunner<PrefixCache>,
    readonly prompt: readonly number[],
    private readonly end: number,
    private readonly cache = target.cache,
    private readonly growth = 0,
  ) {}

  get tokensLeft(): number {
    return this.end - (this.held?.tokens.length ?? this.cache.cachedLength(this.prompt));
  }

  get isHolding(): boolean {
    return this.held !== undefined;
  }

  /** Whether it holds a sequence, or the prefix cache has one to spare. */
  get canProceed(): boolean {
    return this.isHolding || this.cache.hasRoomFor(this.prompt.length + this.growth);
  }

  /** Takes a sequence from the prefix cache at the first call, and holds it until `release`. */
  hold(): Sequence {
    if (this.held) return this.held;
    const sequence = this.cache.take(this.prompt, this.end);
    this.cache.hold(sequence, this.prompt.length + this.growth);
    this.reusedTokens = sequence.tokens.length;
    return (this.held = sequence);
  }

  /** Runs one pass of about `passMs`. */
  advance(passMs: number, signal?: AbortSignal): Promise<void> {
    return this.target.prefillChunk(this.hold(), this.prompt, this.end, passMs, signal);
  }

  release(): void {
    if (this.held) this.cache.release(this.held);
  }
}

/** Runs one pass of a prompt through the draft model, if that is awake. Gives whether any of the prompt is left. */
export async function prefillDraftModel(
  { drafters: { model }, controller }: Speculator,
  prompt: readonly number[],
  passMs: number,
  signal?: AbortSignal,
): Promise<boolean> {
  if (!model || model.sharesCache || controller.isModelAsleep) return false;
  const runner = await model.wake();
  const sequence = runner.cache.take(prompt, prompt.length);
  if (sequence.tokens.length < prompt.length)
    await runner.prefillChunk(sequence, prompt, prompt.length, passMs, signal);
  return sequence.tokens.length < prompt.length;
}
