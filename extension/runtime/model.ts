import { join } from 'node:path';
import { type LanguageModel, type Logits, type Pass, range, type Sequence, type Slab } from '../speculation/model';
import { Embedding } from './embedding';
import { type GraphPlan, headOf, writeGraph } from './graph';
import { KvCache } from './kv-cache';
import type { KvRows } from './kv-rows';
import { readManifest, WEIGHTS_FILE } from './manifest';
import { type Forest, passInputs, skipInputs } from './pass-inputs';
import { openSession, type Session, type Tensor } from './session';
import { SHORT_HEAD_SHARE, ShortHead } from './short-head';
import { PagedSlab } from './slab';
import { openStreamed } from './streaming';

export interface ModelOptions {
  threads: number;
  /** Only guesses are wanted, so speed comes first: the head is cut, and logits may vary with the size of a pass. */
  isDraft?: boolean;
  /** By default int8 if the model was installed with scales for it. */
  cacheType?: GraphPlan['cacheType'];
  /** Each row of logits comes with its hidden state. */
  givesHidden?: boolean;
  /** Passes may leave blocks out, except those of the first and the last layer. */
  canSkip?: boolean;
  /** With it, only this many layers stay in memory, and the rest is read from the disk in every pass. */
  residentLayers?: number;
  open?: typeof openSession;
}

const NORMED = 'norm.out';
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
    { threads, isDraft = false, cacheType, givesHidden, canSkip, residentLayers, open = openSession }: ModelOptions,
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
      exposed: isCut || givesHidden ? [NORMED] : [],
      skippable: range(1, canSkip ? architecture.layers - 1 : 0).flatMap((layer) => [
        `${layer}.attention`,
        `${layer}.mlp`,
      ]),
    };
    const session = await (residentLayers === undefined
      ? open(writeGraph(plan), { folder, threads })
      : openStreamed(plan, residentLayers, { folder, threads }));
    return new OnnxModel(plan, session, join(folder, WEIGHTS_FILE), isDraft);
  }

  get skippable(): readonly string[] {
    return this.plan.skippable ?? [];
  }

  createSequence(expectedLength = DEFAULT_CAPACITY): Sequence {
    return new KvCache(this.plan, expectedLength);
  }

  createSlab(mostTokens: number): Slab {
    return new PagedSlab(this.plan, mostTokens, (rows, forest) => this.run(rows, forest));
  }

  /** `skipped` names blocks to leave out, which gives a guess at the logits. */
  pass(sequence: Sequence, pass: Pass, skipped?: ReadonlySet<string>): Promise<Logits[]> {
    const cache = sequence as KvCache;
    cache.beginPass(pass.tokens);
    return this.run(cache.rows, { ...pass, past: cache.tokens.length }, skipped, cache.tokens);
  }

  /** A pass on rows that have room for it. A short head needs the cached tokens as `text`. */
  async run(
    cache: KvRows,
    forest: Forest,
    skipped?: ReadonlySet<string>,
    text: readonly number[] = [],
  ): Promise<Logits[]> {
    const { shortHead, vocabularySize, plan } = this;
    const { tokens, wanted } = forest;
    const { width } = plan.architecture;
    const inputs = {
      ...passInputs(cache, forest, this.embedding.lookUp(tokens), !this.isDraft && !skipped),
      ...skipInputs(this.skippable, skipped, tokens.length),
    };
    const logits = this.buffer('logits', wanted.length, vocabularySize);
    const scores = shortHead ? this.buffer('scores', wanted.length, shortHead.graphRows) : logits;
    const normed = plan.exposed?.includes(NORMED) ? this.buffer('normed', wanted.length, width) : undefined;
    await this.session.run(inputs, { ...cache.outputs, logits: scores, ...(normed && { [NORMED]: normed }) });
    const rows = wanted.map((_, row): Logits => logits.data.subarray(row * vocabularySize, (row + 1) * vocabularySize));
    if (shortHead) shortHead.complete(rows, scores.data, normed!.data, text.concat(tokens));
    else if (normed)
      rows.forEach((scored, row) => (scored.hidden = normed.data.subarray(row * width, (row + 1) * width)));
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
