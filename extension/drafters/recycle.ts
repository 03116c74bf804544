import { LRUCache } from 'lru-cache';
import type { Guess, Hints, LookupDrafter } from '../speculation/drafter';
import { argmax, probabilityOf } from '../speculation/sampler';
import type { DrafterDescriptor } from './descriptor';
import { LONGEST_MATCH, Matches, type MatchOdds } from './matches';

const ODDS: MatchOdds = { constant: -1.5, length: 0.03, logLength: 0.9, logShare: 1.7, logCount: 0 };
const REMEMBERED_OUTPUTS = 4;
const TABLE_ENTRIES = 50_000;
/** How far the target's last choice after the same two tokens, or the same one, is trusted. */
const TRUST = [0.5, 0.2];

function keysOf(tokens: readonly number[]): number[] {
  const last = tokens[tokens.length - 1];
  return [((tokens[tokens.length - 2] ?? 0) + 1) * 2 ** 21 + last, last];
}

/**
 * Reuses work that would be thrown away: the target's top choice in every row that it has scored, refused rows included
 * (as in Token Recycling), the last few suggestions, and text that was just deleted.
 */
export class RecycleDrafter implements LookupDrafter {
  readonly name = 'recycle';
  private readonly table = new LRUCache<number, Guess>({ max: TABLE_ENTRIES });
  private outputs: number[][] = [];

  propose(tokens: readonly number[], hints: Hints, isAllowed: (token: number) => boolean): Guess[] {
    const matches = new Matches(tokens, isAllowed);
    for (const text of [...this.outputs, ...hints.deleted]) matches.scan(text, 3);
    const guesses = matches.guesses(ODDS);
    if (guesses.length > 0) return guesses;
    for (const [order, key] of keysOf(tokens).entries()) {
      const choice = this.table.get(key);
      if (choice && isAllowed(choice.token)) return [{ token: choice.token, chance: choice.chance * TRUST[order] }];
    }
    return [];
  }

  observeLogits(tokens: readonly number[], logits: Float32Array): void {
    const token = argmax(logits);
    const choice = { token, chance: probabilityOf(logits, token) };
    for (const key of keysOf(tokens)) this.table.set(key, choice);
  }

  observeOutput(prompt: readonly number[], output: readonly number[]): void {
    if (output.length === 0) return;
    this.outputs = [...this.outputs, [...prompt.slice(-LONGEST_MATCH), ...output]].slice(-REMEMBERED_OUTPUTS);
  }
}

export const recycle: DrafterDescriptor = {
  name: 'recycle',
  rank: 30,
  summary: "Reuses the model's earlier choices, the last suggestions and deleted text",
  colour: 'yellow',
  create: () => new RecycleDrafter(),
};
