import type { Manifest, StoredMatrix, WeightType } from '../../model/manifest';
import type { Part } from '../../speculation/model';
import type { Backend, Graph, GraphPlan, PassTensors, SessionOptions } from '../backend';
import type { ModelBytes } from '../kernels';
import { type StockPlan, writeGraph } from './graph';
import { KvCache } from './kv-cache';
import { passInputs, skipInputs, viewsOf } from './pass-inputs';
import { openSession } from './session';

export interface StockOptions extends SessionOptions {
  /** Only guesses are wanted, so speed comes first: the head is cut, and logits may vary with the size of a pass. */
  isDraft?: boolean;
  /** By default int8 if the model was installed with scales for it. */
  cacheType?: StockPlan['cacheType'];
  open?: typeof openSession;
}

/** In memory, once ONNX Runtime has packed them. */
const BYTES_A_WEIGHT: Record<WeightType, number> = { int4: 0.85, int8: 1.25, float32: 4 };

export function stockBytes({ architecture, matrices, vectors, weights }: Manifest): ModelBytes {
  const { layers, kvHeads, headWidth, vocabularySize, width } = architecture;
  const bytesOf = ({ outputs, inputs, superBlock }: StoredMatrix): number =>
    outputs * inputs * BYTES_A_WEIGHT[superBlock ? 'int8' : weights];
  return {
    weights: Object.values(matrices).reduce((sum, matrix) => sum + bytesOf(matrix), 0),
    head: vocabularySize * width * BYTES_A_WEIGHT[weights === 'float32' ? 'float32' : 'int8'],
    perToken: layers * 2 * kvHeads * headWidth * ('0.keys.scales' in vectors ? 1 : 4),
  };
}

/** ONNX Runtime's own operators. They run anywhere, but their rounding depends on the shape of a pass. */
export class StockBackend implements Backend<KvCache> {
  readonly name = 'stock';
  readonly topCount = 0;
  readonly sharesPasses = false;
  private readonly plan: StockPlan;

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

  prepare([part]: readonly Part<KvCache>[], skipped?: ReadonlySet<string>): PassTensors {
    const { sequence, pass } = part;
    const views = viewsOf(part);
    const past = sequence.tokens.length + (pass.known ?? 0);
    const rows = (sequence.rows = sequence.rows.withRoom(past, views.length));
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
    };
  }
}
