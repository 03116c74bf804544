import { Chances } from './chances';
import type { ModelDrafter } from './drafter';
import { Ledger, type LedgerState } from './ledger';
import type { PassCosts, PassShape } from './pass-costs';
import { LONGEST_TAIL } from './reader';
import type { DraftNode } from './tree';

const LONGEST_DRAFT = 24;
export const WIDEST_DRAFT = 96;

export interface DraftPolicy {
  /** A number is a chain of that length, whatever it costs. */
  length: 'auto' | number;
  /** Whether a node may have several children. */
  branches: boolean;
  /** The user named the draft model as a drafter: it is asked in every pass, and never sleeps. */
  insistOnModel: boolean;
  /** A pass is slow and a row is cheap, so the draft model grows a large tree, best first (SpecExec, arXiv:2406.02532). */
  isWide?: boolean;
}

/** The pass that a draft would join. */
export interface Seat {
  /** Those that it has without the draft. */
  rows: number;
  jobs: number;
  /** What a row costs among other jobs' rows, beyond its cost alone. */
  crowdingMs?: number;
}

/** What the controller has learnt on this machine. */
export interface Experience {
  passShape: PassShape;
  chanceWeights: Record<string, number>;
  speedUp: number;
  ledger: LedgerState;
}

/** Drafted for each token that a pass gives. */
const ROWS_A_TOKEN = 2;
/**
 * The tokens that the draft model wins where the target would leave the tree, counting the lookups that it sets going
 * again. In a replay of SmolLM2-1.7B, 1 and 1.7 were each 2% slower.
 */
const MODEL_YIELD = 1.3;
/** A node's children pay for their rows only if it is this much likelier than a row needs. */
const PARENT_MARGIN = 1.4;
/** The share of the decoding time that the draft model saves, to set against reading a prompt into it. */
const MODEL_SAVING = 0.1;
const WIDE_SAVING = 0.5;
/** In a batch a draft saves so little that a small error in its cost loses time: without this, 19% of it at 8 clients. */
const CROWD_MARGIN = 0.3;
/** Passes that the running speed-up remembers. */
const MEMORY = 50;

/**
 * Keeps the draft that saves the most time. A token is worth the time that tokens take on average, so a node pays
 * when its chance times that worth exceeds what it adds to the pass. The empty draft is always a candidate.
 */
export class Controller {
  readonly chances = new Chances();
  readonly ledger = new Ledger();
  /** Running means over passes: tokens given, and time taken in plain steps. */
  private tokens = 1.3;
  private steps = 1;

  constructor(
    private readonly costs: PassCosts,
    readonly policy: DraftPolicy,
  ) {}

  get experience(): Experience {
    const { costs, chances, ledger } = this;
    return {
      passShape: costs.shape,
      chanceWeights: chances.weights,
      speedUp: this.tokens / this.steps,
      ledger: ledger.state,
    };
  }

  set experience({ passShape, chanceWeights, speedUp, ledger }: Experience) {
    this.costs.shape = passShape;
    this.chances.weights = chanceWeights;
    [this.tokens, this.steps] = [speedUp, 1];
    this.ledger.state = ledger;
  }

  /** Whether the controller decides about the draft model, rather than the user. */
  private get managesModel(): boolean {
    return this.policy.length === 'auto' && !this.policy.insistOnModel;
  }

  get isModelAsleep(): boolean {
    return this.managesModel && this.ledger.isAsleep;
  }

  get growsTrees(): boolean {
    return this.policy.branches && this.policy.length === 'auto';
  }

  get mostNodes(): number {
    const { length, isWide } = this.policy;
    return length !== 'auto' ? length : isWide ? WIDEST_DRAFT : LONGEST_DRAFT;
  }

  /** What one more drafted row is charged. */
  private rowMs({ rows, jobs, crowdingMs = 0 }: Seat): number {
    return (this.costs.tokenMs(rows + ROWS_A_TOKEN * this.tokens) + crowdingMs) * (1 + CROWD_MARGIN * (1 - 1 / jobs));
  }

  /** The time that a token takes on average. Jobs share a pass's fixed cost, so in a crowd it nears the cost of a row. */
  private tokenWorthMs(seat: Seat): number {
    const { jobs, crowdingMs = 0 } = seat;
    const plainMs = this.costs.passMs(jobs) / jobs + crowdingMs;
    return plainMs / (1 + Math.max(0, this.tokens / this.steps - 1) / jobs ** 2);
  }

  /** The chance that a node needs to pay for its row. */
  leastChance(seat: Seat): number {
    return this.policy.length === 'auto' ? this.rowMs(seat) / this.tokenWorthMs(seat) : 0;
  }

  /** The time that `draft` is expected to save. */
  savingMs(draft: readonly DraftNode[], seat: Seat): number {
    const expectedTokens = draft.reduce((sum, node) => sum + node.pathChance, 0);
    return expectedTokens * this.tokenWorthMs(seat) - this.addedMs(draft.length, seat);
  }

  /** The bumps of single pass sizes were learnt by a job that ran alone, and say little about a shared pass. */
  private addedMs(nodes: number, seat: Seat): number {
    const { rows, jobs } = seat;
    return jobs === 1 ? this.costs.passMs(rows + nodes) - this.costs.passMs(rows) : nodes * this.rowMs(seat);
  }

  /** The likeliest nodes, in that order. `childrenOf` grows the tree. */
  explore(root: DraftNode, childrenOf: (node: DraftNode) => readonly DraftNode[], seat: Seat): DraftNode[] {
    const hopeless = this.leastChance(seat) / 3;
    const found: DraftNode[] = [];
    let frontier: { node: DraftNode; priority: number }[] = [];
    for (let node = root; found.length < this.mostNodes; found.push(node)) {
      if (!this.growsTrees) frontier = [];
      for (const child of childrenOf(node)) {
        const priority = child.pathChance + Number(child.isPinned);
        if (!child.isLast && priority >= hopeless) frontier.push({ node: child, priority });
      }
      if (frontier.length === 0) break;
      node = frontier.sort((a, b) => a.priority - b.priority).pop()!.node;
    }
    return found;
  }

  /** The nodes to verify, parents first, among those that `explore` found. */
  choose(root: DraftNode, found: readonly DraftNode[], seat: Seat): readonly DraftNode[] {
    return this.policy.length === 'auto' ? depthFirst(root, found.slice(0, this.bestSize(found, seat))) : found;
  }

  /** How many of the first `nodes` save the most. The pinned ones come first, and must stay. */
  private bestSize(nodes: readonly DraftNode[], seat: Seat): number {
    const worthMs = this.tokenWorthMs(seat);
    let best = { size: 0, savingMs: 0 };
    let expectedTokens = 0;
    for (const [index, node] of nodes.entries()) {
      expectedTokens += node.pathChance;
      const savingMs = expectedTokens * worthMs - this.addedMs(index + 1, seat);
      if (node.isPinned || savingMs > best.savingMs) best = { size: index + 1, savingMs };
    }
    return best.size;
  }

  /** Whether the draft model may be used for a generation that is at `tokens` and should give `tokensLeft` more. */
  admits(model: ModelDrafter, tokens: readonly number[], tokensLeft: number, seat: Seat): boolean {
    if (model.sharesCache && seat.jobs > 1) return false;
    // Even a model that the user named must not hold up other jobs while it reads a prompt.
    if (!this.managesModel && seat.jobs === 1) return true;
    if (this.isModelAsleep) return false;
    const { reader } = model;
    const backlog = tokens.length - (reader?.parking.knownLength(tokens) ?? 0);
    if (reader && backlog <= LONGEST_TAIL + LONGEST_DRAFT) return true;
    const catchUpMs = reader ? reader.costs.prefillMs(backlog) : model.loadMs + this.costs.prefillMs(backlog) / 3;
    return catchUpMs < tokensLeft * this.tokenWorthMs(seat) * (this.policy.isWide ? WIDE_SAVING : MODEL_SAVING);
  }

  /**
   * Those of the `open` nodes that the draft model should now be asked about, in one pass; often none. They come likeliest
   * first. It can win a token wherever the target would leave the tree.
   */
  worthConsulting(open: readonly DraftNode[], modelCosts: PassCosts, seat: Seat): readonly DraftNode[] {
    const { length, insistOnModel } = this.policy;
    if (open.length === 0 || open[0].depth >= this.mostNodes) return [];
    if (length !== 'auto') return open;
    const leastChance = PARENT_MARGIN * this.leastChance(seat);
    const nodes = open.filter((node) => node.pathChance >= leastChance);
    if (insistOnModel && !open[0].parent) return nodes.length > 0 ? nodes : [open[0]];
    const leaving = nodes.reduce((sum, node) => sum + node.pathChance * node.leavingChance, 0);
    return leaving * MODEL_YIELD * this.tokenWorthMs(seat) > modelCosts.passMs(nodes.length) ? nodes : [];
  }

  /** Hears of a step of a job that ran alone: it read `unread` tokens and gave `tokens`. */
  observe(tokens: number, ms: number, unread: number): void {
    const { costs } = this;
    const steps = Math.max(1, Math.min((ms - costs.passMs(unread) + costs.passMs(1)) / costs.stepMs, LONGEST_DRAFT));
    this.tokens += (tokens - this.tokens) / MEMORY;
    this.steps += (steps - this.steps) / MEMORY;
  }

  /** Hears what the draft model saved in a step, if it took part. */
  account(modelGainMs: number | undefined): void {
    if (modelGainMs !== undefined || this.isModelAsleep) this.ledger.enter((modelGainMs ?? 0) / this.costs.stepMs);
  }
}

/** Puts the likeliest chain first, so that when it is accepted, its keys and values need not move. */
function depthFirst(parent: DraftNode, nodes: readonly DraftNode[]): DraftNode[] {
  return nodes.filter((node) => node.parent === parent).flatMap((node) => [node, ...depthFirst(node, nodes)]);
}
