import { type Pass, range } from '../speculation/model';
import type { Architecture } from './architecture';
import type { KvCache } from './kv-cache';
import type { Tensor, Tensors } from './session';

/** Finite, since attention subtracts scores from each other. */
const MASKED = -1e30;

function indices(values: readonly number[], dims = [values.length]): Tensor {
  return { data: BigInt64Array.from(values, BigInt), dims };
}

/** Hides from each row the rows before it that are not its ancestors: [rows, past + rows]. */
function treeMask(parents: readonly number[], past: number): Float32Array {
  const total = past + parents.length;
  const mask = new Float32Array(parents.length * total);
  parents.forEach((parent, row) => {
    const first = row * total + past;
    if (parent >= 0) mask.copyWithin(first, parent * total + past, parent * total + past + parent + 1);
    mask.fill(MASKED, first + parent + 1, first + row);
  });
  return mask;
}

/** Readies the cache for a pass and gives the graph's inputs, as `writeGraph` describes them. */
export function beginPass(
  architecture: Architecture,
  cache: KvCache,
  pass: Pass,
  hidden: Float32Array,
  isExact = true,
): Tensors {
  // On a float32 cache, one row takes another attention kernel than several do, and rounds differently. A copy of it keeps the kernel the
  // same, so that a token's logits do not depend on how the tokens were cut into passes.
  const padded = isExact && pass.tokens.length === 1 && cache.type === 'float32';
  const parents = padded ? [-1, 0] : pass.parents;
  const rows = parents.length;
  const past = cache.tokens.length;
  cache.beginPass(pass.tokens, rows);

  const frequencies = architecture.ropeFrequencies;
  const cos = new Float32Array(rows * frequencies.length);
  const sin = new Float32Array(cos.length);
  const positions: number[] = [];
  parents.forEach((parent, row) => {
    positions.push(parent < 0 ? past : positions[parent] + 1);
    frequencies.forEach((frequency, pair) => {
      const angle = Math.fround(positions[row] * frequency); // as transformers rounds it
      cos[row * frequencies.length + pair] = Math.cos(angle);
      sin[row * frequencies.length + pair] = Math.sin(angle);
    });
  });
  return {
    ...cache.inputs,
    hidden: { data: hidden, dims: [1, pass.tokens.length, architecture.width] },
    attentionRows: indices(padded ? [0, 0] : range(0, rows)),
    tokenRows: indices(range(0, pass.tokens.length)),
    wantedRows: indices(pass.wanted),
    angleRows: indices(range(0, rows), [1, rows]),
    cos: { data: cos, dims: [rows, frequencies.length] },
    sin: { data: sin, dims: [rows, frequencies.length] },
    mask: { data: treeMask(parents, past), dims: [1, 1, rows, past + rows] },
    lastIndex: { data: Int32Array.of(past + rows - 1), dims: [1] },
    totalLength: { data: Int32Array.of(past + rows), dims: [] },
  };
}
