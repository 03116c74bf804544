import type { Sequence } from '../speculation/model';
import type { GraphPlan } from './graph';
import type { Tensors } from './session';

type Plan = Pick<GraphPlan, 'architecture' | 'layers' | 'cacheType'>;

/** Keys and values of one sequence, in buffers that attention updates in place. Pages cost memory once written. */
export class KvCache implements Sequence {
  readonly tokens: number[] = [];
  /** By the graph's input name: [1, kvHeads, capacity, headWidth]. */
  inputs: Tensors = {};
  /** The same tensors, by the graph's output name. */
  outputs: Tensors = {};
  private capacity = 0;
  /** The tokens of the last pass, whose rows lie after those of `tokens`. */
  private passed: readonly number[] = [];

  constructor(
    private readonly plan: Plan,
    capacity: number,
  ) {
    this.allocate(capacity);
  }

  get type(): Plan['cacheType'] {
    return this.plan.cacheType;
  }

  /** Makes room for a pass over `tokens` that takes `rows` rows. */
  beginPass(tokens: readonly number[], rows: number): void {
    const needed = this.tokens.length + rows;
    if (needed > this.capacity) this.allocate(Math.ceil(needed * 1.5));
    this.passed = tokens;
  }

  truncate(length: number): void {
    this.tokens.length = Math.min(length, this.tokens.length);
    this.passed = [];
  }

  keep(path: readonly number[]): void {
    if (path.some((row) => row >= this.passed.length)) throw new Error('keep() takes rows of the last pass.');
    const start = this.tokens.length;
    path.forEach((row, i) => {
      if (row !== i) this.moveRow(start + row, start + i);
      this.tokens.push(this.passed[row]);
    });
    this.passed = [];
  }

  private moveRow(from: number, to: number): void {
    const { kvHeads, headWidth } = this.plan.architecture;
    for (const { data } of Object.values(this.inputs)) {
      for (let head = 0; head < kvHeads; head++) {
        const first = head * this.capacity;
        data.copyWithin((first + to) * headWidth, (first + from) * headWidth, (first + from + 1) * headWidth);
      }
    }
  }

  private allocate(capacity: number): void {
    const { kvHeads, headWidth } = this.plan.architecture;
    const Values = this.type === 'int8' ? Int8Array : Float32Array;
    for (const name of this.plan.layers.flatMap((layer) => [`${layer}.keys`, `${layer}.values`])) {
      const data = new Values(kvHeads * capacity * headWidth);
      for (let head = 0; head < kvHeads && this.tokens.length > 0; head++) {
        const first = head * this.capacity * headWidth;
        const rows = this.inputs[name].data.subarray(first, first + this.tokens.length * headWidth);
        data.set(rows as typeof data, head * capacity * headWidth);
      }
      this.inputs[name] = this.outputs[`${name}.next`] = { data, dims: [1, kvHeads, capacity, headWidth] };
    }
    this.capacity = capacity;
  }
}
