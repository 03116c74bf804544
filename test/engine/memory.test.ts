import { expect, test } from 'vitest';
import { shareMemory } from '../../extension/engine/memory';

const target = { weightBytes: 1000e6, cacheBytes: 50e6, layers: 20, headBytes: 100e6 };
const draft = { weightBytes: 200e6, cacheBytes: 10e6, layers: 20, headBytes: 20e6 };
const shares = (memoryLimitMB, clients?) => shareMemory({ memoryLimitMB }, target, draft, clients);

test('one memory limit covers weights, caches and index', () => {
  expect(shares(1300)).toEqual({ draftFits: false, sequences: 1, mostSequences: 1, keptSequences: 1, indexTokens: 0 });
  expect(shares(1592)).toEqual({ draftFits: true, sequences: 2, mostSequences: 2, keptSequences: 2, indexTokens: 1e6 });
  expect(shares(4000)).toMatchObject({ draftFits: true, sequences: 4 });
});

test('a server parks more prompts, within the same limit', () => {
  expect(shares(8000, 16).sequences).toBe(32);
  for (const limit of [1500, 1700, 2000, 3000]) {
    const { draftFits, sequences, indexTokens } = shares(limit, 16);
    const perSequence = target.cacheBytes + (draftFits ? draft.cacheBytes : 0);
    const weights = target.weightBytes + (draftFits ? draft.weightBytes : 0);
    const used = 250e6 + weights + sequences * perSequence + indexTokens * 22;
    expect(used).toBeLessThanOrEqual(limit * 1e6);
  }
});

test('a model that is over the limit is streamed, and its draft model comes before resident layers', () => {
  expect(shares(1200)).toMatchObject({ residentLayers: 8, draftFits: true, sequences: 1 });
  expect(shares(720)).toMatchObject({ residentLayers: 0, draftFits: true });
  expect(shares(600)).toMatchObject({ residentLayers: 1, draftFits: false });
  expect(() => shares(450)).toThrow('needs 500 MB and the memory limit is 450 MB');
});

test('without a limit nothing is streamed unasked', () => {
  expect(() => shareMemory({ memoryLimitMB: 'auto' }, { ...target, weightBytes: 1e15 })).toThrow('set a memory limit');
});

test("prompts that share pages are kept within the model's own size", () => {
  const target = { weightBytes: 1000e6, cacheBytes: 100e6, layers: 10, headBytes: 1e6 };
  expect(shareMemory({ memoryLimitMB: 8000 }, target).keptSequences).toBe(10);
});
