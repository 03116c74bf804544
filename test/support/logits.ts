import { chooseKernels, STOCK } from '../../extension/runtime/kernels';
import { OnnxModel } from '../../extension/runtime/model';
import { extend, range } from '../../extension/speculation/model';
import { installed } from './models';

export const BACKENDS = { ours: chooseKernels('auto'), stock: STOCK };

export const load = async (name, weights, options = {}) =>
  OnnxModel.load(await installed(name, weights), { threads: 2, ...options });

export const largestGap = (a, b) => a.reduce((gap, value, i) => Math.max(gap, Math.abs(value - b[i])), 0);

export async function sequenceOf(model, tokens) {
  const sequence = model.createSequence(8);
  if (tokens.length > 0) await extend(model, sequence, tokens, 0);
  return sequence;
}

/** The logits after `tokens`, read as one chain into a new sequence. */
export async function logitsAfter(model, tokens) {
  const sequence = model.createSequence(tokens.length + 8);
  const [row] = await extend(model, sequence, tokens, 1);
  sequence.truncate(0);
  return row.slice();
}

/** A pass over a random tree of up to `most` tokens that wants every row. */
export function randomTree(random, most) {
  const tokens = random.tokens(1 + random.below(most), 400);
  return { tokens, parents: tokens.map((_, row) => random.below(row + 1) - 1), wanted: range(0, tokens.length) };
}

export const pathTo = (pass, row) => (row < 0 ? [] : [...pathTo(pass, pass.parents[row]), row]);
