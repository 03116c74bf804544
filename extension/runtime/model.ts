import { join } from 'node:path';
import { type LanguageModel, type Pass, range, type Sequence } from '../speculation/model';
import { Embedding } from './embedding';
import { type GraphPlan, writeGraph } from './graph';
import { KvCache } from './kv-cache';
import { readManifest, WEIGHTS_FILE } from './manifest';
import { beginPass } from './pass-inputs';
import { openSession, type Session } from './session';

export interface ModelOptions {
  threads: number;
  /** Gives logits for only this many of the first tokens, which are the commonest. For a draft model. */
  headRows?: number;
  /** By default int8 if the model was installed with scales for it. */
  cacheType?: GraphPlan['cacheType'];
  open?: typeof openSession;
}

const DEFAULT_CAPACITY = 2048;

/** An installed model on ONNX Runtime. It runs one pass at a time. */
export class OnnxModel implements LanguageModel {
  readonly vocabularySize: number;
  readonly contextLength: number;
  private logits = new Float32Array(0);

  private constructor(
    private readonly plan: GraphPlan & { headRows: number },
    private readonly session: Session,
    private readonly embedding: Embedding,
  ) {
    this.vocabularySize = plan.headRows;
    this.contextLength = plan.architecture.contextLength;
  }

  static async load(folder: string, options: ModelOptions): Promise<OnnxModel> {
    const manifest = readManifest(folder);
    const { architecture } = manifest;
    const plan = {
      architecture,
      tensors: manifest,
      file: WEIGHTS_FILE,
      layers: range(0, architecture.layers),
      headRows: Math.min(options.headRows ?? Infinity, architecture.vocabularySize),
      cacheType: options.cacheType ?? ('0.keys.scales' in manifest.vectors ? 'int8' : 'float32'),
    };
    const session = await (options.open ?? openSession)(writeGraph(plan), { folder, threads: options.threads });
    return new OnnxModel(plan, session, new Embedding(join(folder, WEIGHTS_FILE), manifest.matrices.embedding));
  }

  createSequence(expectedLength = DEFAULT_CAPACITY): Sequence {
    return new KvCache(this.plan, expectedLength);
  }

  async pass(sequence: Sequence, pass: Pass): Promise<Float32Array[]> {
    const cache = sequence as KvCache;
    const size = this.vocabularySize;
    // Not every operator takes an empty tensor, so a pass that wants no logits computes one row of them.
    const wanted = pass.wanted.length > 0 ? pass.wanted : [0];
    if (this.logits.length < wanted.length * size) this.logits = new Float32Array(wanted.length * size);
    const logits = { data: this.logits.subarray(0, wanted.length * size), dims: [1, wanted.length, size] };
    const inputs = beginPass(this.plan.architecture, cache, { ...pass, wanted }, this.embedding.lookUp(pass.tokens));
    await this.session.run(inputs, { ...cache.outputs, logits });
    return pass.wanted.map((_, row) => this.logits.subarray(row * size, (row + 1) * size));
  }

  async release(): Promise<void> {
    this.embedding.close();
    await this.session.release();
  }
}
