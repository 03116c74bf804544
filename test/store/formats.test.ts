// test/fixtures/formats holds a sample of each stored format. They are never rewritten: every release must open them.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { History } from '../../extension/client/history';
import { calibrationFile, Calibrations } from '../../extension/engine/calibrations';
import { ExperienceFile } from '../../extension/engine/experience';
import { autoPreset } from '../../extension/install/auto/preset';
import { readRecord } from '../../extension/install/auto/record';
import { readVerdicts } from '../../extension/runtime/gpu/verdicts';
import { writeAtomically } from '../../extension/store/files';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { options } from '../support/models';

const SAMPLES = 'test/fixtures/formats';
const readSample = (name) => JSON.parse(readFileSync(join(SAMPLES, name), 'utf8'));

function storeCopy(sample = 'store-1') {
  const home = folderWith();
  cpSync(join(SAMPLES, sample), home, { recursive: true });
  return home;
}
const generate = (home) =>
  foredraft(['generate', '--stdin', '--model', 'sample/tiny', '--weights', 'int4'], {
    input: [{ prompt: 'def total(orders):', maxTokens: 3 }],
    env: { FOREDRAFT_HOME: home, HF_ENDPOINT: 'not to be asked' },
  });

test('a model of format 1 writes what it wrote', async () => {
  expect((await generate(storeCopy())).lines[0].tokens).toEqual(readSample('model-1-output.json').tokens);
});

test('a model of a later format is refused, and left as it is', async () => {
  const home = storeCopy();
  const path = join(home, 'models', readdirSync(join(home, 'models'))[0], 'manifest.json');
  writeFileSync(path, '{"format":3}');
  expect(await generate(home)).toMatchObject({ status: 1, stderr: expect.stringContaining('Update Foredraft') });
  expect(readFileSync(path, 'utf8')).toBe('{"format":3}');
});

test("auto's record of format 1 is followed", async () => {
  process.env.FOREDRAFT_HOME = storeCopy();
  expect((await autoPreset(options({ memoryLimitMB: 4000 }))).name).toBe('smollm2-1.7b');
  const { format, ...sample } = readSample('auto-1-with-prefill.json');
  writeFileSync(join(process.env.FOREDRAFT_HOME, 'auto.json'), JSON.stringify({ format, ...sample }));
  expect(readRecord()).toEqual(sample);
});

test('verdicts on GPUs of format 1 open whole', () => {
  const sample = readSample('devices-1.json');
  process.env.FOREDRAFT_HOME = folderWith({ 'devices.json': JSON.stringify(sample) });
  expect(readVerdicts()).toEqual(sample.byHardware);
});

test('a model of format 1 with its packed file writes the same, and becomes the sample of format 2', async () => {
  const [migrated, given] = [storeCopy(), storeCopy('store-2')];
  cpSync(join(SAMPLES, 'packed-1'), migrated, { recursive: true });
  for (const home of [migrated, given])
    expect((await generate(home)).lines[0].tokens).toEqual(readSample('model-1-output.json').tokens);
  const [made, sample] = [migrated, given].map((home) =>
    readFileSync(join(home, 'models/tiny-e7fd94e33f-int4/tiles.bin')),
  );
  expect(made.equals(sample)).toBe(true);
});

test('experience of format 1 opens whole, a damaged file is replaced, and a later one is kept', () => {
  const { format, ...sample } = readSample('experience-1.json');
  expect([format, new ExperienceFile(join(SAMPLES, 'experience-1.json')).read()]).toEqual([1, sample]);
  for (const [content, expected] of [
    ['{"form', 1],
    ['{"format":2}', 2],
  ]) {
    const file = new ExperienceFile(join(folderWith({ 'e.json': content }), 'e.json'));
    expect(file.read()).toBeUndefined();
    file.write(sample);
    expect(JSON.parse(readFileSync(file.path, 'utf8')).format).toBe(expected);
  }
});

test('a calibration of format 1 opens whole', () => {
  expect(calibrationFile(join(SAMPLES, 'calibration-1.json')).read()).toEqual({ seen: 41.5, expected: 30.25 });
});

test("a calibration is stored as two numbers for each model, and a benchmark's is not stored", () => {
  const home = (process.env.FOREDRAFT_HOME = folderWith());
  for (const [calibrations, model] of [
    [new Calibrations(), '/home/me/coder'],
    [new Calibrations(false), 'benchmarked'],
  ]) {
    calibrations.of(model).observe(0.75, false);
    calibrations.of('unused');
    calibrations.save();
  }
  const stored = readdirSync(join(home, 'calibration')).map((name) =>
    readFileSync(join(home, 'calibration', name), 'utf8'),
  );
  expect(stored).toEqual(['{"format":1,"seen":1,"expected":0.25}']);
  expect(new Calibrations().of('/home/me/coder').misses).toEqual({ seen: 1, expected: 0.25 });
});

test('experience is written when the command line ends, and built on by the next run', async () => {
  const home = storeCopy();
  const learnt = async () => {
    await generate(home);
    return new ExperienceFile(join(home, 'experience', readdirSync(join(home, 'experience'))[0]));
  };
  const file = await learnt();
  file.write({ ...file.read(), chanceWeights: { 'from the first run': 1 } });
  expect((await learnt()).read().chanceWeights['from the first run']).toBe(1);
});

test("the editor's figures of format 1 open whole, and later ones are kept", async () => {
  const sample = readSample('history-1.json');
  expect(new History({ get: () => sample }).all).toMatchObject({ entries: sample.entries, shown: 3, taken: 2 });
  const later = readSample('history-1-with-edits.json');
  expect(new History({ get: () => later }).all).toMatchObject({ shown: 3, editsShown: 5, editsTaken: 4 });
  const writes = [];
  await new History({ get: () => ({ format: 2 }), update: (...args) => writes.push(args) }).reset();
  expect(writes).toEqual([]);
});

test('a datastore, Medusa heads and skipped blocks of format 1 open whole', async () => {
  const home = storeCopy();
  cpSync(join(SAMPLES, 'drafters-1'), home, { recursive: true });
  const flags = [
    'generate',
    '--stdin',
    '--model',
    'sample/tiny',
    '--weights',
    'int4',
    '--draft-length',
    '3',
    '--drafters',
  ];
  for (const drafter of ['datastore', 'medusa', 'self']) {
    const { stderr, lines } = await foredraft([...flags, drafter], {
      input: [{ prompt: 'def total(orders):', maxTokens: 40 }],
      env: { FOREDRAFT_HOME: home },
    });
    expect([stderr, lines[0].stats.byDrafter[drafter].accepted > 0], drafter).toEqual(['', true]);
  }
  const [path] = readdirSync(join(home, 'heads')).map((name) => join(home, 'heads', name, 'heads.json'));
  writeFileSync(path, '{"format":2}');
  const run = (drafters) => foredraft([...flags, drafters], { env: { FOREDRAFT_HOME: home } });
  expect(await run('medusa')).toMatchObject({ status: 1, stderr: expect.stringContaining('Update Foredraft') });
  expect([(await run('auto')).status, readFileSync(path, 'utf8')]).toEqual([0, '{"format":2}']);
});

test('a write that fails leaves no temporary file', () => {
  const folder = folderWith();
  mkdirSync(join(folder, 'taken', 'inside'), { recursive: true });
  expect(() => writeAtomically(join(folder, 'taken'), 'new')).toThrow();
  expect(readdirSync(folder)).toEqual(['taken']);
});
