import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, watch } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { InputError } from '../../extension/errors';
import { importModels } from '../../extension/install/archive';
import { listModels } from '../../extension/install/model-store';
import { readManifest } from '../../extension/model/manifest';
import { foredraft } from '../support/command-line';
import { folderWith, writeFiles } from '../support/files';
import { ggufCopy } from '../support/gguf';
import { SMOLLM2, storeWithSmolLm2 } from '../support/models';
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
  await expect(importModels(await changed((entries) => (entries[0].bytes = '{"format":3}')))).rejects.toThrow(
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

/** A limit on the size of files stands for a full disk, once its signal is caught. */
const SURVIVES = '--import=data:text/javascript,process.on("SIGXFSZ",()=>{})';
const TINY = 'ollama:sample:tiny';

test('an export replaces only an earlier export, and a chart and a datastore keep to their own kind too', async () => {
  freshStore();
  await importModels(SAMPLE);
  const cwd = folderWith({ 'notes.py': 'my work', 'old.tar': readFileSync(SAMPLE) });
  execFileSync('mkfifo', [join(cwd, 'pipe')]);
  symlinkSync('old.tar', join(cwd, 'link'));
  const commands = [
    ['models', 'export', TINY],
    ['bench', '--chart'],
    ['datastore', 'build', '.', '--output'],
  ];
  for (const command of commands)
    for (const name of ['notes.py', 'pipe', 'link', 'new/'])
      expect(await foredraft([...command, name], { cwd })).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/Name a.* file/),
      });
  writeFiles(cwd, { [`old.tar.${spawnSync('true').pid}.partial`]: 'of an export that was killed' });
  expect((await foredraft(['models', 'export', TINY, 'old.tar'], { cwd })).status).toBe(0);
  expect(readdirSync(cwd).sort()).toEqual(['link', 'notes.py', 'old.tar', 'pipe']);
  expect([readFileSync(join(cwd, 'notes.py'), 'utf8'), lstatSync(join(cwd, 'link')).isSymbolicLink()]).toEqual([
    'my work',
    true,
  ]);
});

test.each(['SIGINT', 'SIGTERM'])('an export or an import that %s ends leaves nothing', async (signal) => {
  const [folder, store] = [folderWith(), folderWith()];
  const file = join(folder, 'model.tar');
  const endedOnWriting = async (args, env, watched) => {
    let watcher;
    const { status } = await foredraft(args, {
      env,
      onStart: (child) => (watcher = watch(watched, () => child.kill(signal))),
    });
    watcher.close();
    return [status, readdirSync(watched)];
  };
  const [exporting, env] = [['models', 'export', SMOLLM2, file], { FOREDRAFT_HOME: storeWithSmolLm2() }];
  expect(await endedOnWriting(exporting, env, folder)).toEqual([null, []]);
  await foredraft(exporting, { env });
  mkdirSync(join(store, 'downloads'));
  expect(await endedOnWriting(['models', 'import', file], { FOREDRAFT_HOME: store }, join(store, 'downloads'))).toEqual(
    [null, []],
  );
});

test('a full or unwritable disk is named, with its cure', async () => {
  freshStore();
  const onFullDisk = (...args) =>
    spawnSync(
      'sh',
      ['-c', 'ulimit -f 20; exec "$@"', 'sh', process.execPath, SURVIVES, 'dist/cli.js', 'models', ...args],
      {
        encoding: 'utf8',
      },
    ).stderr;
  expect(onFullDisk('import', SAMPLE)).toMatch(/is full\. Make room, or set FOREDRAFT_HOME/);
  await importModels(SAMPLE);
  const folder = folderWith();
  expect([onFullDisk('export', TINY, join(folder, 'a.tar')), readdirSync(folder)]).toEqual([
    expect.stringContaining(`${folder} is full`),
    [],
  ]);
  process.env.FOREDRAFT_HOME = join(folderWith({ file: '' }), 'file', 'store');
  await expect(importModels(SAMPLE)).rejects.toThrow(/Nothing was imported, and the store .* cannot be written/);
});

test('an import says that it waits for the lock of one that was killed', async () => {
  const env = { FOREDRAFT_HOME: folderWith({ 'locks/import.lock/.keep': '' }) };
  const onStart = (child) =>
    child.stderr.once('data', () => rmSync(join(env.FOREDRAFT_HOME, 'locks/import.lock'), { recursive: true }));
  expect(await foredraft(['models', 'import', SAMPLE], { env, onStart })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^waiting.*\n$/),
  });
});

test('an imported model in an unusual form runs where no form is named', async () => {
  const [model, file] = [ggufCopy(undefined, 'granite-f16'), join(folderWith(), 'model.tar')];
  const [here, there] = [0, 1].map(() => ({ env: { FOREDRAFT_HOME: folderWith() } }));
  await foredraft(['models', 'pull', model, '--weights', 'int4'], here);
  await foredraft(['models', 'export', model, file], here);
  rmSync(model);
  expect((await foredraft(['models', 'import', file], there)).stdout).toContain('(int4)');
  const { lines } = await foredraft(['generate', '--stdin', '--model', model], {
    ...there,
    input: [{ prompt: 'def', maxTokens: 2 }],
  });
  expect(lines[0].tokens).toHaveLength(2);
});

test.each(['archive-1.tar', 'archive-2.tar'])('%s gives a model of format 2', async (name) => {
  freshStore();
  const [folder] = await importModels(`test/fixtures/formats/${name}`);
  expect(Object.keys(readManifest(folder).files)).toEqual(['tiles.bin', 'tokenizer.json']);
});
