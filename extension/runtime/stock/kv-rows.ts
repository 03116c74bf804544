import type { Tensors } from '../backend';
import type { StockPlan } from './graph';

export type CachePlan = Pick<StockPlan, 'architecture' | 'layers' | 'cacheType'>;

/** Keys and values, a row for each token, in buffers that attention updates in place. Rows cost memory once written. */
export class KvRows {
  /** By the graph's input name: [1, kvHeads, capacity, headWidth]. */
  readonly inputs: Tensors = {};
  /** The same tensors, by the graph's output name. */
  readonly outputs: Tensors = {};

  constructor(
    readonly plan: CachePlan,
    private readonly capacity: number,
  ) {
    const { kvHeads, headWidth } = plan.architecture;
    const Values = plan.cacheType === 'int8' ? Int8Array : Float32Array;
    for (const name of plan.layers.flatMap((layer) => [`${layer}.keys`, `${layer}.values`])) {
      const data = new Values(kvHeads * capacity * headWidth);
      this.inputs[name] = this.outputs[`${name}.next`] = { data, dims: [1, kvHeads, capacity, headWidth] };
    }
  }

  /** These buffers, or larger ones with the first `used` rows, so that `count` more rows and a padding one fit. */
  withRoom(used: number, count: number): KvRows {
    if (used + count < this.capacity) return this;
    const larger = new KvRows(this.plan, Math.ceil((used + count + 1) * 1.5));
    larger.copy(0, this, 0, used);
    return larger;
  }

  copy(to: number, source: KvRows, from: number, count: number): void {
    if (count === 0 || (source === this && from === to)) return;
    const { kvHeads, headWidth } = this.plan.architecture;
    for (const [name, { data }] of Object.entries(this.inputs)) {
      const rows = source.inputs[name].data;
      for (let head = 0; head < kvHeads; head++) {
        const [target, start] = [(head * this.capacity + to) * headWidth, (head * source.capacity + from) * headWidth];
        if (source === this) data.copyWithin(target, start, start + count * headWidth);
        else data.set(rows.subarray(start, start + count * headWidth) as never, target);
      }
    }
  }
}
