import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readManifest } from '../../../extension/model/manifest';
import { chooseKernels, prepareModel, STOCK } from '../../../extension/runtime/kernels';
import { OnnxModel } from '../../../extension/runtime/model';
import { TensorFile } from '../../../extension/runtime/weights/tensor-file';
import { extend } from '../../../extension/speculation/model';
import { folderWith } from '../../support/files';

const MODEL = 'models/tiny-e7fd94e33f-int4';
const MIGRATED = ['checked.json', 'manifest.json', 'tiles.bin', 'tokenizer.json'];
const prepare = (folder) => prepareModel(folder, chooseKernels('auto'));
const namesIn = (folder) => readdirSync(folder).sort();

/** As release 0.1 left it. */
function oldModel() {
  const folder = folderWith();
  for (const sample of ['store-1', 'packed-1'])
    cpSync(join('test/fixtures/formats', sample, MODEL), folder, { recursive: true });
  return folder;
}

async function logitsOf(folder, options) {
  const model = await OnnxModel.load(folder, { threads: 1, ...options });
  const [logits] = await extend(model, model.createSequence(), [5, 70, 300, 9], 1);
  await model.release();
  return [...logits];
}

test('a model of format 1 ends with one copy, which has the tiles that it ran on', async () => {
  const folder = oldModel();
  const packed = readFileSync(join(folder, 'packed.bin'));
  await Promise.all([prepare(folder), prepare(folder)]);
  expect(namesIn(folder)).toEqual(MIGRATED);
  const [{ matrices }, tiles] = [readManifest(folder), readFileSync(join(folder, 'tiles.bin'))];
  const parts = Object.keys(matrices)
    .filter((name) => name !== 'embedding' || !matrices.head)
    .sort()
    .map((name) => matrices[name].tiles)
    .map(({ offset, length }) => tiles.subarray(offset, offset + length));
  expect(Buffer.concat(parts).equals(packed)).toBe(true);
});

test.each([
  ['while the tiles were written', (folder) => writeFileSync(join(folder, `tiles.bin.${2 ** 30}.partial`), 'half')],
  [
    'before the old weights were removed',
    async (folder) => {
      await prepare(folder);
      cpSync(join(oldModel(), 'weights.bin'), join(folder, 'weights.bin'));
    },
  ],
])('a migration that was killed %s is finished by the next load', async (_, crash) => {
  const [folder, whole] = [oldModel(), oldModel()];
  await crash(folder);
  await Promise.all([folder, whole].map(prepare));
  expect([namesIn(folder), readManifest(folder)]).toEqual([MIGRATED, readManifest(whole)]);
});

test.skipIf(process.platform !== 'linux')(
  'on a full disk the model stays whole, and runs on the stock operators until there is room',
  async () => {
    const folder = oldModel();
    const before = await logitsOf(folder, { kernels: STOCK });
    const full = vi.spyOn(TensorFile.prototype, 'flush').mockImplementationOnce(() => writeFileSync('/dev/full', 'x'));
    const kernels = await prepare(folder);
    expect(kernels).toEqual({ reason: expect.stringMatching(/cannot be packed.*ENOSPC/) });
    full.mockRestore();
    expect(namesIn(folder)).toEqual(['checked.json', 'manifest.json', 'tokenizer.json', 'weights.bin']);
    expect(await logitsOf(folder, { kernels })).toEqual(before);
    expect(await prepare(folder)).toEqual(chooseKernels('auto'));
    expect(namesIn(folder)).toEqual(MIGRATED);
  },
);

test.each(['weights.bin', 'tiles.bin'])('a changed bit of %s is reported', async (name) => {
  const folder = oldModel();
  if (name === 'tiles.bin') await prepare(folder);
  const bytes = readFileSync(join(folder, name));
  bytes[1000] ^= 1;
  writeFileSync(join(folder, name), bytes);
  await expect(prepare(folder)).rejects.toThrow(`${name} has changed since it was installed`);
});

test('files that were checked are not checked again, unless the record is damaged', async () => {
  const folder = oldModel();
  const recordAfterLoad = () => prepare(folder).then(() => statSync(join(folder, 'checked.json')).ino);
  expect(await recordAfterLoad()).toBe(await recordAfterLoad());
  writeFileSync(join(folder, 'checked.json'), '{"form');
  await prepare(folder);
  expect(JSON.parse(readFileSync(join(folder, 'checked.json'), 'utf8')).format).toBe(1);
});

test('the stock operators run from the tiles as they did from the rows, and leave no copy behind', async () => {
  const [folder, home] = [oldModel(), (process.env.FOREDRAFT_HOME = folderWith())];
  const before = await logitsOf(folder, { kernels: STOCK });
  await prepare(folder);
  mkdirSync(join(home, 'scratch', `${2 ** 30}-killed`), { recursive: true });
  for (const residentLayers of [undefined, 0]) {
    const after = await logitsOf(folder, { kernels: STOCK, residentLayers });
    expect(Math.max(...after.map((logit, token) => Math.abs(logit - before[token])))).toBeLessThan(0.05);
  }
  expect(namesIn(join(home, 'scratch'))).toEqual([]);
});
