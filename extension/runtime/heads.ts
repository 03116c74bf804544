import type { StoredHeads } from '../model/heads-file';
import type { Manifest } from '../model/manifest';
import { headOf, type Session, type Tensor } from './backend';
import { Embedding } from './weights/embedding';
import type { OnnxWriter } from './onnx-writer';
import { ShortHead } from './short-head';
import { openSession } from './stock/session';
import { WeightedWriter } from './stock/weighted-writer';

/** From `state` and `token` [1, 1, width] to the `next` state and its `scores`, as models/training/medusa.py trains it. */
function writeHead(stored: StoredHeads, head: number): OnnxWriter {
  const graph = new WeightedWriter(stored, stored.file, 0);
  const [mean, deviation] = ['mean', 'deviation'].map((name) => graph.vector(name));
  const state = graph.node(
    'Div',
    [graph.node('Sub', [graph.input('state', 'float32'), mean], 'centred'), deviation],
    'scaled',
  );
  const both = graph.node('Concat', [state, graph.input('token', 'float32')], 'both', { axis: -1n });
  const gated = graph.node('ms.QuickGelu', [graph.linear(`${head}.up`, both)], 'gated', { alpha: 1 });
  const guess = graph.node('Add', [graph.linear(`${head}.skip`, both), graph.linear(`${head}.down`, gated)], 'guess');
  const next = graph.node('Add', [graph.node('Mul', [guess, deviation], 'spread'), mean], 'next');
  graph.output(next, 'float32');
  graph.output(graph.linear('head', next, 'scores'), 'float32');
  return graph;
}

function row(data: Float32Array): Tensor {
  return { data, dims: [1, 1, data.length] };
}

/** Trained Medusa heads on ONNX Runtime. */
export class OnnxHeads {
  readonly count: number;
  private readonly shortHead: ShortHead;
  private readonly logits: Float32Array;

  private constructor(
    private readonly sessions: readonly Session[],
    private readonly vocabulary: Embedding,
    scoredRows: number,
    vocabularySize: number,
  ) {
    this.count = sessions.length;
    this.shortHead = new ShortHead(vocabulary, scoredRows);
    this.logits = new Float32Array(vocabularySize);
  }

  static async load(
    folder: string,
    stored: StoredHeads,
    model: { folder: string; manifest: Manifest },
  ): Promise<OnnxHeads> {
    const { architecture } = model.manifest;
    const sessions: Session[] = [];
    // A head takes less time than waking a second thread would.
    for (const head of stored.accuracy.keys())
      sessions.push(await openSession(writeHead(stored, head), { folder, threads: 1 }));
    const vocabulary = new Embedding(model.folder, model.manifest, headOf(architecture));
    return new OnnxHeads(sessions, vocabulary, stored.matrices.head.outputs, architecture.vocabularySize);
  }

  /** What follows `tokens`, from the state that chose their last. The logits are valid until the next call. */
  async run(
    head: number,
    state: Float32Array,
    tokens: readonly number[],
  ): Promise<{ state: Float32Array; logits: Float32Array }> {
    const { shortHead, logits } = this;
    const [next, scores] = [state.length, shortHead.graphRows].map((length) => new Float32Array(length));
    const token = this.vocabulary.lookUp(tokens.slice(-1));
    await this.sessions[head].run({ state: row(state), token: row(token) }, { next: row(next), scores: row(scores) });
    shortHead.complete([Object.assign(scores, { hidden: next })], tokens, logits);
    return { state: next, logits };
  }

  async release(): Promise<void> {
    this.shortHead.close();
    for (const session of this.sessions) await session.release();
  }
}
