// The types of `binding/addon.cc`, and how it is loaded.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session, SessionOptions, Tensor, Tensors } from '../backend';
import type { OnnxWriter } from '../onnx-writer';

interface AddonSession {
  /** Runs on a thread of Node's pool. */
  run(inputs: Tensors, outputs: Tensors): Promise<void>;
  /** The run under way rejects as soon as each thread has ended its tile. */
  cancel(): void;
  release(): void;
}

/** A number stands for a buffer on the GPU. */
export type GpuTensors = Record<string, Tensor | number>;

/** No call may overlap a run. */
export interface AddonGpuSession {
  /** Gives the number of a new buffer of float32. */
  allocate(dims: readonly number[]): number;
  free(buffer: number): void;
  run(graph: number, inputs: GpuTensors, outputs: GpuTensors): Promise<void>;
  /** Frees its buffers too. */
  release(): void;
}

export interface QuantizedRows {
  values: Uint8Array;
  scales: Float32Array;
  zeros?: Uint8Array;
  /** For each row, what quantizing takes from its product with the mean input. */
  lostMean?: Float32Array;
}

/** What a matrix's inputs look like on calibration text: [inputs] each. */
export interface InputProfile {
  mean: Float32Array;
  variance: Float32Array;
}

export interface Addon {
  loadLibrary: (path: string) => void;
  /** On Windows, and elsewhere 0. */
  physicalCores: () => number;
  /** The instruction sets that this processor runs, the fastest first. Beside any of them, `scalar` runs too. */
  instructionSets: () => string[];
  /** A hash of all that the operators write in the random case of that seed. */
  fingerprint: (instructionSet: string, seed: number) => bigint;
  /** Fills the arrays of `QuantizedRows`. */
  quantize: (
    instructionSet: string,
    job: { rows: Float32Array; inputs: number; bits: number; block: number } & Partial<InputProfile> & QuantizedRows,
  ) => void;
  /** Fills `rows` from bfloat16, scaled as `MatrixSource` says. Gives whether the stored values are all finite. */
  widen: (job: {
    stored: Int16Array;
    rows: Float32Array;
    inputs: number;
    columnScales?: Float32Array;
    rowScales?: Float32Array;
  }) => boolean;
  Session: new (graph: Uint8Array, folder: string, instructionSet: string, threads: number) => AddonSession;
  /** Throws where WebGPU has no adapter. */
  GpuSession: new (graphs: readonly Uint8Array[], folder: string) => AddonGpuSession;
}

const ADDON_FILE = 'foredraft.node';
const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  linux: 'libonnxruntime.so.1',
  darwin: 'libonnxruntime.1.dylib',
  win32: 'onnxruntime.dll',
};

let loaded: Addon | undefined;

/** Loads the addon, and throws if it or ONNX Runtime does not load. Loading it keeps Windows from throttling the process. */
export function addon(): Addon {
  if (loaded) return loaded;
  // Tests run the source, and take the binaries of the last build.
  const bundled = join(__dirname, 'native');
  const folder = existsSync(bundled) ? bundled : join(__dirname, '../../../dist/native');
  const module = { exports: {} as Addon };
  process.dlopen(module, join(folder, ADDON_FILE));
  process.env.ORT_DISABLE_TELEMETRY = '1'; // read once, as the library loads
  module.exports.loadLibrary(join(folder, LIBRARIES[process.platform]!));
  return (loaded = module.exports);
}

export interface NativeOptions extends SessionOptions {
  instructionSet: string;
}

export function openNativeSession(graph: OnnxWriter, { folder, instructionSet, threads }: NativeOptions): Session {
  const session = new (addon().Session)(graph.toBytes(), folder, instructionSet, threads);
  const cancel = (): void => session.cancel();
  return {
    async run(inputs, outputs, signal) {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', cancel);
      try {
        await session.run(inputs, outputs);
      } catch (error) {
        signal?.throwIfAborted();
        throw error;
      } finally {
        signal?.removeEventListener('abort', cancel);
      }
    },
    release: () => Promise.resolve(session.release()),
  };
}
