import { restrict, type Sampler } from './sampler';
import type { DraftNode } from './tree';

export interface Verdict {
  accepted: DraftNode[];
  /** Recovered where the draft was refused, or the bonus where it ran out. */
  next: number;
}

/**
 * The target's token after `node`, with exactly the target's distribution p (Leviathan et al., arXiv:2211.17192).
 * A guess that was not sampled has a one-hot q, and for it the rule comes down to drawing from p and comparing.
 */
function tokenAfter(node: DraftNode, logits: Float32Array, sampler: Sampler): number {
  if (!sampler.drawsFreely) return sampler.choose(logits, node.output.length);
  const p = sampler.distribution(logits);
  if (!node.sampled) return sampler.draw(p);
  const { token, q } = node.sampled;
  const acceptance = Math.min(1, (p[token] ?? 0) / q[token]);
  if (sampler.draw([acceptance, 1 - acceptance]) === 0) return token;
  return sampler.draw(p.map((chance, i) => Math.max(0, chance - (q[i] ?? 0))));
}

/** Goes down the tree for as long as the target chooses a token that has a row in `logits`. */
export function verify(root: DraftNode, logits: ReadonlyMap<DraftNode, Float32Array>, sampler: Sampler): Verdict {
  const accepted: DraftNode[] = [];
  for (let node = root; ;) {
    const next = tokenAfter(node, restrict(logits.get(node)!, node.allowed), sampler);
    const child = node.child(next);
    if (!child || !logits.has(child)) return { accepted, next };
    accepted.push((node = child));
  }
}
