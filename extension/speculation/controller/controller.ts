import type { ModelDrafter } from '../drafter';
import { LONGEST_TAIL } from '../model-runner';
import type { DraftNode } from '../tree';
import { Chances } from './chances';
import { Ledger, type LedgerState } from './ledger';
import type { PassCosts, PassShape } from './pass-costs';

const LONGEST_DRAFT = 24;
export const WIDEST_DRAFT = 96;

export interface DraftPolicy {
  /** A number is a chain of that length, whatever it costs. */
  length: 'auto' | number;
  /** Whether a node may have several children. */
  branches: boolean;
  /** The user named the draft model as a drafter: it is asked in every pass, and never sleeps. */
  insistOnModel: boolean;
  /** Drafts may be large: for a rewrite, or where a pass is slow and a row cheap, so that the draft model grows a large tree (SpecExec, arXiv:2406.02532). */
  isWide?: boolean;
  /** The running means are over about this many passes. */
  memory?: number;
}

/** The pass that a draft would join. */
export interface PassLoad {
  /** Rows in the pass before the draft is added. */
  rows: number;
  /** How many share the pass, this one included. */
  generations: number;
  /** What a row costs among other generations' rows, beyond its cost alone. */
  crowdingMs?: number;
}

/** What the controller has learnt on this machine. */
export interface Experience {
  passShape: PassShape;
  chanceWeights: Record<string, number>;
  speedUp: number;
  ledger: LedgerState;
}

/** The usual size of a draft, in rows for each token that its pass gives. */
const ROWS_A_TOKEN = 2;
/**
 * How many tokens a pass gains when the draft model supplies a token that the lookups missed. It is more than 1 since
 * the lookups can go on from there. In a replay of SmolLM2-1.7B, 1 and 1.7 were each 2% slower.
 */
const MODEL_YIELD = 1.3;
/** A node is worth expanding only if its chance is this many times the least that pays for a row. */
const PARENT_MARGIN = 1.4;
/** The share of the decoding time that the draft model saves, to set against the time of its prefill. */
const MODEL_SAVING = 0.1;
const WIDE_SAVING = 0.5;
/** In a batch a draft saves little, so its rows are charged this much more. Without it, 8 clients lost 19% of their speed. */
const CROWD_MARGIN = 0.3;
const USUAL_MEMORY = 50;

/**
 * Keeps the draft that saves the most time. A token is worth the time that tokens take on average, so a node pays
 * when its chance times that worth exceeds what it adds to the pass. The empty draft is always a candidate.
 */
export class Controller {
  readonly chances = new Chances();
  readonly ledger = new Ledger();
  /** Running means over passes: tokens given, and time taken, counted in plain passes. */
  private tokens = 1.3;
  private plainPasses = 1;

  constructor(
    private readonly costs: PassCosts,
    readonly policy: DraftPolicy,
  ) {}

  get experience(): Experience {
    const { costs, chances, ledger } = this;
    return {
      passShape: costs.shape,
      chanceWeights: chances.weights,
      speedUp: this.tokens / this.plainPasses,
      ledger: ledger.state,
    };
  }

  set experience({ passShape, chanceWeights, speedUp, ledger }: Experience) {
    this.costs.shape = passShape;
    this.chances.weights = chanceWeights;
    [this.tokens, this.plainPasses] = [speedUp, 1];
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
  private rowMs({ rows, generations, crowdingMs = 0 }: PassLoad): number {
    return (
      (this.costs.tokenMs(rows + ROWS_A_TOKEN * this.tokens) + crowdingMs) * (1 + CROWD_MARGIN * (1 - 1 / generations))
    );
  }

  /** The time that a token takes on average. A batch shares a pass's fixed cost, so in a large one it nears a row's cost. */
  private tokenWorthMs(load: PassLoad): number {
    const { generations, crowdingMs = 0 } = load;
    const plainMs = this.costs.passMs(generations) / generations + crowdingMs;
    return plainMs / (1 + Math.max(0, this.tokens / this.plainPasses - 1) / generations ** 2);
  }

  /** The chance that a node needs to pay for its row. */
  leastChance(load: PassLoad): number {
    return this.policy.length === 'auto' ? this.rowMs(load) / this.tokenWorthMs(load) : 0;
  }

  /** The time that `draft` is expected to save. */
  savingMs(draft: readonly DraftNode[], load: PassLoad): number {
    const expectedTokens = draft.reduce((sum, node) => sum + node.pathChance, 0);
    return expectedTokens * this.tokenWorthMs(load) - this.addedMs(draft.length, load);
  }

  /** What `nodes` add to the pass. The corrections for single sizes were learnt on lone passes, so a batch goes without. */
  private addedMs(nodes: number, load: PassLoad): number {
    const { rows, generations } = load;
    return generations === 1 ? this.costs.passMs(rows + nodes) - this.costs.passMs(rows) : nodes * this.rowMs(load);
  }

  /** The likeliest nodes, in that order. `childrenOf` grows the tree. */
  explore(root: DraftNode, childrenOf: (node: DraftNode) => readonly DraftNode[], load: PassLoad): DraftNode[] {
    const hopeless = this.leastChance(load) / 3;
    const found: DraftNode[] = [];
    let frontier: { node: DraftNode; priority: number }[] = [];
    for (let node = root; found.length < this.mostNodes; found.push(node)) {
      if (!this.growsTrees) frontier = [];
      for (const child of childrenOf(node)) {
        const priority = child.pathChance + Number(child.isPinned);
        if (!child.isLast && priority >= hopeless) frontier.push({ node: child, priority });
      }
      const best = frontier.sort((a, b) => a.priority - b.priority).pop();
      if (!best) break;
      node = best.node;
    }
    return found;
  }

  /** The nodes to verify, parents first, among those that `explore` found. */
  choose(root: DraftNode, found: readonly DraftNode[], load: PassLoad): readonly DraftNode[] {
    return this.policy.length === 'auto' ? depthFirst(root, found.slice(0, this.bestSize(found, load))) : found;
  }

  /** How many of the first `nodes` save the most. The pinned ones come first, and must stay. */
  private bestSize(nodes: readonly DraftNode[], load: PassLoad): number {
    const worthMs = this.tokenWorthMs(load);
    let best = { size: 0, savingMs: 0 };
    let expectedTokens = 0;
    for (const [index, node] of nodes.entries()) {
      expectedTokens += node.pathChance;
      const savingMs = expectedTokens * worthMs - this.addedMs(index + 1, load);
      if (node.isPinned || savingMs > best.savingMs) best = { size: index + 1, savingMs };
    }
    return best.size;
  }

  /** Whether the draft model may be used for a generation that is at `tokens` and should give `tokensLeft` more. */
  admits(model: ModelDrafter, tokens: readonly number[], tokensLeft: number, load: PassLoad): boolean {
    if (model.sharesCache && load.generations > 1) return false;
    // Even a model that the user named must not hold up other generations with its prefill.
    if (!this.managesModel && load.generations === 1) return true;
    if (this.isModelAsleep) return false;
    const { runner } = model;
    const backlog = tokens.length - (runner?.cache.cachedLength(tokens) ?? 0);
    if (runner && backlog <= LONGEST_TAIL + LONGEST_DRAFT) return true;
    const catchUpMs = runner ? runner.costs.prefillMs(backlog) : model.loadMs + this.costs.prefillMs(backlog) / 3;
    return catchUpMs < tokensLeft * this.tokenWorthMs(load) * (this.policy.isWide ? WIDE_SAVING : MODEL_SAVING);
  }

  /**
   * Those of the `open` nodes that the draft model should now be asked about, in one pass; often none. They come likeliest
   * first. It can win a token wherever the target would leave the tree.
   */
  worthConsulting(open: readonly DraftNode[], modelCosts: PassCosts, load: PassLoad): readonly DraftNode[] {
    const { length, insistOnModel } = this.policy;
    if (open.length === 0 || open[0].depth >= this.mostNodes) return [];
    if (length !== 'auto') return open;
    const leastChance = PARENT_MARGIN * this.leastChance(load);
    const nodes = open.filter((node) => node.pathChance >= leastChance);
    if (insistOnModel && !open[0].parent) return nodes.length > 0 ? nodes : [open[0]];
    const leaving = nodes.reduce((sum, node) => sum + node.pathChance * node.leavingChance, 0);
    return leaving * MODEL_YIELD * this.tokenWorthMs(load) > modelCosts.passMs(nodes.length) ? nodes : [];
  }

  /** Records a step that was not shared: it took `ms` to prefill `uncached` tokens and give `tokens`. */
  observe(tokens: number, ms: number, uncached: number): void {
    const [{ costs }, { memory = USUAL_MEMORY }] = [this, this.policy];
    const plainPasses = Math.max(
      1,
      Math.min((ms - costs.passMs(uncached) + costs.passMs(1)) / costs.plainPassMs, LONGEST_DRAFT),
    );
    this.tokens += (tokens - this.tokens) / memory;
    this.plainPasses += (plainPasses - this.plainPasses) / memory;
  }

  /** Records what the draft model saved in a step, if it took part. */
  account(modelGainMs: number | undefined): void {
    if (modelGainMs !== undefined || this.isModelAsleep) this.ledger.enter((modelGainMs ?? 0) / this.costs.plainPassMs);
  }
}

/** Puts the likeliest chain first, so that when it is accepted, its keys and values need not move. */
function depthFirst(parent: DraftNode, nodes: readonly DraftNode[]): DraftNode[] {
  return nodes.filter((node) => node.parent === parent).flatMap((node) => [node, ...depthFirst(node, nodes)]);
}
