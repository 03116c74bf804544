import type { Part } from '../../speculation/model';
import { type Backend, type Graph, type GraphPlan, indices, type PassTensors, type Session } from '../backend';
import { addon, type AddonGpuSession, type GpuTensors } from '../native/addon';
import { writeGraph } from '../stock/graph';
import { passInputs, skipInputs, viewsOf } from '../stock/pass-inputs';
import { GpuCache, type GpuRows, type RowCopy } from './cache';
import { cacheNames, copyInputs, writeCopyGraph } from './copy-graph';
import { addTopToken } from './top-token';

/** The session's graphs. */
const [PASS, COPY] = [0, 1];

/** The stock operators on WebGPU. The KV cache stays there, so what a pass moves does not grow with it. */
export class GpuBackend implements Backend<GpuCache> {
  readonly name = 'webgpu';
  readonly topCount = 1;
  readonly sharesPasses = false;
  readonly canOmitLogits = true;
  /** None once the session is released, since sequences may outlive it. */
  private waiting: RowCopy[] | undefined = [];
  /** The cache of the pass that was prepared. */
  private prepared: GpuRows | undefined;

  /** `folder` holds the weights file. */
  constructor(
    private readonly plan: GraphPlan,
    private readonly folder: string,
  ) {}

  get copies(): RowCopy[] {
    return this.waiting ?? [];
  }

  graphOf(plan: GraphPlan): Graph {
    const graph = writeGraph({ ...plan, cacheType: 'float32', isForGpu: true });
    addTopToken(graph, plan.headRows!);
    const open = (): Promise<Session> => {
      const session = new (addon().GpuSession)([graph.toBytes(), writeCopyGraph(plan).toBytes()], this.folder);
      return Promise.resolve({
        run: async (inputs, outputs, signal) => {
          signal?.throwIfAborted();
          await this.copyRows(session);
          const rows = this.prepared!;
          await session.run(
            PASS,
            { ...inputs, ...this.bind(session, rows) },
            { ...outputs, ...this.bind(session, rows, '.next') },
          );
        },
        release: () => {
          this.waiting = undefined;
          return Promise.resolve(session.release());
        },
      });
    };
    return { inputNames: graph.inputNames, outputNames: graph.outputNames, open };
  }

  createSequence(expectedLength: number): GpuCache {
    return new GpuCache(expectedLength, this);
  }

  prepare([part]: readonly Part<GpuCache>[], skipped?: ReadonlySet<string>): PassTensors {
    const { sequence, pass } = part;
    const views = viewsOf(part);
    const past = sequence.tokens.length + (pass.known ?? 0);
    sequence.makeRoom(past, views.length);
    this.prepared = sequence.rows;
    // Every row sees the tokens before this one, so their part of the mask is zeros, which the GPU fills in.
    const seen = Math.min(...views.map(({ prefix }) => prefix));
    return {
      inputs: {
        ...passInputs(this.plan.architecture, past, views, { isPadded: false, maskStart: seen }),
        maskPads: indices([0, 0, 0, seen, 0, 0, 0, 0]),
        ...skipInputs(this.plan.skippable ?? [], skipped, views.length),
      },
      outputs: {},
    };
  }

  private async copyRows(session: AddonGpuSession): Promise<void> {
    for (const copy of this.copies.splice(0)) {
      const { source, target, rows, endsSource } = copy;
      if (rows.length > 0) {
        const inputs = { ...copyInputs(copy), ...this.bind(session, source, '.source'), ...this.bind(session, target) };
        await session.run(COPY, inputs, this.bind(session, target, '.next'));
      }
      if (endsSource) for (const buffer of Object.values(source.buffers ?? {})) session.free(buffer);
    }
  }

  private bind(session: AddonGpuSession, rows: GpuRows, ending = ''): GpuTensors {
    const { kvHeads, headWidth } = this.plan.architecture;
    rows.buffers ??= Object.fromEntries(
      cacheNames(this.plan).map((name) => [name, session.allocate([1, kvHeads, rows.capacity, headWidth])]),
    );
    return Object.fromEntries(Object.entries(rows.buffers).map(([name, buffer]) => [name + ending, buffer]));
  }
}
