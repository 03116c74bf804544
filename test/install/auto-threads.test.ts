import { expect, test, vi } from 'vitest';
import { measureSpeed, tunedThreads } from '../../extension/install/auto/record';
import { options } from '../support/models';

vi.mock('../../extension/runtime/threads', () => ({ threadsOf: ({ threads }) => (threads === 'auto' ? 12 : threads) }));
vi.mock('../../extension/runtime/probe', () => ({
  probeSpeed: async (_, threads) => ({ stepMsPerBillion: threads > 6 ? 30 : 20, prefillMsPerBillion: 1 }),
}));

test('where slow cores hold a pass up, fewer threads are taken, unless a number is set', async () => {
  expect(tunedThreads(options())).toBe(12);
  expect((await measureSpeed(options())).stepMsPerBillion).toBe(20);
  expect([tunedThreads(options()), tunedThreads(options({ threads: 9 }))]).toEqual([6, 9]);
});
