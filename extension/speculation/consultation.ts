import { type Logits, range, type Sequence } from './model';
import type { Reader } from './reader';
import { type DraftNode, likeliestPath, treePass } from './tree';

/** The draft model's passes over one draft. Each adds nodes to the tree that it has seen, and computes only those. */
export class Consultation {
  private readonly unread: readonly number[];
  /** The root first. */
  private nodes: readonly DraftNode[] = [];

  /** `sequence` holds the first of `tokens`, which end in the root. */
  constructor(
    private readonly reader: Reader,
    private readonly sequence: Sequence,
    tokens: readonly number[],
  ) {
    this.unread = tokens.slice(sequence.tokens.length);
  }

  /** The logits after each of `nodes`, whose parents come before them or have been asked about. */
  async ask(nodes: readonly DraftNode[], signal?: AbortSignal): Promise<Logits[]> {
    const known = this.nodes.length > 0 ? this.unread.length + this.nodes.length - 1 : 0;
    const all = [...this.nodes, ...nodes];
    const pass = treePass(this.unread, all.slice(1));
    const logits = await this.reader.pass(
      this.sequence,
      { ...pass, known, wanted: pass.wanted.slice(-nodes.length) },
      signal,
    );
    this.nodes = all;
    return logits;
  }

  /** Leaves the model's cache on the path that the target is likeliest to take. */
  end(): void {
    const { nodes, unread } = this;
    const rows = likeliestPath(nodes[0], nodes).map((node) => unread.length - 1 + nodes.indexOf(node));
    this.sequence.keep([...range(0, unread.length - 1), ...rows]);
  }
}
