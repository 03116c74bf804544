import { join } from 'node:path';
import { type LanguageModel, type Pass, range, type Sequence } from '../speculation/model';
import { Embedding } from './embedding';
import { type GraphPlan, headOf, writeGraph } from './graph';
import { KvCache } from './kv-cache';
import { readManifest, WEIGHTS_FILE } from './manifest';
import { beginPass } from './pass-inputs';
import { openSession, type Session, type Tensor } from './session';
import { SHORT_HEAD_SHARE, ShortHead } from './short-head';

export interface ModelOptions {
  threads: number;
  /** Only guesses are wanted, so speed comes first: the head is cut, and logits may vary with the size of a pass. */
  isDraft?: boolean;
  /** By default int8 if the model was installed with scales for it. */
  cacheType?: GraphPlan['cacheType'];
  open?: typeof openSession;
}

const DEFAULT_CAPACITY = 2048;
/** A smaller head is not worth cutting. */
const SHORTEST_HEAD = 4096;

/** An installed model on ONNX Runtime. It runs one pass at a time. */
export class OnnxModel implements LanguageModel {
  readonly vocabularySize: number;
  readonly contextLength: number;
  private readonly embedding: Embedding;
  private readonly shortHead: ShortHead | undefined;
  private readonly buffers = new Map<string, Float32Array>();

  private constructor(
    private readonly plan: GraphPlan,
    private readonly session: Session,
    path: string,
    private readonly isDraft: boolean,
  ) {
    const { architecture, tensors, headRows } = plan;
    this.vocabularySize = architecture.vocabularySize;
    this.contextLength = architecture.contextLength;
    this.embedding = new Embedding(path, tensors.matrices.embedding);
    if (headRows! < this.vocabularySize)
      this.shortHead = new ShortHead(new Embedding(path, tensors.matrices[headOf(architecture)]), headRows!);
  }

  static async load(
    folder: string,
    { threads, isDraft = false, cacheType, open = openSession }: ModelOptions,
  ): Promise<OnnxModel> {
    const manifest = readManifest(folder);
    const { architecture } = manifest;
    const shortRows = Math.ceil(architecture.vocabularySize * SHORT_HEAD_SHARE);
    const isCut = isDraft && shortRows >= SHORTEST_HEAD;
    const plan: GraphPlan = {
      architecture,
      tensors: manifest,
      file: WEIGHTS_FILE,
      layers: range(0, architecture.layers),
      headRows: isCut ? shortRows : architecture.vocabularySize,
      cacheType: cacheType ?? ('0.keys.scales' in manifest.vectors ? 'int8' : 'float32'),
      exposed: isCut ? ['norm.out'] : [],
    };
    return new OnnxModel(plan, await open(writeGraph(plan), { folder, threads }), join(folder, WEIGHTS_FILE), isDraft);
  }

  createSequence(expectedLength = DEFAULT_CAPACITY): Sequence {
    return new KvCache(this.plan, expectedLength);
  }

  async pass(sequence: Sequence, pass: Pass): Promise<Float32Array[]> {
    const { architecture } = this.plan;
    const { shortHead, vocabularySize } = this;
    const cache = sequence as KvCache;
    const { wanted } = pass;
    const inputs = beginPass(architecture, cache, pass, this.embedding.lookUp(pass.tokens), !this.isDraft);
    const logits = this.buffer('logits', wanted.length, vocabularySize);
    const rows = wanted.map((_, row) => logits.data.subarray(row * vocabularySize, (row + 1) * vocabularySize));
    if (!shortHead) {
      await this.session.run(inputs, { ...cache.outputs, logits });
      return rows;
    }
    const scores = this.buffer('scores', wanted.length, shortHead.graphRows);
    const normed = this.buffer('normed', wanted.length, architecture.width);
    await this.session.run(inputs, { ...cache.outputs, logits: scores, 'norm.out': normed });
    shortHead.complete(rows, scores.data, normed.data, cache.tokens.concat(pass.tokens));
    return rows;
  }

  async release(): Promise<void> {
    this.embedding.close();
    this.shortHead?.close();
    await this.session.release();
  }

  /** An output that is allocated once and reused by later passes. */
  private buffer(name: string, rows: number, width: number): Tensor & { data: Float32Array } {
    if ((this.buffers.get(name)?.length ?? -1) < rows * width) this.buffers.set(name, new Float32Array(rows * width));
    return { data: this.buffers.get(name)!.subarray(0, rows * width), dims: [1, rows, width] };
  }
}
