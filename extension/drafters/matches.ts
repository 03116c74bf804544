import { chanceFrom } from '../speculation/controller/chances';
import type { Guess } from '../speculation/drafter';

/** A longer match says no more about the next token. */
export const LONGEST_MATCH = 64;
const MOST_GUESSES = 2;

/** The log odds of a guess are a constant plus these factors times the match's length, its share of the votes and its count. */
export interface MatchOdds {
  constant: number;
  length: number;
  logLength: number;
  logShare: number;
  logCount: number;
}

/** Collects the places where the end of `tokens` occurred before, and votes on what followed there. */
export class Matches {
  private readonly followers = new Map<number, { length: number; weight: number; count: number }>();
  private totalWeight = 0;

  constructor(
    private readonly tokens: readonly number[],
    private readonly isAllowed: (token: number) => boolean,
  ) {}

  /** Counts `text[next]` if the text before it ends as `tokens` do, for at least `shortest` tokens. Gives that length. */
  consider(text: ArrayLike<number>, next: number, shortest = 1): number {
    const { tokens } = this;
    const most = Math.min(LONGEST_MATCH, next, tokens.length);
    let length = 0;
    while (length < most && text[next - 1 - length] === tokens[tokens.length - 1 - length]) length++;
    const token = text[next];
    if (length < shortest || token < 0 || !this.isAllowed(token)) return 0;
    // Later places win a tie, being nearer to the cursor.
    const weight = length ** 3 * (1 + next / text.length);
    const seen = this.followers.get(token) ?? { length: 0, weight: 0, count: 0 };
    this.followers.set(token, {
      length: Math.max(seen.length, length),
      weight: seen.weight + weight,
      count: seen.count + 1,
    });
    this.totalWeight += weight;
    return length;
  }

  /** Considers every place in a short text. */
  scan(text: readonly number[], shortest = 1): this {
    const last = this.tokens[this.tokens.length - 1];
    for (let at = text.indexOf(last); at >= 0 && at < text.length - 1; at = text.indexOf(last, at + 1)) {
      this.consider(text, at + 1, shortest);
    }
    return this;
  }

  guesses(odds: MatchOdds): Guess[] {
    return [...this.followers]
      .sort(([, a], [, b]) => b.weight - a.weight)
      .slice(0, MOST_GUESSES)
      .map(([token, { length, weight, count }]) => ({
        token,
        chance: chanceFrom(
          odds.constant +
            odds.length * length +
            odds.logLength * Math.log(length) +
            odds.logShare * Math.log(weight / this.totalWeight) +
            odds.logCount * Math.log(count),
        ),
      }));
  }
}
