import type { StoredTensors } from '../model/manifest';
import { extend, range } from '../speculation/model';
import { argmax, probabilityOf } from '../speculation/sampler';
import type { OnnxModel } from './model';

/** A share of the weights that a pass reads. */
const SKIPPED_SHARE = 0.25;
const TEXT_TOKENS = 384;
const PREFILL_TOKENS = 128;
/** Places in the text that judge a choice. The rest of the text tests the result. */
const PLACES = 32;
/** Each round skips its part of the share, then keeps this much of the other blocks as candidates. */
const ROUNDS = 4;
const KEPT_CANDIDATES = 0.65;

export interface Skips {
  blocks: string[];
  /** A share of the weights that a pass reads. */
  share: number;
  /** How often the first choice was the whole model's, at places that the search did not see. */
  agreement: number;
}

function weightsIn({ matrices }: StoredTensors, isWanted: (name: string) => boolean): number {
  return Object.entries(matrices).reduce(
    (sum, [name, { outputs, inputs }]) => sum + (isWanted(name) ? outputs * inputs : 0),
    0,
  );
}

function blockOf(matrix: string): string {
  return matrix.replace(/\.[qkvo]$/, '.attention').replace(/\.(gate|up|down)$/, '.mlp');
}

/** Finds the blocks that a model misses least for their size, on `text`. It takes about two short passes for each block. */
export async function searchSkips(
  model: OnnxModel,
  tensors: StoredTensors,
  text: readonly number[],
  onProgress?: (share: number) => void,
): Promise<Skips> {
  const tokens = text.slice(0, Math.min(TEXT_TOKENS, model.contextLength));
  const cache = model.createSequence(tokens.length + PREFILL_TOKENS + 1);
  const choices: number[] = [];
  for (let start = 0; start < tokens.length; start += PREFILL_TOKENS) {
    const part = tokens.slice(start, start + PREFILL_TOKENS);
    choices.push(...(await extend(model, cache, part, part.length)).map(argmax));
  }
  // Every place is a first draft token: it sees the whole model's cache of the tokens before it.
  const guessAt = (places: readonly number[], blocks: readonly string[]): Promise<Float32Array[]> =>
    model.pass(
      cache,
      {
        tokens: places.map((place) => tokens[place]),
        parents: places.map((place) => place - 1 - tokens.length),
        wanted: range(0, places.length),
      },
      undefined,
      new Set(blocks),
    );
  const stride = Math.ceil(tokens.length / PLACES);
  const placesAt = (offset: number): number[] =>
    range(stride, tokens.length).filter((place) => place % stride === offset);
  const judging = placesAt(0);
  const lossOf = async (blocks: readonly string[]): Promise<number> =>
    (await guessAt(judging, blocks)).reduce(
      (sum, row, i) => sum - Math.log(0.01 + probabilityOf(row, choices[judging[i]])),
      0,
    );

  const total = weightsIn(tensors, (name) => name !== 'embedding' || !('head' in tensors.matrices));
  const shareOf = (blocks: readonly string[]): number =>
    weightsIn(tensors, (name) => blocks.includes(blockOf(name))) / total;
  const blocks: string[] = [];
  let candidates = [...model.skippable];
  for (let round = 1; round <= ROUNDS; round++) {
    const loss = await lossOf(blocks);
    const harms = new Map<string, number>();
    for (const block of candidates) {
      harms.set(block, ((await lossOf([...blocks, block])) - loss) / shareOf([block]));
      onProgress?.((round - 1 + harms.size / candidates.length) / ROUNDS);
    }
    candidates.sort((a, b) => harms.get(a)! - harms.get(b)!);
    while (candidates.length > 0 && shareOf(blocks) < (SKIPPED_SHARE * round) / ROUNDS)
      blocks.push(candidates.shift()!);
    const needed = candidates.findIndex(
      (_, i) => shareOf([...blocks, ...candidates.slice(0, i)]) >= SKIPPED_SHARE * 1.3,
    );
    if (needed >= 0) candidates = candidates.slice(0, Math.max(needed, candidates.length * KEPT_CANDIDATES));
  }
  const testing = [1, 2, 3].flatMap((quarter) => placesAt(Math.floor((stride * quarter) / 4)));
  const agreeing = (await guessAt(testing, blocks)).filter((row, i) => argmax(row) === choices[testing[i]]);
  return { blocks, share: shareOf(blocks), agreement: agreeing.length / testing.length };
}
