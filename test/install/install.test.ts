import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { install } from '../../extension/install/install';
import { listModels } from '../../extension/install/model-store';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { ggufCopy } from '../support/gguf';
import { checkpoint, checkpointCopy } from '../support/models';
import { standInHub } from '../support/stand-in-hub';

let hub;
let home;
beforeEach(async () => {
  hub = await standInHub({ 'o/tied': checkpoint(), 'HuggingFaceTB/SmolLM2-360M': checkpoint() });
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('FOREDRAFT_HOME', (home = folderWith()));
});
afterEach(() => {
  hub.close();
  vi.unstubAllEnvs();
});

const generate = (model, more = {}) =>
  foredraft(['generate', '--stdin', '--model', model], { input: [{ prompt: 'def', maxTokens: 4 }], ...more });

test('a missing model is fetched and its checkpoint deleted; after that nothing touches the network', async () => {
  const first = await generate('o/tied');
  expect(first.stderr).toMatch(/downloading[^]*converting/);
  expect(readdirSync(join(home, 'downloads'))).toEqual([]);
  hub.requests.length = 0;
  expect((await generate('o/tied')).lines[0].tokens).toEqual(first.lines[0].tokens);
  expect(hub.requests).toEqual([]);
});

test('two installs at once download once', async () => {
  const runs = await Promise.all([1, 2].map(() => foredraft(['models', 'pull', 'o/tied'])));
  expect(runs.map(({ status }) => status)).toEqual([0, 0]);
  expect(hub.requests.filter(({ isStorage }) => isStorage)).toHaveLength(1);
});

test('a kill during conversion leaves no model, and the next install goes through', async () => {
  mkdirSync(join(home, 'models'));
  let watcher;
  const onStart = (child) => (watcher = watch(join(home, 'models'), () => child.kill('SIGKILL')));
  expect((await foredraft(['models', 'pull', 'o/tied'], { onStart })).status).not.toBe(0);
  watcher.close();
  expect(listModels()).toEqual([]);
  for (const lock of readdirSync(join(home, 'locks'))) utimesSync(join(home, 'locks', lock), 1, 1); // as half a minute later
  expect((await generate('o/tied')).status).toBe(0);
  expect(readdirSync(join(home, 'models'))).toHaveLength(1);
});

test.skipIf(process.platform === 'win32')('a disk that fills up is named, and leaves no model', () => {
  // A limit on file size makes writes fail as a full disk does, once its signal is handled.
  const args = [
    process.execPath,
    '--import=data:text/javascript,process.on("SIGXFSZ",()=>{})',
    'dist/cli.js',
    'models',
    'pull',
    checkpoint(),
    '--weights',
    'float32',
  ];
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 100; exec "$@"', 'sh', ...args], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('is full')]);
  expect(readdirSync(join(home, 'models'))).toEqual([]);
});

test('a model too large for the machine is refused before its download', async () => {
  const huge = await standInHub({
    'o/huge': checkpointCopy('qwen2-tied', {
      hidden_size: 65536,
      num_attention_heads: 512,
      num_hidden_layers: 512,
      layer_types: null,
    }),
  });
  await expect(
    install({ source: 'o/huge', weights: 'auto' }, { threads: 1, hub: { endpoint: huge.url } }),
  ).rejects.toThrow(/needs .* GB of memory/);
  expect(huge.requests.filter(({ isStorage }) => isStorage)).toEqual([]);
  huge.close();
});

test('a catalog model that does not give the known answer is not installed', async () => {
  await expect(install({ source: 'HuggingFaceTB/SmolLM2-360M', weights: 'auto' }, { threads: 1 })).rejects.toThrow(
    'gives a wrong answer',
  );
  expect(listModels()).toEqual([]);
});

test('a changed byte is noticed, and a pull repairs it; a truncated model is installed again', async () => {
  const { lines } = await generate('o/tied');
  const path = join(listModels()[0].folder, 'tiles.bin');
  writeFileSync(path, readFileSync(path).fill(7, 999, 1000));
  expect(await generate('o/tied')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/has changed.*models pull/),
  });
  expect(await foredraft(['doctor'])).toMatchObject({ status: 1, stdout: expect.stringContaining('PROBLEM') });
  await foredraft(['models', 'pull', 'o/tied']);
  expect((await generate('o/tied')).lines[0].tokens).toEqual(lines[0].tokens);
  truncateSync(path, 10);
  expect((await generate('o/tied')).lines[0].tokens).toEqual(lines[0].tokens);
});

test('a folder may have spaces, other letters, ~ and links, is converted again when it changes, and survives removal', async () => {
  const user = folderWith();
  const folder = join(user, 'my modèles 模型');
  renameSync(checkpointCopy(), folder);
  symlinkSync(folder, join(user, 'link'));
  const env = { HOME: user, USERPROFILE: user, FOREDRAFT_HOME: '~/störe 库' };
  const converts = async (name) => {
    const { status, stderr } = await generate(name, { env });
    expect(status).toBe(0);
    return stderr.includes('converting');
  };
  expect([await converts('~/my modèles 模型'), await converts('~/link')]).toEqual([true, false]);
  utimesSync(join(folder, 'model.safetensors'), 1, 1);
  expect(await converts(folder)).toBe(true);
  expect((await foredraft(['models', 'remove', '~/link'], { env })).status).toBe(0);
  expect([readdirSync(join(user, 'störe 库', 'models')), existsSync(join(folder, 'model.safetensors'))]).toEqual([
    [],
    true,
  ]);
});

test.each([300, 20_000])(
  'a GGUF or safetensors file whose last %i bytes are zeros is refused as damaged',
  async (count) => {
    const zeroed = (bytes) => bytes.fill(0, bytes.length - count);
    const folder = checkpointCopy();
    writeFileSync(join(folder, 'model.safetensors'), zeroed(readFileSync(join(folder, 'model.safetensors'))));
    for (const source of [ggufCopy(zeroed), folder])
      await expect(install({ source, weights: 'auto' }, { threads: 1 })).rejects.toThrow(
        /is damaged: .* ends in zeros/,
      );
  },
);
