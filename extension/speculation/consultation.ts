import { type Logits, range, type Sequence } from './model';
import type { ModelRunner } from './model-runner';
import { type DraftNode, likeliestPath, treePass } from './tree';

/** The draft model's passes over one draft. Each adds nodes to the tree that it has seen, and computes only those. */
export class Consultation {
  private readonly uncached: readonly number[];
  /** The root first. */
  private nodes: readonly DraftNode[] = [];

  /** `sequence` holds the first of `tokens`, which end in the root. */
  constructor(
    private readonly runner: ModelRunner,
    private readonly sequence: Sequence,
    tokens: readonly number[],
  ) {
    this.uncached = tokens.slice(sequence.tokens.length);
  }

  /** The logits after each of `nodes`, whose parents come before them or have been asked about. */
  async ask(nodes: readonly DraftNode[], signal?: AbortSignal): Promise<Logits[]> {
    const known = this.nodes.length > 0 ? this.uncached.length + this.nodes.length - 1 : 0;
    const all = [...this.nodes, ...nodes];
    const pass = treePass(this.uncached, all.slice(1));
    const logits = await this.runner.pass(
      this.sequence,
      { ...pass, known, wanted: pass.wanted.slice(-nodes.length) },
      signal,
    );
    this.nodes = all;
    return logits;
  }

  /** Leaves the model's cache on the path that the target is likeliest to take. */
  end(): void {
    const { nodes, uncached } = this;
    const rows = likeliestPath(nodes[0], nodes).map((node) => uncached.length - 1 + nodes.indexOf(node));
    this.sequence.keep([...range(0, uncached.length - 1), ...rows]);
  }
}
