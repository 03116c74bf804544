import { expect, test } from 'vitest';
import { OnnxModel } from '../../extension/runtime/model';
import { PAGE_ROWS } from '../../extension/runtime/slab';
import { extend, range } from '../../extension/speculation/model';
import { installed } from '../support/models';
import { seeded } from '../support/random';

const largestGap = (a, b) => a.reduce((gap, value, i) => Math.max(gap, Math.abs(value - b[i])), 0);
const load = async (name, weights = 'float32') => OnnxModel.load(await installed(name, weights), { threads: 1 });

async function parked(model, tokens) {
  const sequence = model.createSequence(8);
  if (tokens.length > 0) await extend(model, sequence, tokens, 0);
  return sequence;
}

test.each([
  ['qwen2-tied', 'float32', 1e-4],
  ['llama-float32', 'float32', 1e-4],
  ['llama-float32', 'int4', 0.2], // the int8 cache
])(
  'on %s in %s, sequences that join, branch and leave get the logits that they get alone',
  async (name, weights, tolerance) => {
    const model = await load(name, weights);
    const random = seeded(1);
    const slab = model.createSlab(1024);
    const lead = random.tokens(50, 400);
    const members = [];
    const alone = async (tokens) => (await extend(model, model.createSequence(), tokens, 1))[0].slice();
    for (let round = 0; round < 60; round++) {
      if (members.length === 0 || (members.length < 5 && random.next() < 0.4)) {
        const source = await parked(model, [
          ...lead.slice(0, random.below(51)),
          ...random.tokens(random.below(20), 400),
        ]);
        members.push(...slab.admit([{ source, mostLength: 200 }]));
      }
      const parts = members.map((sequence) => {
        const tokens = random.tokens(1 + random.below(4), 400);
        return {
          sequence,
          pass: { tokens, parents: tokens.map((_, row) => random.below(row + 1) - 1), wanted: range(0, tokens.length) },
        };
      });
      const found = (await slab.pass(parts)).map((rows) => rows.map((row) => row.slice()));
      for (const [index, { sequence, pass }] of parts.entries()) {
        const pathTo = (row) => (row < 0 ? [] : [...pathTo(pass.parents[row]), row]);
        const row = random.below(pass.tokens.length);
        sequence.keep(pathTo(row));
        expect(largestGap(found[index][row], await alone(sequence.tokens))).toBeLessThan(tolerance);
      }
      if (random.next() < 0.25) {
        const [leaving] = members.splice(random.below(members.length), 1);
        const home = await parked(model, lead.slice(0, 20));
        home.copyFrom(leaving, leaving.tokens.length);
        slab.release(leaving);
        const row = (await extend(model, home, [7], 1))[0].slice();
        expect(largestGap(row, await alone([...leaving.tokens, 7]))).toBeLessThan(tolerance);
      }
    }
    for (const member of members) slab.release(member);
    expect(slab.rows).toBe(0);
  },
);

test('a common prefix is in the slab once, and the cap counts what each sequence may yet need', async () => {
  const model = await load('qwen2-tied');
  const slab = model.createSlab(8 * PAGE_ROWS);
  const lead = seeded(1).tokens(4 * PAGE_ROWS, 400);
  const ask = async (tokens) => ({ source: await parked(model, tokens), mostLength: 6 * PAGE_ROWS });
  const [first, second] = slab.admit([await ask([...lead, 1]), await ask([...lead, 2])]);
  expect(slab.rows).toBe(6 * PAGE_ROWS);
  expect(slab.admit([await ask([...lead, 3])])).toBeUndefined();
  slab.release(first);
  expect(slab.rows).toBe(5 * PAGE_ROWS);
  expect(slab.admit([await ask([9])])).toBeUndefined();
  expect(slab.admit([await ask([...lead, 3])])).toHaveLength(1);
  expect(second.tokens).toEqual([...lead, 2]);
});
