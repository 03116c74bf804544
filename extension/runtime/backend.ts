// What a model asks of the operators that it runs on: ours (`native/`) or ONNX Runtime's own (`stock/`, `gpu/`).
import type { Architecture } from '../model/architecture';
import type { StoredTensors } from '../model/manifest';
import type { Part } from '../speculation/model';
import type { CachedSequence } from './cached-sequence';

export type TensorData = Float32Array | Uint8Array | Int8Array | Int16Array | Int32Array | BigInt64Array;
export interface Tensor {
  data: TensorData;
  dims: readonly number[];
}
export type Tensors = Record<string, Tensor>;

export interface SessionOptions {
  /** Where the graph's weights file is. */
  folder: string;
  threads: number;
}

/** The operators or their device have failed, so the process that holds them cannot be trusted. */
export class PassError extends Error {}

export interface Session {
  /**
   * Writes into the given outputs, which must be all of the graph's. One may be an input too. A session that can stop
   * early does so when `signal` fires, and throws its reason.
   */
  run(inputs: Tensors, outputs: Tensors, signal?: AbortSignal): Promise<void>;
  release(): Promise<void>;
}

/**
 * A graph over S tokens, W of which are wanted. Every back end's has these, beside what its cache needs:
 *
 *   hidden      [1, S, width]   the tokens' embeddings
 *   wantedRows  [W]             the rows that go on past the last layer's attention
 *   logits      [1, W, headRows], or without a head `residual` [1, W, width]
 */
export interface GraphPlan {
  architecture: Architecture;
  tensors: StoredTensors;
  /** With none, the graph is the head alone, and takes only `hidden`. */
  layers: readonly number[];
  /** How many of the head's first rows give `logits`. */
  headRows?: number;
  /** More float32 values to give as outputs, such as `norm.out` or `3.gated`. */
  exposed?: readonly string[];
  /** Blocks that a pass may leave out, such as `3.attention` and `3.mlp`. */
  skippable?: readonly string[];
}

/** A graph that is ready to be opened, as often as need be. */
export interface Graph {
  inputNames: readonly string[];
  outputNames: readonly string[];
  open(): Promise<Session>;
}

export interface PassTensors {
  inputs: Tensors;
  outputs: Tensors;
}

/** `S` is the kind of sequence that its cache holds. */
export interface Backend<S extends CachedSequence = CachedSequence> {
  /** Our operators' instruction set, `stock` or `webgpu`. */
  readonly name: string;
  /** How many `topTokens` [1, W, count] its graphs give beside the logits, with `topProbabilities` [1, W, 1]. */
  readonly topCount: number;
  /** The backend's sessions may be run without `logits` among the outputs, which saves fetching them. */
  readonly canOmitLogits?: boolean;
  /** Whether one pass can serve several sequences. */
  readonly sharesPasses: boolean;
  /** As `LanguageModel` has it. */
  readonly usedSlots?: number;
  graphOf(plan: GraphPlan): Graph;
  createSequence(expectedLength: number): S;
  /** Makes room in the caches, and gives the tensors that place the rows there and lead them round `skipped` blocks. */
  prepare(parts: readonly Part<S>[], skipped?: ReadonlySet<string>): PassTensors;
}

/** The matrix that gives the logits. */
export function headOf({ tiedHead }: Architecture): string {
  return tiedHead ? 'embedding' : 'head';
}

export function indices(values: readonly number[], dims = [values.length]): Tensor {
  return { data: BigInt64Array.from(values, BigInt), dims };
}
