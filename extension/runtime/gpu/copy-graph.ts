import { indices, type GraphPlan, type Tensors } from '../backend';
import { OnnxWriter } from '../onnx-writer';
import type { RowCopy } from './cache';

export function cacheNames({ layers }: GraphPlan): string[] {
  return layers.flatMap((layer) => [`${layer}.keys`, `${layer}.values`]);
}

/**
 * A graph that copies rows between caches, or within one, on the GPU. Attention is the one stock operator that writes into a
 * buffer in place, so the rows are gathered and given to it as new tokens. What it computes from them is dropped.
 */
export function writeCopyGraph(plan: GraphPlan): OnnxWriter {
  const graph = new OnnxWriter();
  const heads = BigInt(plan.architecture.kvHeads);
  const [rows, shape] = ['rows', 'shape'].map((name) => graph.input(name, 'int64'));
  const lengths = ['lastIndex', 'totalLength'].map((name) => graph.input(name, 'int32'));
  for (const layer of plan.layers) {
    const past = ['keys', 'values'].map((name) => graph.input(`${layer}.${name}`, 'float32'));
    const [keys, values] = past.map((name) => {
      const gathered = graph.node('Gather', [graph.input(`${name}.source`, 'float32'), rows], `${name}.gathered`, {
        axis: 2n,
      });
      const byToken = graph.node('Transpose', [gathered], `${name}.byToken`, { perm: [0n, 2n, 1n, 3n] });
      return graph.node('Reshape', [byToken, shape], `${name}.new`);
    });
    const present = past.map((name) => `${name}.next`);
    present.forEach((name) => graph.output(name, 'float32'));
    graph.node('ms.GroupQueryAttention', [keys, keys, values, ...past, ...lengths], [`${layer}.dropped`, ...present], {
      num_heads: heads,
      kv_num_heads: heads,
    });
  }
  return graph;
}

export function copyInputs({ rows, to }: RowCopy): Tensors {
  return {
    rows: indices(rows),
    shape: indices([1, rows.length, -1]),
    lastIndex: { data: Int32Array.of(to + rows.length - 1), dims: [1] },
    totalLength: { data: Int32Array.of(to + rows.length), dims: [] },
  };
}
