import { expect, test } from 'vitest';
import { keepingTo, keepsTo } from '../../extension/model/constraint';
import { installed, SMOLLM2, tokenizerIn } from '../support/models';
import { seeded } from '../support/random';

const LEADS = [/^/, /^\./, /^\//, /^\s*(?=[\w*])/];
const PARTS = [/^[\w$\x80-\xff]*/, /^[^/'"?\n]*/];
const RESTS = ['', 'e', 'error', 'errors', '_all', 'Timeout', 'größe', 'a b.js', 'in', '__init__'];

test('the walk of the vocabulary finds the tokens that testing each of them would', async () => {
  const tokenizer = tokenizerIn(await installed(SMOLLM2));
  const random = seeded(1);
  const all = [...tokenizer.pieces.keys()];
  for (let round = 0; round < 40; round++) {
    const due = Array.from({ length: 1 + random.below(2) }, () => ({
      lead: random.pick(LEADS),
      part: random.pick(PARTS),
      rests: [random.pick(RESTS), ...RESTS.filter(() => random.next() < 0.3)],
    }));
    const tests = due.map(keepsTo);
    const expected = all.filter((token) => tests.every((keeps) => keeps(tokenizer.pieces[token] || '\n').passes));
    const found = keepingTo(due, undefined, 0, tokenizer) ?? [];
    expect(found.toSorted((a, b) => a - b).join()).toBe(expected.join());
  }
});
