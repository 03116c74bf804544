import type { Logits } from './model';

export interface Sampling {
  /** 0 is greedy. */
  temperature: number;
  seed?: number;
}

/** The only tokens that may be chosen, each once, or undefined for any. */
export type Allowed = readonly number[] | undefined;

/** Draws an index with a chance in proportion to its weight. All unseeded randomness comes through it. */
export type Draw = (weights: ArrayLike<number>) => number;

function drawAtRandom(weights: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < weights.length; i++) total += weights[i];
  let left = Math.random() * total;
  let drawn = 0;
  for (let i = 0; i < weights.length && left >= 0; i++) {
    if (weights[i] > 0) drawn = i;
    left -= weights[i];
  }
  return drawn;
}

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

export function argmax(logits: Logits): number {
  if (logits.top) return logits.top.tokens[0];
  let best = 0;
  let highest = -Infinity;
  for (let token = 0; token < logits.length; token++) {
    if (logits[token] > highest) highest = logits[(best = token)];
  }
  return best;
}

/** The `count` tokens with the highest logits, the highest first. */
export function topTokens(logits: Logits, count: number): number[] {
  if (logits.top && count <= logits.top.tokens.length) return logits.top.tokens.slice(0, count);
  const top: number[] = [];
  let lowest = -Infinity;
  for (let token = 0; token < logits.length; token++) {
    if (!(logits[token] > lowest)) continue;
    top.push(token);
    top.sort((a, b) => logits[b] - logits[a]).splice(count);
    if (top.length === count) lowest = logits[top[count - 1]];
  }
  return top;
}

/** Logits this far under the highest hold no probability worth an `exp`. */
const NEGLIGIBLE_GAP = 14;

/** The softmax probability of `token`, at temperature 1. */
export function probabilityOf(logits: Logits, token: number): number {
  if (logits.top?.tokens[0] === token) return logits.top.probability;
  const tokenLogit = logits[token];
  if (logits.top) return logits.top.probability * Math.exp(tokenLogit - logits[logits.top.tokens[0]]);
  let total = 0;
  for (let i = 0; i < logits.length; i++)
    if (logits[i] > tokenLogit - NEGLIGIBLE_GAP) total += Math.exp(logits[i] - tokenLogit);
  return total > 0 ? 1 / total : 0;
}

/** A list may hold nearly the whole vocabulary, of which a `Set` takes milliseconds to make. */
export function testOf(allowed: Allowed): (token: number) => boolean {
  if (!allowed) return () => true;
  const marks = new Uint8Array(allowed.reduce((most, token) => Math.max(most, token), 0) + 1);
  for (const token of allowed) marks[token] = 1;
  return (token) => marks[token] === 1;
}

export function restrict(logits: Float32Array, allowed: Allowed): Float32Array {
  if (!allowed) return logits;
  const restricted = new Float32Array(logits.length).fill(-Infinity);
  for (const token of allowed) restricted[token] = logits[token];
  return restricted;
}

/** The largest Gumbel noise of a uniform number under 63/64. Most tokens cannot win even with it, and need no logarithm. */
const USUAL_NOISE = 4.2;

export class Sampler {
  /** Whether tokens come from `draw`. Otherwise `choose` is a function of the logits and the position alone. */
  readonly drawsFreely: boolean;
  readonly isGreedy: boolean;

  constructor(
    private readonly sampling: Sampling,
    readonly draw: Draw = drawAtRandom,
  ) {
    this.isGreedy = sampling.temperature === 0;
    this.drawsFreely = !this.isGreedy && sampling.seed === undefined;
  }

  /**
   * The likeliest token, or with a seed the Gumbel-max one. The noise is hashed from seed, output position and token,
   * so the draft model shares it, and no drafter can change what the target chooses (arXiv:2408.07978).
   */
  choose(logits: Float32Array, position: number): number {
    if (this.isGreedy) return argmax(logits);
    const { temperature, seed = 0 } = this.sampling;
    const key = mix(mix(mix(seed | 0) ^ Math.floor(seed / 2 ** 32)) + position);
    let best = 0;
    let highest = -Infinity;
    for (let token = 0; token < logits.length; token++) {
      const scaled = logits[token] / temperature;
      const uniform = (mix(mix(token + 1) ^ key) + 0.5) / 2 ** 32;
      if (scaled + USUAL_NOISE < highest && uniform < 63 / 64) continue;
      const noised = scaled - Math.log(-Math.log(uniform));
      if (noised > highest) [best, highest] = [token, noised];
    }
    return best;
  }

  distribution(logits: Float32Array): Float64Array {
    const highest = logits[argmax(logits)];
    const weights = new Float64Array(logits.length);
    let total = 0;
    for (let i = 0; i < logits.length; i++)
      total += weights[i] = Math.exp((logits[i] - highest) / this.sampling.temperature);
    for (let i = 0; i < logits.length; i++) weights[i] /= total;
    return weights;
  }
}
