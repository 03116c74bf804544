import { describe, expect, test } from 'vitest';
import { contextDrafter } from '../../extension/drafters/context';
import { RecycleDrafter } from '../../extension/drafters/recycle';
import { workspaceDrafter } from '../../extension/drafters/workspace/drafter';
import { SuffixIndex } from '../../extension/drafters/workspace/suffix-index';
import { seeded } from '../support/random';
import { oneHot } from '../support/toy-model';

const propose = (drafter, tokens, hints = {}, isAllowed = () => true) =>
  drafter.propose(tokens, { nearby: [], deleted: [], ...hints }, isAllowed);
const first = (...args) => propose(...args)[0]?.token;

describe('context', () => {
  test('continues the longest match, not the latest', () => {
    expect(first(contextDrafter, [1, 2, 3, 40, 9, 3, 50, 1, 2, 3])).toBe(40);
  });
  test('is surer of a longer match', () => {
    expect(propose(contextDrafter, [1, 2, 3, 4, 5, 1, 2, 3, 4])[0].chance).toBeGreaterThan(
      propose(contextDrafter, [4, 5, 4])[0].chance,
    );
  });
  test('searches the text after the cursor', () => {
    expect(first(contextDrafter, [7, 8], { nearby: [[7, 8, 9]] })).toBe(9);
  });
  test('keeps to the allowed tokens', () => {
    expect(first(contextDrafter, [1, 2, 40, 2, 50, 1, 2], {}, (token) => token === 50)).toBe(50);
  });
  test('has no guess without a match', () => {
    expect(propose(contextDrafter, [1, 2, 3])).toEqual([]);
  });
});

describe('recycle', () => {
  test("repeats the target's last choice after the same tokens", () => {
    const drafter = new RecycleDrafter();
    drafter.observeLogits([1, 2], Float32Array.from(oneHot(9, 7)));
    drafter.observeLogits([3, 2], Float32Array.from(oneHot(9, 8)));
    expect([first(drafter, [5, 1, 2]), first(drafter, [4, 2]), first(drafter, [4])]).toEqual([7, 8, undefined]);
  });
  test('continues the last suggestion and deleted text', () => {
    const drafter = new RecycleDrafter();
    drafter.observeOutput([1, 2], [3, 4, 5]);
    expect(first(drafter, [1, 2, 3, 4])).toBe(5);
    expect(first(drafter, [6, 7, 8], { deleted: [[6, 7, 8, 9]] })).toBe(9);
  });
});

describe('workspace', () => {
  test('leaves out the file being completed, and never runs from one file into the next', () => {
    const index = new SuffixIndex(1000);
    index.set('a', [1, 2, 3]);
    index.set('b', [4, 5, 6]);
    const drafter = workspaceDrafter(index);
    expect([first(drafter, [1, 2]), first(drafter, [1, 2], { path: 'a' }), first(drafter, [2, 3])]).toEqual([
      3,
      undefined,
      undefined,
    ]);
  });

  test('through random edits and removals, it finds what is in the index and nothing else', () => {
    const random = seeded(1);
    const index = new SuffixIndex(6000);
    const drafter = workspaceDrafter(index);
    const files = new Map();
    for (let round = 0; round < 1500; round++) {
      const path = `file${random.below(40)}`;
      const old = files.get(path);
      const tokens = random.tokens(20 + random.below(400), 100_000);
      files.delete(path);
      if (random.next() < 0.2) index.delete(path);
      else if (index.set(path, tokens)) files.set(path, tokens);
      expect(index.size).toBe([...files.values()].reduce((sum, file) => sum + file.length + 1, 0));
      expect(index.size).toBeLessThanOrEqual(6000);
      if (old) expect(first(drafter, old.slice(0, 10))).toBeUndefined();
      const file = random.pick([...files.values()]) ?? [];
      const end = 2 + random.below(17);
      expect(first(drafter, file.slice(0, end))).toBe(file[end]);
    }
  });
});
