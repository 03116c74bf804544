import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { install } from '../../../extension/install/install';
import { chooseKernels, prepareModels } from '../../../extension/runtime/kernels';
import { ensurePacked } from '../../../extension/runtime/native/packed-file';
import { checkpointCopy } from '../../support/models';

const freshModel = () => install({ source: checkpointCopy(), weights: 'int4' }, { threads: 1 });

function flipByte(path) {
  const bytes = readFileSync(path);
  bytes[1000] ^= 1;
  writeFileSync(path, bytes);
}

test.each([
  ['missing', (folder) => rmSync(join(folder, 'packed.bin'))],
  ['cut short', (folder) => truncateSync(join(folder, 'packed.bin'), 100)],
  ['changed in one bit', (folder) => flipByte(join(folder, 'packed.bin'))],
  ['without its record', (folder) => writeFileSync(join(folder, 'packed.json'), '{"form')],
  [
    'of a later format',
    (folder) => ['packed.json', 'packed.bin'].map((name) => writeFileSync(join(folder, name), '{"format":2}')),
  ],
])('a packed file that is %s is made again, and then left alone', async (_, damage) => {
  const folder = await freshModel();
  const path = join(folder, 'packed.bin');
  const whole = readFileSync(path);
  damage(folder);
  await Promise.all([ensurePacked(folder), ensurePacked(folder)]);
  expect(readFileSync(path).equals(whole)).toBe(true);
  const { ino } = statSync(path);
  await ensurePacked(folder);
  expect(statSync(path).ino).toBe(ino);
});

test('damaged weights are reported, and never packed', async () => {
  const folder = await freshModel();
  rmSync(join(folder, 'packed.bin'));
  flipByte(join(folder, 'weights.bin'));
  await expect(prepareModels([folder], chooseKernels('auto'))).rejects.toThrow('has changed since it was installed');
  expect(existsSync(join(folder, 'packed.bin'))).toBe(false);
});

test('where the packed file cannot be written, the stock operators take over with the reason', async () => {
  const folder = await freshModel();
  rmSync(join(folder, 'packed.bin'));
  mkdirSync(join(folder, 'packed.bin', 'in the way'), { recursive: true });
  expect(await prepareModels([folder], chooseKernels('auto'))).toEqual({
    reason: expect.stringContaining('cannot be packed'),
  });
});
