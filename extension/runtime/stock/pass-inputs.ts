import { range } from '../../speculation/model';
import { indices, type Tensors } from '../backend';
import { rotationAt } from '../rotations';
import type { KvRows, Run } from './kv-rows';

/** What a row of a pass attends to, besides itself: rows of the buffer, those of the pass included. */
export interface View {
  position: number;
  runs: readonly Run[];
}

/** Finite, since attention subtracts scores from each other. */
const MASKED = -1e30;

/** [rows, past + rows]. Attention itself hides the rows after a row. */
function maskOf(views: readonly View[], past: number): Float32Array {
  const total = past + views.length;
  const mask = new Float32Array(views.length * total);
  views.forEach(({ runs }, row) => {
    const start = row * total;
    mask.fill(MASKED, start, start + past + row);
    for (const { first, count } of runs) mask.fill(0, start + first, start + first + count);
  });
  return mask;
}

/** The inputs that `writeGraph` describes, for rows that are written after `past` others. `cache` must have room. */
export function passInputs(cache: KvRows, past: number, given: readonly View[], isExact: boolean): Tensors {
  const { architecture, cacheType } = cache.plan;
  // On a float32 cache, one row takes another attention kernel than several do, and rounds differently. A copy of it
  // keeps the kernel the same.
  const isPadded = isExact && given.length === 1 && cacheType === 'float32';
  const views = isPadded ? [given[0], given[0]] : given;
  const rows = views.length;
  const rotations = views.map(({ position }) => rotationAt(architecture, position));
  const [cos, sin] = (['cos', 'sin'] as const).map((name) => ({
    data: Float32Array.from(rotations.flatMap((rotation) => rotation[name])),
    dims: [rows, architecture.ropeFrequencies.length],
  }));
  return {
    ...cache.inputs,
    attentionRows: indices(isPadded ? [0, 0] : range(0, rows)),
    tokenRows: indices(range(0, given.length)),
    angleRows: indices(range(0, rows), [1, rows]),
    cos,
    sin,
    mask: { data: maskOf(views, past), dims: [1, 1, rows, past + rows] },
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
