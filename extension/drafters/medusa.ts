import type { Guess, LookupDrafter } from '../speculation/drafter';
import { probabilityOf, topTokens } from '../speculation/sampler';

export interface Heads {
  readonly count: number;
  /** What follows `tokens`, from the state that chose their last, and the state for the next head. */
  run(
    head: number,
    state: Float32Array,
    tokens: readonly number[],
  ): Promise<{ state: Float32Array; logits: Float32Array }>;
}

const GUESSES = 2;
/** A head is too seldom surer than this to be run for a row that needs it. */
const USUAL_BEST_CHANCE = 0.75;

/** Guesses a few tokens from the hidden state of the target's last pass: a chain, with a second choice at each step. */
export class MedusaDrafter implements LookupDrafter {
  readonly name = 'medusa';
  /** The tokens that the heads started from, and then their first choices. */
  private chain: number[] = [];
  /** By the length of the chain that they follow. */
  private readonly guesses = new Map<number, Guess[]>();

  constructor(private readonly heads: Heads) {}

  async prepare(tokens: readonly number[], hidden: Float32Array | undefined, leastChance: number): Promise<void> {
    this.guesses.clear();
    this.chain = [...tokens];
    let state = hidden;
    let pathChance = 1;
    for (let head = 0; state && head < this.heads.count && pathChance * USUAL_BEST_CHANCE >= leastChance; head++) {
      const found = await this.heads.run(head, state, this.chain);
      const guesses = topTokens(found.logits, GUESSES).map((token) => ({
        token,
        chance: probabilityOf(found.logits, token),
      }));
      if (guesses.length === 0) return;
      this.guesses.set(this.chain.length, guesses);
      this.chain.push(guesses[0].token);
      pathChance *= guesses[0].chance;
      state = found.state;
    }
  }

  propose(tokens: readonly number[], _: unknown, isAllowed: (token: number) => boolean): Guess[] {
    const first = Math.max(0, tokens.length - this.heads.count);
    const isOnChain = tokens.slice(first).every((token, i) => token === this.chain[first + i]);
    return isOnChain ? (this.guesses.get(tokens.length)?.filter(({ token }) => isAllowed(token)) ?? []) : [];
  }
}
