import type { Manifest, StoredTensors } from '../../model/manifest';
import { tiledBytes } from '../../model/tiles';
import { type Part, range } from '../../speculation/model';
import { type Backend, type Graph, type GraphPlan, headOf, indices, type PassTensors, type Tensors } from '../backend';
import { lineagesOf } from '../cached-sequence';
import type { ModelBytes } from '../kernels';
import { rotationAt } from '../rotations';
import { type NativeOptions, openNativeSession } from './addon';
import { TOP_COUNT, writeGraph } from './graph';
import { CACHE_ARRAYS, type CacheType, paddedWidth, PAGE_SLOTS, PagedSequence, PagePool } from './paged-cache';

/** int8 needs the scales that calibration finds for each channel. int16 loses nothing that quantized weights have kept. */
function cacheTypeOf({ matrices, vectors }: StoredTensors): CacheType {
  if ('0.keys.scales' in vectors) return 'int8';
  return Object.values(matrices).some(({ bits }) => bits === 32) ? 'float32' : 'int16';
}

export function nativeBytes(manifest: Manifest): ModelBytes {
  const { architecture, matrices } = manifest;
  const { layers, kvHeads, headWidth } = architecture;
  // Tokens are looked up in the file.
  const mapped = Object.keys(matrices).filter((name) => name !== 'embedding' || name === headOf(architecture));
  const headBytes = paddedWidth(headWidth) * CACHE_ARRAYS[cacheTypeOf(manifest)].BYTES_PER_ELEMENT + 4;
  return {
    weights: mapped.reduce((sum, name) => sum + tiledBytes(matrices[name]), 0),
    head: tiledBytes(matrices[headOf(architecture)]),
    perToken: layers * 2 * kvHeads * headBytes,
  };
}

/** A new row of a pass. `table`, `slot` and `prefix` are its place, and `seen` the slots after its prefix that it sees. */
interface Row {
  table: number;
  slot: number;
  prefix: number;
  seen: number[];
}

function rowsOf({ sequence, pass }: Part<PagedSequence>, table: number): Row[] {
  const { length } = sequence.tokens;
  return lineagesOf(pass, length)
    .map(({ prefix, ancestors }, row) => ({
      table,
      slot: length + row,
      prefix,
      seen: [...ancestors, row].map((index) => length + index),
    }))
    .slice(pass.known);
}

/** Our operators. A row's logits are the same to the bit whatever else is in its pass, on any number of threads. */
export class NativeBackend implements Backend<PagedSequence> {
  readonly name: string;
  readonly topCount = TOP_COUNT;
  readonly sharesPasses = true;
  readonly pool: PagePool;

  constructor(
    private readonly plan: GraphPlan,
    private readonly options: NativeOptions,
    cachedTokens: number,
  ) {
    this.name = options.instructionSet;
    this.pool = new PagePool(plan, cacheTypeOf(plan.tensors), cachedTokens);
  }

  get usedSlots(): number {
    return this.pool.usedPages * PAGE_SLOTS;
  }

  graphOf(plan: GraphPlan): Graph {
    const graph = writeGraph(plan, this.pool.type);
    const { inputNames, outputNames } = graph;
    return { inputNames, outputNames, open: () => Promise.resolve(openNativeSession(graph, this.options)) };
  }

  createSequence(): PagedSequence {
    return new PagedSequence(this.pool);
  }

  prepare(parts: readonly Part<PagedSequence>[], skipped?: ReadonlySet<string>): PassTensors {
    let pageTables: number[] = [];
    const rows = parts.flatMap((part) => {
      const { sequence } = part;
      const table = pageTables.length;
      sequence.reserve(part.pass.tokens.length);
      pageTables = pageTables.concat(sequence.pageTable);
      return rowsOf(part, table);
    });
    const inputs: Tensors = {
      ...this.pool.tensors,
      ...this.rowInputs(rows),
      pageTables: { data: Int32Array.from(pageTables), dims: [pageTables.length] },
    };
    const [all, none] = [indices(range(0, rows.length)), indices([])];
    for (const block of this.plan.skippable ?? []) inputs[`${block}.rows`] = skipped?.has(block) ? none : all;
    return { inputs, outputs: {} };
  }

  private rowInputs(rows: readonly Row[]): Tensors {
    const { architecture } = this.plan;
    const { headWidth } = architecture;
    const maskWidth = Math.max(...rows.map(({ slot, prefix }) => slot - prefix + 1));
    const places = new Int32Array(rows.length * 3);
    const rotations = new Float32Array(rows.length * headWidth);
    const mask = new Uint8Array(rows.length * maskWidth);
    rows.forEach(({ table, slot, prefix, seen }, row) => {
      const { cos, sin } = rotationAt(architecture, prefix + seen.length - 1);
      places.set([table, slot, prefix], row * 3);
      rotations.set([...cos, ...sin], row * headWidth);
      for (const visible of seen) mask[row * maskWidth + visible - prefix] = 1;
    });
    return {
      places: { data: places, dims: [rows.length, 3] },
      rotations: { data: rotations, dims: [rows.length, headWidth] },
      mask: { data: mask, dims: [rows.length, maskWidth] },
    };
  }
}
