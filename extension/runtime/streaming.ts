import { range } from '../speculation/model';
import { type Backend, type Graph, type GraphPlan, indices, type Session, type Tensor, type Tensors } from './backend';

interface Stage {
  graph: Graph;
  /** Absent for a stage whose weights are read for each pass. */
  resident?: Session;
}

function only(names: readonly string[], tensors: Tensors): Tensors {
  return Object.fromEntries(names.map((name) => [name, tensors[name]]));
}

async function runStage(
  { graph, resident }: Stage,
  inputs: Tensors,
  outputs: Tensors,
  signal?: AbortSignal,
): Promise<void> {
  signal?.throwIfAborted();
  const session = resident ?? (await graph.open());
  try {
    await session.run(only(graph.inputNames, inputs), only(graph.outputNames, outputs), signal);
  } finally {
    if (!resident) await session.release();
  }
}

/**
 * Runs a model that does not fit in memory. Its first `residentLayers` stay loaded. Each other layer, and the head, is
 * opened as a pass reaches it and released after. The kernels are the same, and so are the logits, to the bit.
 */
export async function openStreamed(backend: Backend, plan: GraphPlan, residentLayers: number): Promise<Session> {
  const groups = [plan.layers.slice(0, residentLayers), ...plan.layers.slice(residentLayers).map((layer) => [layer])];
  const stages: Stage[] = groups
    .filter((layers) => layers.length > 0)
    .map((layers) => ({ graph: backend.graphOf({ ...plan, layers, headRows: undefined, exposed: [] }) }));
  if (residentLayers > 0) stages[0].resident = await stages[0].graph.open();
  const head = { graph: backend.graphOf({ ...plan, layers: [] }) };

  return {
    async run(inputs, outputs, signal) {
      const { width } = plan.architecture;
      let { hidden } = inputs;
      for (const stage of stages) {
        const wantedRows = stage === stages.at(-1) ? inputs.wantedRows : indices(range(0, hidden.dims[1]));
        const [rows] = wantedRows.dims;
        const residual: Tensor = { data: new Float32Array(rows * width), dims: [1, rows, width] };
        await runStage(stage, { ...inputs, hidden, wantedRows }, { ...outputs, residual }, signal);
        hidden = residual;
      }
      if (hidden.data.length > 0) await runStage(head, { hidden }, outputs, signal);
    },
    release: async () => stages[0].resident?.release(),
  };
}
