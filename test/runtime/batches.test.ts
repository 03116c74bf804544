import { expect, test } from 'vitest';
import { addon } from '../../extension/runtime/native/addon';
import { chainPass } from '../../extension/speculation/model';
import { BACKENDS, largestGap, load, logitsAfter, pathTo, randomTree, sequenceOf } from '../support/logits';
import { references, SMOLLM2 } from '../support/models';
import { seeded } from '../support/random';

test.each([
  ['ours', SMOLLM2, 'int8', 0, 12],
  ['ours', SMOLLM2, 'int4', 0, 12],
  ['ours', 'qwen2-tied', 'float32', 0, 60],
  ['ours', 'qwen2-sharded', 'int4', 0, 60],
  ['ours', 'llama-float32', 'int4', 0, 60], // the int8 cache
  ['stock', 'qwen2-tied', 'float32', 1e-4, 60],
  ['stock', 'llama-float32', 'float32', 1e-4, 60],
  ['stock', 'llama-float32', 'int4', 0.2, 60],
])(
  'on %s, sequences of %s in %s that fork, branch, rewind and share passes get the logits of a lone chain to within %d',
  async (backend, name, weights, tolerance, rounds) => {
    const kernels = BACKENDS[backend];
    const model = await load(name, weights, { kernels, threads: 3, cachedTokens: 16 });
    const lone = await load(name, weights, { kernels, threads: 1 });
    const random = seeded(1);
    const members = [await sequenceOf(model, random.tokens(40, 400))];
    for (let round = 0; round < rounds; round++) {
      const some = members[random.below(members.length)];
      if (members.length < 5 && random.next() < 0.4) {
        members.push(model.createSequence(8));
        members.at(-1).copyFrom(some, random.below(some.tokens.length + 1));
      }
      const parts = members.map((sequence) => ({ sequence, pass: randomTree(random, 7) }));
      const found = (await model.passAll(parts)).map((rows) => rows.map((row) => row.slice()));
      for (const [index, { sequence, pass }] of parts.entries()) {
        const row = random.below(pass.tokens.length);
        sequence.keep(pathTo(pass, row));
        expect(largestGap(found[index][row], await logitsAfter(lone, sequence.tokens))).toBeLessThanOrEqual(tolerance);
      }
      if (random.next() < 0.3) some.truncate(random.below(some.tokens.length));
      if (members.length > 1 && random.next() < 0.2) members.splice(random.below(members.length), 1)[0].truncate(0);
    }
    for (const each of [model, lone]) await each.release();
  },
);

test.each([
  ['ours', 'int8', 0],
  ['stock', 'float32', 1e-4],
])('on %s, a tree that grows from pass to pass gets the logits of the whole tree', async (backend, weights, gap) => {
  const model = await load('qwen2-tied', weights, { kernels: BACKENDS[backend] });
  const sequence = await sequenceOf(model, seeded(1).tokens(30, 400));
  const whole = { tokens: [5, 6, 7, 8, 9], parents: [-1, 0, 0, 1, 2], wanted: [3, 4] };
  const expected = (await model.pass(sequence, whole)).map((row) => row.slice());
  await model.pass(sequence, { tokens: [5, 6, 7], parents: [-1, 0, 0], wanted: [] });
  const found = await model.pass(sequence, { ...whole, known: 3 });
  found.forEach((row, i) => expect(largestGap(row, expected[i])).toBeLessThanOrEqual(gap));
  sequence.truncate(30);
  await expect(model.pass(sequence, { ...whole, known: 3 })).rejects.toThrow('rows of the last one');
});

test.each(['int8', 'int4', 'float32'])('every instruction set gives the same logits in %s', async (weights) => {
  const found = [];
  for (const instructionSet of ['scalar', ...addon().instructionSets()]) {
    const model = await load(SMOLLM2, weights, { kernels: { instructionSet } });
    found.push(await logitsAfter(model, references()[SMOLLM2].tokens.slice(0, 7)));
    await model.release();
  }
  expect(found.length).toBeGreaterThan(1);
  expect(found.map((row) => largestGap(row, found[0]))).toEqual(found.map(() => 0));
});

test('a cancelled pass keeps no rows, and leaves the cache as it was', async () => {
  const model = await load(SMOLLM2, 'int8');
  const { tokens } = references()[SMOLLM2];
  const sequence = await sequenceOf(model, tokens);
  const control = new AbortController();
  const long = model.pass(sequence, chainPass(seeded(1).tokens(1500, 400), 1), control.signal);
  setTimeout(() => control.abort(), 50);
  await expect(long).rejects.toMatchObject({ name: 'AbortError' });
  expect(() => sequence.keep([0])).toThrow('rows of the last pass');
  const row = (await model.pass(sequence, chainPass([7], 1)))[0].slice();
  expect(largestGap(row, await logitsAfter(model, [...tokens, 7]))).toBe(0);
  await model.release();
});

test('sequences share the pages of a common prefix, and give all of them back', async () => {
  const model = await load('qwen2-tied', 'int8');
  const { pool } = model.backend;
  const first = await sequenceOf(model, seeded(1).tokens(70, 400));
  const second = model.createSequence();
  second.copyFrom(first, 70);
  expect(pool.usedPages).toBe(5);
  await model.pass(second, chainPass([1], 1));
  expect(pool.usedPages).toBe(6);
  for (const sequence of [first, second]) sequence.truncate(0);
  expect(pool.usedPages).toBe(0);
});
