// A few steps of each script on a tiny model. The first run installs PyTorch into .cache/, where it stays.
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { Engine } from '../../extension/engine/engine';
import { choosePrompts } from '../../extension/training/prompts';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, checkpointCopy, installed, options, tokenizerIn } from '../support/models';

const CODE = resolve('extension/speculation');
const MODEL = ['--model', checkpoint(), '--threads', '1'];
const WORK = join(process.env.FOREDRAFT_HOME, 'training');
const hasPython = !process.env.FOREDRAFT_SKIP_TRAINING;
const train = (what, more = [], rest?) =>
  foredraft(['train', what, CODE, ...MODEL, '--passages', '24', '--json', ...more], rest);
const generate = async (flags) =>
  (await foredraft(['generate', '--stdin', ...MODEL, ...flags], { input: [{ prompt: 'export class', maxTokens: 60 }] }))
    .lines[0];

beforeAll(() => {
  const environment = resolve('.cache/training-environment');
  for (const folder of [environment, WORK]) mkdirSync(folder, { recursive: true });
  symlinkSync(environment, join(WORK, 'environment'), 'junction');
});

test.runIf(hasPython)(
  'heads are trained, survive a stop, and draft without changing the output',
  { timeout: 1_200_000 },
  async () => {
    const stop = (child) =>
      child.stderr.on('data', (text) => /training: (\d+) of \1,/.test(text) && stopOnceSaved(child));
    const isSaved = () => readdirSync(WORK).some((name) => existsSync(join(WORK, name, 'progress.pt')));
    const stopOnceSaved = (child) => vi.waitUntil(isSaved, { timeout: 20_000, interval: 1 }).then(() => child.kill());
    const stopped = await train('medusa', ['--epochs', '10'], { onStart: stop });
    expect(stopped).toMatchObject({ status: 1, stderr: expect.stringContaining('goes on where it stopped') });
    const { stdout, stderr } = await train('medusa', ['--epochs', '10']);
    expect(stderr).toContain('resuming after step');
    expect(stderr).not.toContain('writing:');
    const { heads, heldOutTokens } = JSON.parse(stdout);
    expect([heads.length, heldOutTokens]).toEqual([3, 3 * 96]);
    expect(heads[0].top1).toBeGreaterThan(0.1); // by chance, 1 in 500

    const [plain, drafted] = [
      await generate(['--drafters', 'none']),
      await generate(['--drafters', 'medusa', '--draft-length', '3']),
    ];
    expect(drafted.tokens).toEqual(plain.tokens);
    expect(drafted.stats.byDrafter.medusa.accepted).toBeGreaterThan(0);
    const engine = await Engine.open({ targetFolder: await installed('qwen2-tied', 'int8') }, options());
    expect(engine.drafterStates()).toContainEqual({ name: 'medusa', state: 'active' });
  },
);

test.runIf(hasPython)(
  'a tuned draft model agrees more with its target, and loads as any checkpoint does',
  { timeout: 1_200_000 },
  async () => {
    const output = join(folderWith(), 'tuned');
    const { before, after } = JSON.parse(
      (
        await train('draft', [
          '--draft-model',
          checkpointCopy('qwen2-tied', { rms_norm_eps: 0.3 }),
          '--epochs',
          '30',
          '--output',
          output,
        ])
      ).stdout,
    );
    expect(after).toBeGreaterThan(before);
    const drafted = await generate(['--draft-model', output, '--drafters', 'model', '--draft-length', '2']);
    expect([drafted.tokens, drafted.stats.drafted > 0]).toEqual([
      (await generate(['--drafters', 'none'])).tokens,
      true,
    ]);
  },
);

test('what cannot work is refused before anything is trained', async () => {
  const taken = folderWith({ 'mine.txt': 'keep' });
  for (const [run, status, words] of [
    [train('draft', ['--draft-model', checkpoint(), '--output', taken]), 2, 'is not empty'],
    [train('draft', ['--output', join(taken, 'new')]), 2, 'has no draft model'],
    [foredraft(['train', 'medusa', taken, ...MODEL]), 2, 'at least two source files'],
    [train('medusa', [], { env: { FOREDRAFT_PYTHON: join(taken, 'python') } }), 1, 'Training needs Python'],
  ])
    expect(await run).toMatchObject({ status, stderr: expect.stringContaining(words) });
  expect(readdirSync(taken)).toEqual(['mine.txt']);
});

test('held-out prompts come from files that give no training prompt', async () => {
  const tokenizer = tokenizerIn(await installed('qwen2-tied'));
  const files = [...'abcdefghijkl'].map((letter) => ({ text: `${letter} ${letter}\n`.repeat(900), digest: letter }));
  const { training, heldOut } = choosePrompts(files, 100, tokenizer);
  const lettersOf = (prompts) => new Set(prompts.map((tokens) => tokenizer.bytesOf(tokens).trim()[0]));
  expect([lettersOf(training).size, lettersOf(heldOut).size, lettersOf([...training, ...heldOut]).size]).toEqual([
    10, 2, 12,
  ]);
});
