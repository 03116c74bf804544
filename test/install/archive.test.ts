import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { InputError } from '../../extension/errors';
import { importModels } from '../../extension/install/archive';
import { listModels } from '../../extension/install/model-store';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { ggufCopy } from '../support/gguf';
import { seeded } from '../support/random';

const SAMPLE = 'test/fixtures/formats/archive-1.tar';
const fileOf = (bytes) => join(folderWith({ 'models.tar': bytes }), 'models.tar');
const freshStore = () => (process.env.FOREDRAFT_HOME = join(folderWith(), 'store'));

/** The sample, with its entries as `change` leaves them. */
async function changed(change) {
  const entries = [];
  const reader = extract();
  reader.end(readFileSync(SAMPLE));
  for await (const entry of reader) entries.push({ name: entry.header.name, bytes: await buffer(entry) });
  change(entries);
  const writer = pack();
  for (const { bytes, ...header } of entries) writer.entry(header, bytes);
  writer.finalize();
  return fileOf(await buffer(writer));
}

const inManifest = (change) => (entries) => {
  const manifest = JSON.parse(entries[1].bytes);
  change(manifest);
  entries[1].bytes = JSON.stringify({ ...manifest, crc32: undefined });
};

test('an exported model writes the same in another store, without its source', async () => {
  const [model, file] = [ggufCopy(), join(folderWith(), 'model.tar')];
  const [here, there] = [0, 1].map(() => ({ env: { FOREDRAFT_HOME: folderWith(), HF_ENDPOINT: 'not to be asked' } }));
  const generate = async (store) =>
    (await foredraft(['generate', '--stdin', '--model', model], { ...store, input: [{ prompt: 'def', maxTokens: 4 }] }))
      .lines[0].tokens;
  expect(await foredraft(['models', 'export', model, file], here)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is not installed'),
  });
  const tokens = await generate(here);
  expect((await foredraft(['models', 'export', model, model], here)).status).toBe(2);
  expect((await foredraft(['models', 'export', model, file], here)).status).toBe(0);
  rmSync(model);
  expect((await foredraft(['models', 'import', file], there)).stdout).toContain(`${model} (int4) is installed`);
  expect(await generate(there)).toEqual(tokens);
});

test('an archive of format 1 is imported whole, again and again', async () => {
  freshStore();
  for (let time = 0; time < 2; time++) await importModels(SAMPLE);
  expect(listModels()).toMatchObject([{ source: 'ollama:sample:tiny', weights: 'int4' }]);
});

test.each([
  ['a name that leads out', (entries) => entries.push({ name: '../../../escaped', bytes: 'x' }), '"../../../escaped"'],
  [
    'a link',
    (entries) => (entries[3] = { name: '0/weights.bin', type: 'symlink', linkname: '../../x' }),
    'no part of a model',
  ],
  ['a file twice', (entries) => entries.push(entries[1]), 'no part of a model'],
  ['changed weights', (entries) => entries[3].bytes[999]++, '0/weights.bin has changed'],
  ['a second model missing', (entries) => (entries[0].bytes = '{"format":1,"models":2}'), '1/manifest.json is missing'],
  [
    'a manifest that names another file',
    inManifest((own) => (own.files['../x'] = own.files['weights.bin'])),
    '"files"',
  ],
  ['a matrix larger than its bytes', inManifest((own) => (own.matrices['0.q'].outputs = 1e9)), '0.q does not fit'],
])('an archive with %s is refused, and leaves nothing', async (_, change, message) => {
  const home = freshStore();
  const error = await importModels(await changed(change)).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringContaining(message)]);
  expect([listModels(), readdirSync(join(home, 'downloads')), existsSync(join(home, '../escaped'))]).toEqual([
    [],
    [],
    false,
  ]);
});

test("a model's name does not choose its folder, and a later format asks for an update", async () => {
  const home = freshStore();
  const [folder] = await importModels(await changed(inManifest((own) => (own.source = '../../..'))));
  expect(join(folder, '..')).toBe(join(home, 'models'));
  await expect(importModels(await changed((entries) => (entries[0].bytes = '{"format":2}')))).rejects.toThrow(
    'Update Foredraft',
  );
});

test('an archive that is cut or damaged at random is imported whole, or refused as bad input', async () => {
  const random = seeded(6);
  const original = readFileSync(SAMPLE);
  let refusals = 0;
  for (let round = 0; round < 60; round++) {
    freshStore();
    const bytes = Buffer.from(original);
    bytes[random.below(6000)] ^= (round % 2) << random.below(8);
    const path = fileOf(round % 2 ? bytes : bytes.subarray(0, random.below(bytes.length - 2048)));
    const folders = await importModels(path).catch(
      (error) => (refusals++, expect(error).toBeInstanceOf(InputError), []),
    );
    expect(listModels().map(({ problem }) => problem)).toEqual(folders.map(() => undefined));
  }
  expect(refusals).toBeGreaterThan(40);
});
