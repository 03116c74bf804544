import type { Manifest, WeightType } from '../../model/manifest';
import type { Part } from '../../speculation/model';
import type { Backend, Graph, GraphPlan, PassTensors, SessionOptions } from '../backend';
import type { ModelBytes } from '../kernels';
import { type StockPlan, writeGraph } from './graph';
import { KvCache } from './kv-cache';
import type { KvRows } from './kv-rows';
import { passInputs, skipInputs, type View, viewsAlone, viewsOf } from './pass-inputs';
import { openSession } from './session';
import { Slab, slabRowsFor } from './slab';

export interface StockOptions extends SessionOptions {
  /** Only guesses are wanted, so speed comes first: the head is cut, and logits may vary with the size of a pass. */
  isDraft?: boolean;
  /** By default int8 if the model was installed with scales for it. */
  cacheType?: StockPlan['cacheType'];
  /** Memory that a pass over several sequences may take beside their caches, in tokens of cache. */
  batchTokens?: number;
  open?: typeof openSession;
}

/** In memory, once ONNX Runtime has packed them. */
const BYTES_A_WEIGHT: Record<WeightType, number> = { int4: 0.85, int8: 1.25, float32: 4 };

export function stockBytes({ architecture, matrices, vectors, weights }: Manifest): ModelBytes {
  const { layers, kvHeads, headWidth, vocabularySize, width } = architecture;
  const count = Object.values(matrices).reduce((sum, { outputs, inputs }) => sum + outputs * inputs, 0);
  return {
    weights: count * BYTES_A_WEIGHT[weights],
    head: vocabularySize * width * BYTES_A_WEIGHT[weights === 'float32' ? 'float32' : 'int8'],
    perToken: layers * 2 * kvHeads * headWidth * ('0.keys.scales' in vectors ? 1 : 4),
  };
}

/** Where a pass runs: the buffer, the rows before its own, and what each of those sees. */
interface Placed extends Pick<PassTensors, 'finish'> {
  rows: KvRows;
  past: number;
  views: View[];
}

/** ONNX Runtime's own operators. They run anywhere, but their rounding depends on the shape of a pass. */
export class StockBackend implements Backend<KvCache> {
  readonly name = 'stock';
  readonly topCount = 0;
  private readonly plan: StockPlan;
  /** Kept from one batch to the next, since fresh memory takes longer to touch than a pass takes. */
  private slab: Slab | undefined;

  constructor(
    plan: GraphPlan,
    private readonly options: StockOptions,
  ) {
    const cacheType = options.cacheType ?? ('0.keys.scales' in plan.tensors.vectors ? 'int8' : 'float32');
    this.plan = { ...plan, cacheType };
  }

  graphOf(plan: GraphPlan): Graph {
    const { open = openSession } = this.options;
    const graph = writeGraph({ ...plan, cacheType: this.plan.cacheType });
    return { inputNames: graph.inputNames, outputNames: graph.outputNames, open: () => open(graph, this.options) };
  }

  createSequence(expectedLength: number): KvCache {
    return new KvCache(this.plan, expectedLength);
  }

  fits(parts: readonly Part<KvCache>[]): boolean {
    if (parts.length === 1) return true;
    const isPlain = parts.every(({ pass }) => !pass.known && pass.parents.every((parent) => parent >= -1));
    return isPlain && slabRowsFor(parts.map(({ sequence }) => sequence)) <= (this.options.batchTokens ?? 0);
  }

  prepare(parts: readonly Part<KvCache>[], skipped?: ReadonlySet<string>): PassTensors {
    for (const { sequence: cache, pass } of parts) {
      const { known = 0, tokens } = pass;
      cache.rows = cache.rows.withRoom(cache.tokens.length + known, tokens.length - known);
    }
    const { rows, past, views, finish } = parts.length === 1 ? placeAlone(parts[0]) : this.placeTogether(parts);
    // On a float32 cache, one row takes another attention kernel than several do, and rounds differently. A copy of it
    // keeps the kernel the same.
    const isPadded = views.length === 1 && this.plan.cacheType === 'float32' && !this.options.isDraft && !skipped;
    return {
      inputs: {
        ...rows.inputs,
        ...passInputs(this.plan.architecture, past, views, { isPadded }),
        ...skipInputs(this.plan.skippable ?? [], skipped, views.length),
      },
      outputs: rows.outputs,
      finish,
    };
  }

  private placeTogether(parts: readonly Part<KvCache>[]): Placed {
    const slab = (this.slab ??= new Slab(this.plan, this.options.batchTokens!));
    const caches = parts.map(({ sequence }) => sequence);
    const runs = slab.hold(caches);
    const past = slab.rows;
    const views: View[] = [];
    const firstRows = parts.map((part, index) => {
      const firstRow = past + views.length;
      views.push(...viewsOf(part, firstRow, () => runs[index]));
      return firstRow;
    });
    const rows = (slab.kv = slab.kv.withRoom(past, views.length));
    const finish = (): void =>
      caches.forEach((cache, i) =>
        cache.rows.copy(cache.tokens.length, rows, firstRows[i], parts[i].pass.tokens.length),
      );
    return { rows, past, views, finish };
  }
}

function placeAlone(part: Part<KvCache>): Placed {
  const { rows, tokens } = part.sequence;
  return { rows, past: tokens.length + (part.pass.known ?? 0), views: viewsAlone(part) };
}
