import type { Architecture } from '../../model/architecture';
import { type Part, range } from '../../speculation/model';
import { indices, type Tensors } from '../backend';
import { lineagesOf } from '../cached-sequence';
import { rotationAt } from '../rotations';

/** What a row of a pass attends to, besides itself. */
interface View {
  /** How many of the buffer's first rows. */
  prefix: number;
  /** Rows of the buffer that this pass or the last has written. */
  ancestors: readonly number[];
}

/** Finite, since attention subtracts scores from each other. */
const MASKED = -1e30;

/** The views of a part's new rows, in a buffer that holds its sequence. */
export function viewsOf({ sequence: { tokens }, pass }: Part): View[] {
  return lineagesOf(pass, tokens.length)
    .slice(pass.known)
    .map(({ prefix, ancestors }) => ({ prefix, ancestors: ancestors.map((row) => tokens.length + row) }));
}

/** [rows, past + rows], from the column `firstColumn` on. Attention itself hides the rows after a row. */
function maskOf(views: readonly View[], past: number, firstColumn: number): Float32Array {
  const width = past + views.length - firstColumn;
  const mask = new Float32Array(views.length * width);
  views.forEach(({ prefix, ancestors }, row) => {
    const at = (column: number): number => row * width + Math.max(0, column - firstColumn);
    mask.fill(MASKED, at(prefix), at(past + row));
    for (const ancestor of ancestors) mask[at(ancestor)] = 0;
  });
  return mask;
}

/** The inputs that `writeGraph` describes, but for the cache, for rows that are written after `past` others. */
export function passInputs(
  architecture: Architecture,
  past: number,
  given: readonly View[],
  { isPadded, maskStart = 0 }: { isPadded: boolean; maskStart?: number },
): Tensors {
  const views = isPadded ? [given[0], given[0]] : given;
  const rows = views.length;
  const rotations = views.map(({ prefix, ancestors }) => rotationAt(architecture, prefix + ancestors.length));
  const [cos, sin] = (['cos', 'sin'] as const).map((name) => ({
    data: Float32Array.from(rotations.flatMap((rotation) => rotation[name])),
    dims: [rows, architecture.ropeFrequencies.length],
  }));
  return {
    attentionRows: indices(isPadded ? [0, 0] : range(0, rows)),
    tokenRows: indices(range(0, given.length)),
    angleRows: indices(range(0, rows), [1, rows]),
    cos,
    sin,
    mask: { data: maskOf(views, past, maskStart), dims: [1, 1, rows, past + rows - maskStart] },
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
