import { type Pass, range } from '../speculation/model';
import type { KvRows, Run } from './kv-rows';
import type { Tensor, Tensors } from './session';

/** A pass whose rows are written after `past` cached ones. */
export interface Forest extends Pass {
  past: number;
  /** For a row without a parent: its position, and the cached rows that it sees. By default it follows them all. */
  views?: readonly { position: number; runs: readonly Run[] }[];
}

/** Finite, since attention subtracts scores from each other. */
const MASKED = -1e30;

export function indices(values: readonly number[], dims = [values.length]): Tensor {
  return { data: BigInt64Array.from(values, BigInt), dims };
}

/** Hides from each row the rows before it that are not its ancestors: [rows, past + rows]. */
function maskOf(parents: readonly number[], { past, views }: Forest): Float32Array {
  const total = past + parents.length;
  const mask = new Float32Array(parents.length * total);
  parents.forEach((parent, row) => {
    const start = row * total;
    if (parent >= 0) {
      const from = views ? 0 : past;
      mask.copyWithin(start + from, parent * total + from, parent * total + past + parent + 1);
    } else if (views) {
      mask.fill(MASKED, start, start + past);
      for (const { first, count } of views[row].runs) mask.fill(0, start + first, start + first + count);
    }
    mask.fill(MASKED, start + past + parent + 1, start + past + row);
  });
  return mask;
}

/** The graph's inputs, as `writeGraph` describes them. `cache` must have room for the pass. */
export function passInputs(cache: KvRows, forest: Forest, hidden: Float32Array, isExact = true): Tensors {
  const { architecture, cacheType } = cache.plan;
  const { tokens, past, views } = forest;
  // On a float32 cache, one row takes another attention kernel than several do, and rounds differently. A copy of it keeps the kernel the
  // same, so that a token's logits do not depend on how the tokens were cut into passes.
  const padded = isExact && tokens.length === 1 && cacheType === 'float32';
  const parents = padded ? [-1, 0] : forest.parents;
  const rows = parents.length;

  const frequencies = architecture.ropeFrequencies;
  const cos = new Float32Array(rows * frequencies.length);
  const sin = new Float32Array(cos.length);
  const positions: number[] = [];
  parents.forEach((parent, row) => {
    positions.push(parent < 0 ? (views?.[row].position ?? past) : positions[parent] + 1);
    frequencies.forEach((frequency, pair) => {
      const angle = Math.fround(positions[row] * frequency); // as transformers rounds it
      cos[row * frequencies.length + pair] = Math.cos(angle);
      sin[row * frequencies.length + pair] = Math.sin(angle);
    });
  });
  return {
    ...cache.inputs,
    hidden: { data: hidden, dims: [1, tokens.length, architecture.width] },
    attentionRows: indices(padded ? [0, 0] : range(0, rows)),
    tokenRows: indices(range(0, tokens.length)),
    wantedRows: indices(forest.wanted),
    angleRows: indices(range(0, rows), [1, rows]),
    cos: { data: cos, dims: [rows, frequencies.length] },
    sin: { data: sin, dims: [rows, frequencies.length] },
    mask: { data: maskOf(parents, forest), dims: [1, 1, rows, past + rows] },
    lastIndex: { data: Int32Array.of(past + rows - 1), dims: [1] },
    totalLength: { data: Int32Array.of(past + rows), dims: [] },
  };
}

/** The inputs that send a pass of `count` tokens through each of `blocks`, or round it. */
export function skipInputs(
  blocks: readonly string[],
  skipped: ReadonlySet<string> | undefined,
  count: number,
): Tensors {
  const through = [indices(range(0, count)), indices([0, 0, 0, 0, 0, 0])];
  const round = [indices([]), indices([0, 0, 0, 0, count, 0])];
  const inputs: Tensors = {};
  for (const block of blocks)
    [inputs[`${block}.rows`], inputs[`${block}.pads`]] = skipped?.has(block) ? round : through;
  return inputs;
}
