import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Typing } from '../../extension/completion/typing/typing';
import { isOnBattery } from '../../extension/daemon/power';
import { ClientSession } from '../../extension/daemon/session';
import { openedPlace } from '../support/documents';
import { folderWith } from '../support/files';
import { checkpoint, installed, options } from '../support/models';

vi.mock('../../extension/daemon/power');

const never = new AbortController().signal;

async function sessionInFolder() {
  await installed('qwen2-tied', 'int8');
  const folder = folderWith({ 'other.py': 'def other(): pass\n' });
  const session = new ClientSession();
  onTestFinished(() => session.close());
  await session.load({ options: options({ model: checkpoint(), threads: 1 }), standIn: false });
  session.setFolders({ paths: [folder], excluded: [] });
  const path = join(folder, 'a.py');
  const place = openedPlace(session.documents, `${'total = compute(1)\n'.repeat(4)}▌`, path);
  const files = () => session.workspace.filesNear(path).length;
  return { session, place, files };
}

test.each([
  [false, 1, 'active'],
  [true, 0, 'absent'],
])('on battery (%s) only the current file is read ahead', async (isDischarging, count, state) => {
  isOnBattery.mockResolvedValue(isDischarging);
  const { session, place, files } = await sessionInFolder();
  await session.idle({ place, readAhead: true }, never);
  expect(files()).toBe(count);
  expect(session.status.drafters).toContainEqual(expect.objectContaining({ name: 'workspace', state }));
  const { stats } = await session.complete({ place, trigger: 'automatic', delayMs: 0 }, never);
  expect(stats.reusedTokens).toBeGreaterThanOrEqual(stats.promptTokens - 1);
});

test('reading ahead does not wait for a slow answer about the battery, and the index does', async () => {
  let answer;
  isOnBattery.mockReturnValue(new Promise((resolve) => (answer = resolve)));
  const { session, place, files } = await sessionInFolder();
  const reading = vi.spyOn(Typing.prototype, 'readAhead');
  const idling = session.idle({ place, readAhead: true }, never);
  await vi.waitFor(() => expect(reading).toHaveResolved(), { timeout: 30_000 });
  expect(files()).toBe(0);
  answer(false);
  await idling;
  expect(files()).toBe(1);
});

test("a request by hand finds the workspace's files, as manual mode has no idle work", async () => {
  const { session, place, files } = await sessionInFolder();
  await session.complete({ place, trigger: 'invoke', delayMs: 0 }, never);
  expect(files()).toBe(1);
});

test('edits leave the prompt that was read ahead in the cache', async () => {
  isOnBattery.mockResolvedValue(false);
  const { session, place } = await sessionInFolder();
  await session.idle({ place, readAhead: true }, never);
  const { path } = session.documents.documentAt(place);
  for (const name of ['a', 'bb', 'ccc', 'dddd', 'eeeee']) {
    const edits = [{ path, line: 0, oldLines: ['total = compute(1)'], newLines: [`total = compute(1, ${name})`] }];
    const at = { ...place, position: { line: 0, character: 0 } };
    const { stats } = await session.predictEdit({ place: at, edits, problems: [], refused: [] }, never);
    expect(stats.passes).toBeGreaterThan(0);
  }
  const { stats } = await session.complete({ place, trigger: 'automatic', delayMs: 0 }, never);
  expect(stats.reusedTokens).toBeGreaterThanOrEqual(stats.promptTokens - 1);
});

test('a prediction that gives way to a suggestion says so, and can be asked for again', async () => {
  const { session, place } = await sessionInFolder();
  const { path } = session.documents.documentAt(place);
  const edits = [{ path, line: 0, oldLines: ['total = compute(1)'], newLines: ['total = compute(1, a)'] }];
  const predict = () => session.predictEdit({ place, edits, problems: [], refused: [] }, never);
  const { editPredictor } = session.local.engine;
  vi.spyOn(editPredictor, 'predict').mockImplementationOnce(async (request, signal) => {
    void session.complete({ place, trigger: 'automatic', delayMs: 0 }, never);
    await once(signal, 'abort');
    return editPredictor.predict(request, signal);
  });
  expect(await predict()).toMatchObject({ outcome: 'none', isInterrupted: true });
  expect(await predict()).not.toHaveProperty('isInterrupted');
});

test("the editor's answers reach the prompt, unless they come from a secret file", async () => {
  isOnBattery.mockResolvedValue(false);
  const { session, place } = await sessionInFolder();
  const prefill = vi.spyOn(session.local.engine.generator, 'prefill');
  for (const [signature, path] of [
    ['known(a)', '/lib/a.py'],
    ['hidden(a)', '/lib/.env'],
  ])
    await session.idle(
      { place, readAhead: true, answers: { signatures: [signature], definitions: [{ path, line: 0 }] } },
      never,
    );
  expect(prefill.mock.lastCall[0].segments).toContain('signatures\nknown(a)\n');
});

test.each([
  [false, 1],
  [true, 0],
])('on battery (%s), the next suggestion is written %i times after one is shown', async (isDischarging, count) => {
  isOnBattery.mockResolvedValue(isDischarging);
  const { session, place } = await sessionInFolder();
  vi.spyOn(session.local.typing, 'complete').mockResolvedValue({ outcome: 'suggested' });
  const writeNext = vi.spyOn(session.local.typing, 'writeNext');
  for (const writesAhead of [false, true]) {
    await session.complete({ place, trigger: 'automatic', delayMs: 0, writesAhead }, never);
    await nextTurn();
  }
  expect(writeNext).toHaveBeenCalledTimes(count);
});
