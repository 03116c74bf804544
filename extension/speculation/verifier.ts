import { restrict, type Sampler } from './sampler';
import type { DraftNode } from './tree';

export interface Verdict {
  accepted: DraftNode[];
  /** The target's own token: the recovered one where it refused the draft, or the bonus where the draft ran out. */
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
  // The draft model drew `token` from q. Keep it with probability min(1, p / q), or else draw from max(0, p - q).
  const { token, q } = node.sampled;
  const acceptance = Math.min(1, (p[token] ?? 0) / q[token]);
  if (sampler.draw([acceptance, 1 - acceptance]) === 0) return token;
  return sampler.draw(p.map((chance, i) => Math.max(0, chance - (q[i] ?? 0))));
}

/**
 * Accepts drafted tokens from the root down, for as long as each is the one that the target chooses.
 * `nodes` are the root and the draft, and `logits` the target's row for each: [nodes, vocabulary].
 */
export function verify(nodes: readonly DraftNode[], logits: readonly Float32Array[], sampler: Sampler): Verdict {
  const accepted: DraftNode[] = [];
  for (let node = nodes[0]; ; accepted.push(node)) {
    const next = tokenAfter(node, restrict(logits[nodes.indexOf(node)], node.allowed), sampler);
    const child = node.child(next);
    if (!child || !nodes.includes(child)) return { accepted, next };
    node = child;
  }
}
