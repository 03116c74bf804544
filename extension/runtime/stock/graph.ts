import { HEAD_NORMS } from '../../model/architecture';
import { ROWS_FILE } from '../../model/manifest';
import { type GraphPlan, headOf } from '../backend';
import type { Attributes, OnnxWriter } from '../onnx-writer';
import { WeightedWriter } from './weighted-writer';

export interface StockPlan extends GraphPlan {
  cacheType: 'float32' | 'int8';
  /** No row is ever padded, and the mask comes without its first columns, which are zeros. `maskPads` says how many. */
  isForGpu?: boolean;
}

/** The way of a pass's rows into a block's matrices, and out again. */
interface Gate {
  /** The input that names the rows which enter. */
  rows: string;
  enter(value: string): string;
  leave(value: string): string;
}

/**
 * A block is skipped by giving its matrices no rows, which takes no time, and padding the result with zeros. Attention
 * itself stays outside any branch, so the cache is updated in place as ever.
 */
function gateOf(graph: WeightedWriter, { skippable }: GraphPlan, block: string): Gate {
  if (!skippable?.includes(block)) return { rows: 'tokenRows', enter: (value) => value, leave: (value) => value };
  const [rows, pads] = ['rows', 'pads'].map((name) => graph.input(`${block}.${name}`, 'int64'));
  return {
    rows,
    enter: (value) => graph.rows(value, rows),
    leave: (value) => graph.node('Pad', [value, pads], `${value}.padded`),
  };
}

function writeAttention(graph: WeightedWriter, plan: StockPlan, layer: number, hidden: string, gate: Gate): string {
  const { heads, kvHeads, headWidth } = plan.architecture;
  const input = gate.enter(graph.norm(`${layer}.attentionNorm`, hidden));
  const [q, k, v] = ['q', 'k', 'v']
    .map((name) => gate.leave(graph.linear(`${layer}.${name}`, input)))
    .map((value, index) => graph.headNorm(`${layer}.${HEAD_NORMS[index]}`, value, index === 0 ? heads : kvHeads))
    .map((value) => (plan.isForGpu ? value : graph.rows(value, 'attentionRows')));
  const [rotatedQ, rotatedK] = [q, k].map((value) =>
    graph.node('ms.RotaryEmbedding', [value, 'angleRows', 'cos', 'sin'], `${value}.rotated`),
  );
  const past = ['keys', 'values'].map((name) => graph.input(`${layer}.${name}`, plan.cacheType));
  const present = past.map((name) => `${name}.next`);
  present.forEach((name) => graph.output(name, plan.cacheType));
  const inputs = [
    rotatedQ,
    rotatedK,
    v,
    ...past,
    'lastIndex',
    'totalLength',
    '',
    '',
    '',
    plan.isForGpu ? 'wholeMask' : 'mask',
  ];
  const attributes: Attributes = { num_heads: BigInt(heads), kv_num_heads: BigInt(kvHeads) };
  if (plan.cacheType === 'int8') {
    inputs.push('', ...past.map((name) => graph.vector(`${name}.scales`, [1, kvHeads, 1, headWidth])));
    Object.assign(attributes, { k_quant_type: 'PER_CHANNEL', v_quant_type: 'PER_CHANNEL', kv_cache_bit_width: 8n });
  }
  return graph.node('ms.GroupQueryAttention', inputs, [`${layer}.attended`, ...present], attributes);
}

function writeMlp(graph: WeightedWriter, layer: number, input: string): string {
  const gate = graph.node('ms.QuickGelu', [graph.linear(`${layer}.gate`, input)], `${layer}.silu`, { alpha: 1 });
  return graph.linear(`${layer}.down`, graph.node('Mul', [gate, graph.linear(`${layer}.up`, input)], `${layer}.gated`));
}

/**
 * The graph of one pass over S tokens that follow P cached ones. Attention sees A rows: S, or 2 where one is padded.
 * Beside the inputs that `GraphPlan` names, it takes:
 *
 *   attentionRows  [A]                the token behind each attention row
 *   tokenRows      [S]                0 to S - 1, which drops the padding row again
 *   angleRows      [1, A]             0 to A - 1, into cos and sin [A, headWidth / 2]
 *   mask           [1, 1, A, P + A]   added to the attention scores, on top of the causal mask
 *   lastIndex, totalLength            P + A - 1 and P + A
 *   B.rows, B.pads                    for a skippable block: all rows and no padding, or no rows and S of padding
 *   L.keys, L.values                  [1, kvHeads, capacity, headWidth], given back as L.keys.next and L.values.next
 */
export function writeGraph(plan: StockPlan): OnnxWriter {
  const graph = new WeightedWriter(plan.tensors, ROWS_FILE, plan.architecture.normEpsilon);
  if (plan.layers.length === 0) return writeOutputs(graph, plan, graph.input('hidden', 'float32'));
  for (const name of ['hidden', 'cos', 'sin', 'mask']) graph.input(name, 'float32');
  for (const name of ['attentionRows', 'tokenRows', 'wantedRows', 'angleRows']) graph.input(name, 'int64');
  for (const name of ['lastIndex', 'totalLength']) graph.input(name, 'int32');
  if (plan.isForGpu) graph.node('Pad', ['mask', graph.input('maskPads', 'int64')], 'wholeMask');

  let hidden = 'hidden';
  for (const layer of plan.layers) {
    const isLast = layer === plan.layers.at(-1);
    const [attention, mlp] = ['attention', 'mlp'].map((block) => gateOf(graph, plan, `${layer}.${block}`));
    // The last layer of a stage wants every row, and the model's own last layer is never skippable.
    const isCut = isLast && attention.rows === 'tokenRows';
    const rows = isCut ? 'wantedRows' : attention.rows;
    const all = writeAttention(graph, plan, layer, hidden, attention);
    const attended = plan.isForGpu && rows === 'tokenRows' ? all : graph.rows(all, rows);
    const projected = attention.leave(graph.linear(`${layer}.o`, attended));
    hidden = graph.node('Add', [isLast ? graph.rows(hidden, 'wantedRows') : hidden, projected], `${layer}.middle`);
    const gated = mlp.leave(writeMlp(graph, layer, mlp.enter(graph.norm(`${layer}.mlpNorm`, hidden))));
    hidden = graph.node('Add', [hidden, gated], isLast ? 'residual' : `${layer}.end`);
  }
  return writeOutputs(graph, plan, hidden);
}

function writeOutputs(graph: WeightedWriter, plan: StockPlan, hidden: string): OnnxWriter {
  if (plan.headRows) {
    graph.output(
      graph.linear(headOf(plan.architecture), graph.norm('norm', hidden), 'logits', plan.headRows),
      'float32',
    );
  } else {
    graph.output(hidden, 'float32');
  }
  for (const name of plan.exposed ?? []) graph.output(name, 'float32');
  return graph;
}
