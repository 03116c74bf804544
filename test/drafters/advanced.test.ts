// The advanced drafters, through the command line, on SmolLM2-135M.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { DRAFTERS } from '../../extension/drafters/ranked';
import { Engine } from '../../extension/engine/engine';
import { PassCosts } from '../../extension/speculation/controller/pass-costs';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, installed, options, REAL_HOME, SMOLLM2, tinyEngine } from '../support/models';

const HOME = process.env.FOREDRAFT_HOME;
const input = [{ prompt: 'def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    return', maxTokens: 20 }];
const generate = (...flags) => foredraft(['generate', '--stdin', '--model', SMOLLM2, ...flags], { input });
let plain;
beforeAll(async () => {
  cpSync(join(REAL_HOME, 'models'), join(HOME, 'models'), { recursive: true });
  [plain] = (await generate('--drafters', 'none')).lines;
});

test('a datastore is built without secrets or copies, is used unasked, and is refused for another tokenizer', async () => {
  const text = `${input[0].prompt}${plain.text}\n`;
  const folder = folderWith({
    'a.py': text,
    'copy/a.py': text,
    'b.py': 'x = 1\r\n',
    '.env': 'TOKEN=1\n',
    '.gitignore': 'out\n',
    'out/c.py': 'y',
  });
  const built = JSON.parse((await foredraft(['datastore', 'build', folder, '--model', SMOLLM2, '--json'])).stdout);
  expect(built.files).toBe(3); // with .gitignore itself
  const [{ tokens, stats }] = (await generate('--drafters', 'datastore', '--draft-length', '8')).lines;
  expect([tokens, stats.passes]).toEqual([plain.tokens, 3]);
  expect((await generate()).lines[0].stats.byDrafter).toHaveProperty('datastore');
  expect(await foredraft(['generate', '--stdin', '--model', checkpoint(), '--datastore', built.path])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`made for the tokenizer of ${SMOLLM2}`),
  });
  const mine = join(folder, 'b.py');
  expect(await foredraft(['datastore', 'build', folder, '--model', SMOLLM2, '--output', mine])).toMatchObject({
    status: 2,
  });
  expect(readFileSync(mine, 'utf8')).toBe('x = 1\r\n');
});

test('self searches once for a quarter of the weights to skip, and drafts without changing the output', async () => {
  const first = await generate('--drafters', 'self', '--draft-length', '3');
  expect(first.stderr).toMatch(/self skips 2[5-9]% of the weights/);
  expect(first.lines[0].tokens).toEqual(plain.tokens);
  expect(first.lines[0].stats.byDrafter.self.accepted).toBeGreaterThan(4);
  expect(readdirSync(join(HOME, 'skips'))).toHaveLength(1);
  const sampling = ['--temperature', '0.9', '--seed', '3'];
  const second = await generate('--drafters', 'context,self', ...sampling);
  expect([second.stderr, second.lines[0].tokens]).toEqual([
    '',
    (await generate('--drafters', 'none', ...sampling)).lines[0].tokens,
  ]);
});

test('under a memory limit the model is streamed, with the same output', async () => {
  const limit = ['--weights', 'float32', '--memory-limit', '750', '--context-tokens', '64'];
  const { stderr, lines } = await generate(...limit, '--draft-model', SMOLLM2, '--draft-weights', 'int4');
  expect(stderr).toMatch(/of its 30 layers are read from the disk/);
  expect(lines[0].tokens).toEqual((await generate('--weights', 'float32', '--drafters', 'none')).lines[0].tokens);
});

test('where a streamed pass is slow, a wide tree gives many tokens a pass', async () => {
  const folders = { targetFolder: await installed(SMOLLM2, 'float32'), draftFolder: await installed(SMOLLM2, 'int4') };
  const engine = await Engine.open(folders, options({ memoryLimitMB: 750, contextTokens: 64, drafters: ['model'] }));
  await engine.wakeDraftModel();
  // The costs are those of a slow disk, whatever this machine has.
  vi.spyOn(PassCosts.prototype, 'observe').mockImplementation(() => {});
  engine.models.scheduler.target.costs.fit(5000, 48, 5200);
  engine.generator.speculator.drafters.model.runner.costs.fit(10, 12, 15);
  const request = { prompt: { segments: [input[0].prompt], heal: false }, maxTokens: 20, sampling: { temperature: 0 } };
  const { tokens, stats } = await engine.generator.generate(request);
  expect(tokens.length / stats.passes).toBeGreaterThanOrEqual(6);
  expect(stats.drafted / stats.passes).toBeGreaterThan(24); // the most that a resident model drafts
  await engine.close();
});

test('each drafter that looks tokens up goes by the name of its descriptor', async () => {
  const engine = await tinyEngine({
    drafters: DRAFTERS.filter((drafter) => 'create' in drafter).map(({ name }) => name),
  });
  expect(engine.generator.speculator.drafters.lookups.map(({ name }) => name)).toEqual(engine.options.drafters);
});
