import { messageOf } from '../errors';
import { type Manifest, readManifest } from '../model/manifest';
import { type LanguageModel, type Logits, type Part, type Pass, range } from '../speculation/model';
import {
  type Backend,
  type GraphPlan,
  headOf,
  indices,
  PassError,
  type Session,
  type TensorData,
  type Tensors,
} from './backend';
import type { CachedSequence } from './cached-sequence';
import { GpuBackend } from './gpu/backend';
import type { StandIn } from './gpu/stand-in';
import { chooseKernels, type KernelChoice } from './kernels';
import { NativeBackend } from './native/backend';
import { Scratch } from './scratch';
import { SHORT_HEAD_SHARE, ShortHead } from './short-head';
import { StockBackend, type StockOptions } from './stock/backend';
import { openStreamed } from './streaming';
import { Embedding } from './weights/embedding';
import { migrate } from './weights/migration';
import { type StockWeights, stockWeightsOf } from './weights/stock-copy';

export interface ModelOptions extends Omit<StockOptions, 'folder'> {
  /** By default ours, where they run. */
  kernels?: KernelChoice;
  /** The model runs on WebGPU, on the stock operators. */
  isOnGpu?: boolean;
  /** Each row of logits comes with its hidden state. */
  givesHidden?: boolean;
  /** Passes may leave blocks out, except those of the first and the last layer. */
  canSkip?: boolean;
  /** With it, only this many layers stay in memory, and the rest is read from the disk in every pass. */
  residentLayers?: number;
  /** What all of its sequences are expected to hold together, so that a cache which they share need not grow. */
  cachedTokens?: number;
}

const NORMED = 'norm.out';
const DEFAULT_CAPACITY = 2048;
/** A smaller head is not worth cutting. */
const SHORTEST_HEAD = 4096;

/** An installed model on ONNX Runtime. It runs one pass at a time. */
export class OnnxModel implements LanguageModel<CachedSequence> {
  readonly vocabularySize: number;
  readonly contextLength: number;
  /** Takes over for good if a pass fails. */
  standIn: StandIn | undefined;
  /** The end tokens may lie past a cut head, and a draft has to be able to end. */
  private readonly endTokens: number[];
  private readonly embedding: Embedding;
  private readonly shortHead: ShortHead | undefined;
  /** Outputs are allocated once, and reused by later passes. */
  private scratch = new Scratch();

  private constructor(
    private readonly plan: GraphPlan,
    readonly backend: Backend,
    private readonly session: Session,
    folder: string,
    manifest: Manifest,
    private readonly stockWeights?: StockWeights,
  ) {
    const { architecture, headRows } = plan;
    this.vocabularySize = architecture.vocabularySize;
    this.contextLength = architecture.contextLength;
    this.endTokens = architecture.endTokens.filter((token) => token >= 0 && token < this.vocabularySize);
    this.embedding = new Embedding(folder, manifest, 'embedding');
    if (headRows! < this.vocabularySize)
      this.shortHead = new ShortHead(new Embedding(folder, manifest, headOf(architecture)), headRows!);
  }

  static async load(folder: string, options: ModelOptions): Promise<OnnxModel> {
    const { kernels = chooseKernels('auto'), threads, isDraft, givesHidden, canSkip, residentLayers } = options;
    const instructionSet = options.isOnGpu ? undefined : kernels.instructionSet;
    if (instructionSet) await migrate(folder);
    const manifest = readManifest(folder);
    const stock = instructionSet ? undefined : await stockWeightsOf(folder, manifest);
    const { architecture } = manifest;
    const shortRows = Math.ceil(architecture.vocabularySize * SHORT_HEAD_SHARE);
    const isCut = isDraft && shortRows >= SHORTEST_HEAD;
    const plan: GraphPlan = {
      architecture,
      tensors: stock?.tensors ?? manifest,
      layers: range(0, architecture.layers),
      headRows: isCut ? shortRows : architecture.vocabularySize,
      exposed: isCut || givesHidden ? [NORMED] : [],
      skippable: range(1, canSkip ? architecture.layers - 1 : 0).flatMap((layer) => [
        `${layer}.attention`,
        `${layer}.mlp`,
      ]),
    };
    const backend = instructionSet
      ? new NativeBackend(plan, { folder, threads, instructionSet }, options.cachedTokens ?? DEFAULT_CAPACITY)
      : options.isOnGpu
        ? new GpuBackend(plan, stock!.folder)
        : new StockBackend(plan, { ...options, folder: stock!.folder });
    try {
      const session = await (residentLayers === undefined
        ? backend.graphOf(plan).open()
        : openStreamed(backend, plan, residentLayers));
      return new OnnxModel(plan, backend, session, folder, manifest, stock);
    } catch (error) {
      stock?.remove();
      throw error;
    }
  }

  get usedSlots(): number | undefined {
    return this.backend.usedSlots;
  }

  get skippable(): readonly string[] {
    return this.plan.skippable ?? [];
  }

  createSequence(expectedLength = DEFAULT_CAPACITY): CachedSequence {
    return this.backend.createSequence(expectedLength);
  }

  /** `skipped` names blocks to leave out, which gives a guess at the logits. */
  async pass(
    sequence: CachedSequence,
    pass: Pass,
    signal?: AbortSignal,
    skipped?: ReadonlySet<string>,
  ): Promise<Logits[]> {
    return this.run([{ sequence, pass }], signal, skipped);
  }

  async passAll(parts: readonly Part<CachedSequence>[], signal?: AbortSignal): Promise<Logits[][]> {
    if (this.backend.sharesPasses) {
      const rows = await this.run(parts, signal);
      return parts.map(({ pass }) => rows.splice(0, pass.wanted.length));
    }
    const found: Logits[][] = [];
    for (const part of parts) {
      found.push(await this.run([part], signal));
      this.scratch = new Scratch(); // so that the next part does not write over these logits
    }
    return found;
  }

  async release(): Promise<void> {
    this.embedding.close();
    this.shortHead?.close();
    await this.session.release();
    this.stockWeights?.remove();
    await this.standIn?.release();
  }

  private async run(
    parts: readonly Part<CachedSequence>[],
    signal?: AbortSignal,
    skipped?: ReadonlySet<string>,
  ): Promise<Logits[]> {
    const { standIn } = this;
    if (standIn?.cause !== undefined) return standIn.pass(parts[0], signal, skipped);
    try {
      return await this.runSession(parts, signal, skipped);
    } catch (error) {
      if (!standIn || error === signal?.reason) throw error;
      standIn.takeOver(error);
      await this.session.release();
      return standIn.pass(parts[0], signal, skipped);
    }
  }

  private async runSession(
    parts: readonly Part<CachedSequence>[],
    signal?: AbortSignal,
    skipped?: ReadonlySet<string>,
  ): Promise<Logits[]> {
    const tokens: number[] = [];
    const wanted: number[] = [];
    for (const { sequence, pass } of parts) {
      const { known = 0 } = pass;
      wanted.push(...pass.wanted.map((row) => tokens.length + row - known));
      tokens.push(...pass.tokens.slice(known));
      sequence.beginPass(pass);
    }
    const hidden = { data: this.embedding.lookUp(tokens), dims: [1, tokens.length, this.plan.architecture.width] };
    const cache = this.backend.prepare(parts, skipped);
    const { canOmitLogits } = this.backend;
    // A GPU cannot find the top token of no rows.
    const computed = canOmitLogits && wanted.length === 0 ? [0] : wanted;
    const outputs = this.outputsFor(computed.length);
    const fetched = { ...cache.outputs, ...outputs };
    if (canOmitLogits && parts.every(({ pass }) => pass.isTopEnough || pass.wanted.length === 0)) delete fetched.logits;
    await this.session
      .run({ ...cache.inputs, hidden, wantedRows: indices(computed) }, fetched, signal)
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        throw new PassError(messageOf(error), { cause: error });
      });
    for (const { sequence, pass } of parts) sequence.endPass(pass);

    const rows = wanted.map((_, row) => logitsIn(outputs, row));
    if (!this.shortHead) return rows;
    const text = parts.flatMap(({ sequence, pass }) => sequence.tokens.concat(pass.tokens, this.endTokens));
    return this.shortHead.complete(
      rows,
      text,
      this.scratch.array('whole', Float32Array, rows.length * this.vocabularySize),
    );
  }

  private outputsFor(rows: number): Tensors {
    const { architecture, headRows, exposed } = this.plan;
    const { topCount } = this.backend;
    const widths = {
      logits: headRows!,
      ...(exposed?.includes(NORMED) && { [NORMED]: architecture.width }),
      ...(topCount > 0 && { topTokens: topCount, topProbabilities: 1 }),
    };
    const outputs: Tensors = {};
    for (const [name, width] of Object.entries(widths)) {
      const Values = name === 'topTokens' ? Int32Array : Float32Array;
      outputs[name] = { data: this.scratch.array<TensorData>(name, Values, rows * width), dims: [1, rows, width] };
    }
    return outputs;
  }
}

function logitsIn(outputs: Tensors, row: number): Logits {
  const rowOf = <T>(name: string): T => {
    const { data, dims } = outputs[name];
    return data.subarray(row * dims[2], (row + 1) * dims[2]) as T;
  };
  const logits = rowOf<Logits>('logits');
  if (NORMED in outputs) logits.hidden = rowOf(NORMED);
  if ('topTokens' in outputs)
    logits.top = {
      tokens: [...rowOf<Int32Array>('topTokens')],
      probability: rowOf<Float32Array>('topProbabilities')[0],
    };
  return logits;
}
