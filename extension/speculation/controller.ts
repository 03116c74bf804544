import { Chances } from './chances';
import type { ModelDrafter } from './drafter';
import { Ledger, type LedgerState } from './ledger';
import type { PassCosts, PassShape } from './pass-costs';
import { LONGEST_TAIL } from './reader';
import type { DraftNode } from './tree';

export const LONGEST_DRAFT = 24;

export interface DraftPolicy {
  /** A number is a chain of that length, whatever it costs. */
  length: 'auto' | number;
  /** Side branches round differently from a chain, so with them the output is no longer the same to the bit. */
  branches: boolean;
  /** The user named the draft model as a drafter: it is asked in every pass, and never sleeps. */
  insistOnModel: boolean;
}

/** What the controller has learnt on this machine. */
export interface Experience {
  passShape: PassShape;
  chanceWeights: Record<string, number>;
  speedUp: number;
  ledger: LedgerState;
}

/** How often the draft model's next token proves right, counting the lookups that it sets going again. */
const MODEL_YIELD = 1;
/** The share of a lookup chain's mistakes that the draft model puts right. */
const MODEL_CORRECTIONS = 0.95;
/** The share of the decoding time that the draft model saves, to set against reading a prompt into it. */
const MODEL_SAVING = 0.1;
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

  private get tokenWorthMs(): number {
    return this.costs.stepMs / Math.max(1, this.tokens / this.steps);
  }

  /** The time that `draft` is expected to save in a pass that also reads `unread` tokens. */
  savingMs(draft: readonly DraftNode[], unread: number): number {
    const expectedTokens = draft.reduce((sum, node) => sum + node.pathChance, 0);
    return expectedTokens * this.tokenWorthMs - (this.costs.passMs(unread + draft.length) - this.costs.passMs(unread));
  }

  /** The nodes to verify, parents first. `childrenOf` grows the tree, which is explored likeliest first. */
  choose(root: DraftNode, childrenOf: (node: DraftNode) => readonly DraftNode[], unread: number): DraftNode[] {
    const { length, branches } = this.policy;
    const priority = (node: DraftNode): number => node.pathChance + Number(node.isPinned);
    const hopeless = length === 'auto' ? this.costs.tokenMs / this.tokenWorthMs / 3 : 0;
    const found: DraftNode[] = [];
    let frontier: DraftNode[] = [];
    for (let node = root; found.length < (length === 'auto' ? LONGEST_DRAFT : length); found.push(node)) {
      if (!branches || length !== 'auto') frontier = [];
      frontier.push(...childrenOf(node).filter((child) => !child.isLast && priority(child) >= hopeless));
      if (frontier.length === 0) break;
      node = frontier.sort((a, b) => priority(a) - priority(b)).pop()!;
    }
    if (length !== 'auto') return found;
    let best = found.filter((node) => node.isPinned);
    for (let size = best.length + 1; size <= found.length; size++) {
      if (this.savingMs(found.slice(0, size), unread) > this.savingMs(best, unread)) best = found.slice(0, size);
    }
    return best;
  }

  /** Whether the draft model may be used for a generation that is at `tokens` and should give `tokensLeft` more. */
  admits(model: ModelDrafter, tokens: readonly number[], tokensLeft: number): boolean {
    if (!this.managesModel) return true;
    if (this.ledger.isAsleep) return false;
    const { reader } = model;
    const backlog = tokens.length - (reader?.knownLength(tokens) ?? 0);
    if (reader && backlog <= LONGEST_TAIL + LONGEST_DRAFT) return true;
    const catchUpMs = reader ? reader.costs.prefillMs(backlog) : model.loadMs + this.costs.prefillMs(backlog) / 3;
    return catchUpMs < tokensLeft * this.tokenWorthMs * MODEL_SAVING;
  }

  /** Whether to ask the draft model what follows each of `nodes`, the end of the likeliest path. */
  shouldConsult(nodes: readonly DraftNode[], modelCosts: PassCosts): boolean {
    const [first, last] = [nodes[0], nodes[nodes.length - 1]];
    const { length, insistOnModel } = this.policy;
    if (length !== 'auto') return first.depth < length;
    if (first.depth >= LONGEST_DRAFT) return false;
    if (insistOnModel && !first.parent) return true;
    const ending = last.children.reduce((sum, child) => sum + (child.isLast ? child.chance : 0), 0);
    const needed = last.pathChance * (1 - ending) + MODEL_CORRECTIONS * (first.pathChance - last.pathChance);
    return needed * MODEL_YIELD * this.tokenWorthMs > this.costs.tokenMs + modelCosts.passMs(nodes.length);
  }

  /** Hears of a pass that gave `tokens` in `ms`, less its reading of the prompt. */
  observe(tokens: number, ms: number): void {
    this.tokens += (tokens - this.tokens) / MEMORY;
    this.steps += (Math.min(ms / this.costs.stepMs, LONGEST_DRAFT) - this.steps) / MEMORY;
  }
}
