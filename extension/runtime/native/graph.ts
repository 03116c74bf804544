import { HEAD_NORMS } from '../../model/architecture';
import { TILES_FILE } from '../../model/manifest';
import { type GraphPlan, headOf } from '../backend';
import { type ElementType, OnnxWriter } from '../onnx-writer';

/** The likeliest tokens that come with each row of logits. */
export const TOP_COUNT = 8;

interface LinearOptions {
  /** The weights of an RMS norm that comes first. */
  norm?: string;
  residual?: string;
  isGated?: boolean;
  /** Only the first of the matrix's outputs. */
  outputs?: number;
}

class NativeWriter extends OnnxWriter {
  private readonly vectors = new Set<string>();

  constructor(
    private readonly plan: GraphPlan,
    private readonly cacheType: ElementType,
  ) {
    super();
  }

  /** Writes a layer, and gives its output. The last one keeps only the wanted rows. */
  layer(layer: number, hidden: string, isLast: boolean): string {
    const [attention, mlp] = [`${layer}.attention`, `${layer}.mlp`];
    const wanted = (value: string): string => (isLast ? this.rows(value, 'wantedRows') : value);
    const attended = this.attend(layer, this.project(layer, this.enter(attention, hidden)));
    // A skippable block ends a graph only where that is a stage of a streamed model, which wants every row.
    const isSkippable = this.plan.skippable?.includes(attention);
    const middle = this.linear(`${layer}.middle`, isSkippable ? attended : wanted(attended), [`${layer}.o`], {
      residual: wanted(hidden),
    });
    const gated = this.linear(`${layer}.gated`, this.enter(mlp, middle), [`${layer}.gate`, `${layer}.up`], {
      norm: `${layer}.mlpNorm`,
      isGated: true,
    });
    return this.linear(isLast ? 'residual' : `${layer}.end`, gated, [`${layer}.down`], { residual: middle });
  }

  head(hidden: string, outputs: number): void {
    const logits = this.linear('logits', hidden, [headOf(this.plan.architecture)], { norm: 'norm', outputs });
    this.node('foredraft.TopTokens', [logits], ['topTokens', 'topProbabilities'], { count: BigInt(TOP_COUNT) });
    this.output(logits, 'float32');
    this.output('topTokens', 'int32');
    this.output('topProbabilities', 'float32');
  }

  /** Queries, keys and values side by side. They are one product, unless the keys are exposed. */
  private project(layer: number, hidden: string): string {
    const [output, norm] = [`${layer}.qkv`, `${layer}.attentionNorm`];
    const names = ['q', 'k', 'v'].map((name) => `${layer}.${name}`);
    if (!this.plan.exposed?.includes(`${layer}.k.out`)) return this.linear(output, hidden, names, { norm });
    const parts = names.map((name) => this.linear(`${name}.out`, hidden, [name], { norm }));
    return this.node('Concat', parts, output, { axis: -1n });
  }

  private normed(input: string, norm: string): string {
    const attributes = { epsilon: this.plan.architecture.normEpsilon, axis: -1n };
    return this.node('SimplifiedLayerNormalization', [input, this.vector(norm)], `${norm}.out`, attributes);
  }

  private linear(output: string, input: string, names: string[], options: LinearOptions): string {
    const { tensors, architecture, exposed } = this.plan;
    const { norm, residual = '', isGated, outputs } = options;
    // The norm is fused, so one that is exposed is computed a second time.
    if (exposed?.includes(`${norm}.out`)) this.normed(input, norm!);
    const matrices = names.map((name) => tensors.matrices[name]);
    const tiles = matrices.map(({ tiles: span }, at) =>
      this.stored(names[at], 'uint8', [span!.length], TILES_FILE, span!),
    );
    return this.node('foredraft.Linear', [input, norm ? this.vector(norm) : '', residual, ...tiles], output, {
      bits: matrices.map(({ bits }) => BigInt(bits)),
      superBlocks: matrices.map(({ superBlock = 0 }) => BigInt(superBlock)),
      outputs: matrices.map((matrix) => BigInt(outputs ?? matrix.outputs)),
      gated: isGated ? 1n : 0n,
      epsilon: architecture.normEpsilon,
    });
  }

  private attend(layer: number, projected: string): string {
    const { heads, kvHeads, headWidth, normEpsilon } = this.plan.architecture;
    const cache = [this.input(`${layer}.pages`, this.cacheType), this.input(`${layer}.scales`, 'float32')];
    const optional = ['keys.scales', 'values.scales', ...HEAD_NORMS].map((name) =>
      `${layer}.${name}` in this.plan.tensors.vectors ? this.vector(`${layer}.${name}`) : '',
    );
    return this.node(
      'foredraft.PagedAttention',
      [projected, 'places', 'rotations', 'mask', 'pageTables', ...cache, ...optional],
      `${layer}.attended`,
      { heads: BigInt(heads), kvHeads: BigInt(kvHeads), headWidth: BigInt(headWidth), epsilon: normEpsilon },
    );
  }

  /** A block is skipped by giving it no rows. Its last operator then gives the residual unchanged. */
  private enter(block: string, hidden: string): string {
    return this.plan.skippable?.includes(block) ? this.rows(hidden, this.input(`${block}.rows`, 'int64')) : hidden;
  }

  private vector(name: string): string {
    const span = this.plan.tensors.vectors[name];
    if (!this.vectors.has(name)) this.stored(name, 'float32', [span.length / 4], TILES_FILE, span);
    this.vectors.add(name);
    return name;
  }
}

/**
 * The graph of one pass over S tokens, five nodes a layer. Beside the inputs that `GraphPlan` names, it takes:
 *
 *   places      [S, 3]           each row's page table, slot and prefix, as `operators/paged-attention.h` has them
 *   rotations   [S, headWidth]   cosines, then sines
 *   mask        [S, any]         the slots after its prefix that a row sees
 *   pageTables  [any]            those of all the sequences, one after the other
 *   L.pages, L.scales            the layer's KV cache, which attention writes into
 *   B.rows      [S] or [0]       for a skippable block: all rows, or none
 */
export function writeGraph(plan: GraphPlan, cacheType: ElementType): OnnxWriter {
  const graph = new NativeWriter(plan, cacheType);
  let hidden = graph.input('hidden', 'float32');
  if (plan.layers.length > 0) {
    const types = {
      wantedRows: 'int64',
      places: 'int32',
      rotations: 'float32',
      mask: 'uint8',
      pageTables: 'int32',
    } as const;
    for (const [name, type] of Object.entries(types)) graph.input(name, type);
  }
  for (const layer of plan.layers) hidden = graph.layer(layer, hidden, layer === plan.layers.at(-1));
  if (plan.headRows) graph.head(hidden, plan.headRows);
  else graph.output(hidden, 'float32');
  for (const name of plan.exposed ?? []) graph.output(name, 'float32');
  return graph;
}
