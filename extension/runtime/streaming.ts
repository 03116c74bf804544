import { type GraphPlan, writeGraph, writeHeadGraph } from './graph';
import type { OnnxWriter } from './onnx-writer';
import { openSession, type Session, type SessionOptions, type Tensor, type Tensors } from './session';

interface Stage {
  graph: OnnxWriter;
  /** Absent for a stage whose weights are read for each pass. */
  resident?: Session;
}

function only(names: readonly string[], tensors: Tensors): Tensors {
  return Object.fromEntries(names.map((name) => [name, tensors[name]]));
}

/**
 * Runs a model that does not fit in memory. Its first `residentLayers` stay loaded. Each other layer, and the head, is
 * opened as a pass reaches it and released after. The kernels are the same, and so are the logits, to the bit.
 */
export async function openStreamed(plan: GraphPlan, residentLayers: number, options: SessionOptions): Promise<Session> {
  const groups = [plan.layers.slice(0, residentLayers), ...plan.layers.slice(residentLayers).map((layer) => [layer])];
  const stages: Stage[] = groups
    .filter((layers) => layers.length > 0)
    .map((layers) => ({ graph: writeGraph({ ...plan, layers, headRows: undefined, exposed: [] }) }));
  if (residentLayers > 0) stages[0].resident = await openSession(stages[0].graph, options);
  const head = { graph: writeHeadGraph(plan) };

  const run = async ({ graph, resident }: Stage, inputs: Tensors, outputs: Tensors): Promise<void> => {
    const session = resident ?? (await openSession(graph, options));
    try {
      await session.run(only(graph.inputNames, inputs), only(graph.outputNames, outputs));
    } finally {
      if (!resident) await session.release();
    }
  };
  return {
    async run(inputs, outputs) {
      const { width } = plan.architecture;
      let { hidden } = inputs;
      for (const stage of stages) {
        const wantedRows = stage === stages.at(-1) ? inputs.wantedRows : inputs.tokenRows;
        const [rows] = wantedRows.dims;
        const residual: Tensor = { data: new Float32Array(rows * width), dims: [1, rows, width] };
        await run(stage, { ...inputs, hidden, wantedRows }, { ...outputs, residual });
        hidden = residual;
      }
      if (hidden.data.length > 0) await run(head, { hidden }, outputs);
    },
    release: async () => stages[0].resident?.release(),
  };
}
