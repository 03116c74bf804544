import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Typing } from '../../extension/completion/typing';
import { isOnBattery } from '../../extension/engine/power';
import { Service } from '../../extension/engine/service';
import { folderWith } from '../support/files';
import { checkpoint, installed, options } from '../support/models';

vi.mock('../../extension/engine/power');

const never = new AbortController().signal;

async function serviceInFolder() {
  await installed('qwen2-tied', 'int8');
  const folder = folderWith({ 'other.py': 'def other(): pass\n' });
  const service = new Service();
  onTestFinished(() => service.close());
  await service.load({ options: options({ model: checkpoint(), threads: 1 }), standIn: false });
  service.setFolders({ paths: [folder], excluded: [] });
  const request = { path: join(folder, 'a.py'), prefix: 'total = compute(1)\n'.repeat(4), suffix: '' };
  const files = () => service.workspace.filesNear(request.path).length;
  return { service, request, files };
}

test.each([
  [false, 1, 'active'],
  [true, 0, 'absent'],
])('on battery (%s) only the current file is read ahead', async (isDischarging, count, state) => {
  isOnBattery.mockResolvedValue(isDischarging);
  const { service, request, files } = await serviceInFolder();
  await service.idle({ request, readAhead: true }, never);
  expect(files()).toBe(count);
  expect(service.status.drafters).toContainEqual(expect.objectContaining({ name: 'workspace', state }));
  const { stats } = await service.complete({ request: { ...request, trigger: 'automatic' }, delayMs: 0 }, never);
  expect(stats.reusedTokens).toBeGreaterThanOrEqual(stats.promptTokens - 1);
});

test('reading ahead does not wait for a slow answer about the battery, and the index does', async () => {
  let answer;
  isOnBattery.mockReturnValue(new Promise((resolve) => (answer = resolve)));
  const { service, request, files } = await serviceInFolder();
  const reading = vi.spyOn(Typing.prototype, 'readAhead');
  const idling = service.idle({ request, readAhead: true }, never);
  await vi.waitFor(() => expect(reading).toHaveResolved(), { timeout: 30_000 });
  expect(files()).toBe(0);
  answer(false);
  await idling;
  expect(files()).toBe(1);
});

test("a request by hand finds the workspace's files, as manual mode has no idle work", async () => {
  const { service, request, files } = await serviceInFolder();
  await service.complete({ request: { ...request, trigger: 'invoke' }, delayMs: 0 }, never);
  expect(files()).toBe(1);
});
