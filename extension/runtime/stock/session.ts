import { setImmediate as nextTurn } from 'node:timers/promises';
import type * as Ort from 'onnxruntime-node';
import { messageOf, VISUAL_CPP_CURE } from '../../errors';
import type { Session, SessionOptions, Tensors } from '../backend';
import { OnnxWriter } from '../onnx-writer';

/** A pass holds the thread, and a turn of the event loop accepts only one connection. */
const TURNS_BEFORE_A_PASS = 48;

/*
 * The Node binding writes into preallocated outputs, but then copies each into a new buffer, the whole KV cache
 * included. It converts outputs in order and throws at one that is not a tensor. So an empty sequence goes first: the
 * run completes, and the throw skips the copies. This is undocumented, hence the self-test and the copying path.
 */
const SKIP_COPIES = 'skipCopies';
const SKIPPED = 'Non tensor type is temporarily not supported';

async function loadLibrary(): Promise<typeof Ort> {
  process.env.ORT_DISABLE_TELEMETRY = '1'; // read once, as the library loads
  try {
    return await import('onnxruntime-node');
  } catch (error) {
    const cure =
      process.platform === 'win32'
        ? `${VISUAL_CPP_CURE}.`
        : 'Foredraft runs on Linux with glibc (x64, arm64), Windows (x64, arm64) and macOS on Apple silicon.';
    throw new Error(
      `ONNX Runtime does not load on ${process.platform} ${process.arch}. ${cure} (${messageOf(error)})`,
      {
        cause: error,
      },
    );
  }
}

/** Opens a graph on the given path. `openSession` chooses between the two. */
export async function openSessionOn(
  path: 'in-place' | 'copying',
  graph: OnnxWriter,
  options: SessionOptions,
): Promise<Session> {
  const ort = await loadLibrary();
  const session = await ort.InferenceSession.create(graph.toBytes(path === 'in-place' ? SKIP_COPIES : undefined), {
    executionProviders: ['cpu'],
    intraOpNumThreads: options.threads,
    graphOptimizationLevel: 'disabled', // the graph is written fused, and must compute the same in every release
    enableCpuMemArena: false, // Electron aborts on an allocation of 2 GiB, which a growing arena reaches
    enableMemPattern: false, // no two passes have the same shapes
    logSeverityLevel: 4, // errors reach us as exceptions
    extra: {
      session: {
        model_external_initializers_file_folder_path: options.folder,
        force_spinning_stop: '1', // threads spin between operators, and sleep between passes
      },
    },
  });
  const wrap = (tensors: Tensors): Record<string, Ort.Tensor> =>
    Object.fromEntries(Object.entries(tensors).map(([name, { data, dims }]) => [name, new ort.Tensor(data, dims)]));
  return {
    async run(inputs, outputs) {
      for (let turn = 0; turn < TURNS_BEFORE_A_PASS; turn++) await nextTurn();
      if (path !== 'in-place') {
        const results = await session.run(wrap(inputs));
        for (const [name, { data }] of Object.entries(outputs)) data.set(results[name].data as never);
        return;
      }
      try {
        await session.run(wrap(inputs), { [SKIP_COPIES]: null, ...wrap(outputs) });
      } catch (error) {
        if (!messageOf(error).includes(SKIPPED)) throw error;
      }
    },
    release: () => session.release(),
  };
}

async function selfTest(): Promise<boolean> {
  await loadLibrary();
  const graph = new OnnxWriter();
  graph.output(graph.node('Neg', [graph.input('value', 'float32')], 'negated'), 'float32');
  const value = { data: Float32Array.of(1, 2), dims: [2] };
  try {
    const session = await openSessionOn('in-place', graph, { folder: '.', threads: 1 });
    await session.run({ value }, { negated: value }).finally(() => session.release());
  } catch {
    return false;
  }
  return value.data[0] === -1 && value.data[1] === -2;
}

let inPlace: Promise<boolean> | undefined;

/** Whether outputs are written in place here. It throws, with the cure, if ONNX Runtime does not load. */
export function runsInPlace(): Promise<boolean> {
  return (inPlace ??= selfTest());
}

export async function openSession(graph: OnnxWriter, options: SessionOptions): Promise<Session> {
  return openSessionOn((await runsInPlace()) ? 'in-place' : 'copying', graph, options);
}
