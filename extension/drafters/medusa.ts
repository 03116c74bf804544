import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors';
import { headsFolder } from '../model/folders';
import { HEADS_FILE, readHeads } from '../model/heads-file';
import type { StoredModel } from '../model/stored-model';
import { OnnxHeads } from '../runtime/heads';
import type { Guess, LookupDrafter } from '../speculation/drafter';
import { probabilityOf, topTokens } from '../speculation/sampler';
import type { DrafterDescriptor } from './descriptor';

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
/** A head is seldom surer than this. It is not run where even this chance would not pay for a row. */
const USUAL_BEST_CHANCE = 0.75;

/** Guesses a few tokens from the hidden state of the target's last pass: a chain, with a second choice at each depth. */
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

function hasHeads({ manifest }: StoredModel): boolean {
  return existsSync(join(headsFolder(manifest.source), HEADS_FILE));
}

export const medusa: DrafterDescriptor = {
  name: 'medusa',
  rank: 70,
  summary: "Runs small trained heads on the model's last hidden state",
  needs: 'training, under Foredraft: Advanced',
  colour: 'red',
  targetOptions: (target) => ({ givesHidden: hasHeads(target) }),
  async load({ target, isRequired }) {
    const { source, architecture } = target.manifest;
    if (!hasHeads(target)) {
      if (isRequired) throw new InputError(`${source} has no Medusa heads. "foredraft train medusa" trains them.`);
      return { absence: 'no heads have been trained' };
    }
    const folder = headsFolder(source);
    const stored = readHeads(folder);
    if (stored.vocabulary !== target.tokenizer.digest || stored.matrices.head?.inputs !== architecture.width)
      throw new InputError(`The Medusa heads in ${folder} were trained for another model. Train them again.`);
    const heads = await OnnxHeads.load(folder, stored, target);
    return { create: () => new MedusaDrafter(heads), release: () => heads.release() };
  },
};
