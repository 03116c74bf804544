// Makes a model's probabilities mean what they say, for this user's code.

/** Suggestions that were not what the user went on to write, and how many their probabilities foretold. Old ones fade. */
export interface Misses {
  seen: number;
  expected: number;
}

/** The misses that a new model is credited with, on both counts, so that its first few change little. */
const PRIOR_MISSES = 20;
/** The counts are over about this many suggestions. */
const MEMORY = 2000;
/** People also change their minds, which no probability foretells. The bounds keep that from silencing a model. */
const EXPONENT = { least: 0.5, most: 2 };

/**
 * A text of probability p is taken to be right with a chance of p to the power of an exponent. Near 1, that multiplies the chance
 * of a miss by the exponent, which is therefore the ratio of the misses seen to those expected.
 */
export class Calibration {
  constructor(public misses: Misses = { seen: 0, expected: 0 }) {}

  observe(probability: number, isRight: boolean): void {
    const { seen, expected } = this.misses;
    const kept = 1 - 1 / MEMORY;
    this.misses = { seen: seen * kept + Number(!isRight), expected: expected * kept + 1 - probability };
  }

  chanceOf(probability: number): number {
    return probability ** this.exponent;
  }

  probabilityFor(chance: number): number {
    return chance ** (1 / this.exponent);
  }

  private get exponent(): number {
    const ratio = (this.misses.seen + PRIOR_MISSES) / (this.misses.expected + PRIOR_MISSES);
    return Math.max(EXPONENT.least, Math.min(EXPONENT.most, ratio));
  }
}
