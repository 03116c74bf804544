import { expect, test } from 'vitest';
import { History } from '../../extension/client/history';

const stats = (passes, drafted, accepted) => ({ passes, decodeMs: 100, byDrafter: { context: { drafted, accepted } } });
const memento = (stored = {}) => ({
  get: (key) => stored[key],
  update: async (key, value) => void (stored[key] = value),
});

test('stats are sums over recent suggestions, survive a restart, and can be reset', async () => {
  const storage = memento();
  const history = new History(storage);
  history.add(stats(2, 10, 6), 300);
  history.add(stats(3, 0, 0), 100);
  expect(history.recent).toMatchObject({
    generations: 2,
    drafted: 10,
    accepted: 6,
    tokensPerPass: 2.2,
    tokensPerSecond: 55,
  });
  await history.save();
  expect(new History(storage).all).toEqual(history.all);
  await history.reset();
  expect(new History(storage).all.entries).toEqual([]);
});

test('the recent stats survive a restart, but not a change of the settings', async () => {
  const storage = memento();
  const history = new History(storage);
  history.add(stats(2, 10, 6), 300);
  await history.save();
  expect(new History(storage).recent).toEqual(history.recent);
  history.beginRecent();
  expect([new History(storage).recent.generations, history.all.entries.length]).toEqual([0, 1]);
});

test("windows add to each other's stats, and do not undo a reset", async () => {
  const storage = memento();
  const [one, two] = [new History(storage), new History(storage)];
  for (const history of [one, two]) history.count('shown');
  for (const history of [one, two]) await history.save();
  expect(one.all.shown).toBe(2);
  await one.reset();
  await two.save();
  expect(two.all.shown).toBe(0);
});

test('an acceptance is stored at once, with the stats before it', () => {
  const storage = memento();
  const history = new History(storage);
  history.add(stats(2, 10, 6), 300);
  history.count('taken');
  expect(new History(storage).all).toMatchObject({ taken: 1, entries: [{ passes: 2 }] });
});

test('a reset in one window takes the recent and the unsaved stats of another', async () => {
  const storage = memento();
  const [one, two] = [new History(storage), new History(storage)];
  two.add(stats(2, 10, 6), 300);
  await one.reset();
  await two.save();
  expect([two.recent.generations, one.all.entries]).toEqual([0, []]);
});
