import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { changeRecord } from '../../extension/install/auto/record';
import { localModels } from '../../extension/install/local-models';
import { folderWith } from '../support/files';
import { ggufFile, ollamaFiles } from '../support/gguf';
import { checkpoint, options } from '../support/models';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));

test('the usable models of other programs are listed, a base model that infills first', async () => {
  const bytes = readFileSync(ggufFile());
  const plain = Buffer.from(bytes.toString('latin1').replace('<|fim_middle|>', '<|fim_middlE|>'), 'latin1');
  const files = ['config.json', 'tokenizer.json', 'model.safetensors'];
  const parts = [1, 2].map((part) => `granite-Q4_0-0000${part}-of-00002`);
  const home = folderWith({
    ...under('ollama', { ...ollamaFiles('library/coder/1b-instruct'), ...ollamaFiles('library/coder/1b-base') }),
    '.lmstudio/models/me/plain/plain.gguf': plain,
    '.lmstudio/models/me/other.gguf': Buffer.from(bytes.toString('latin1').replace('granite', 'gemma3n'), 'latin1'),
    '.lmstudio/models/me/cut/cut.gguf': bytes.subarray(0, 9000),
    ...under('llama', Object.fromEntries(parts.map((part) => [`${part}.gguf`, readFileSync(ggufFile(part))]))),
    ...under(
      'hub/models--me--tiny/snapshots/1',
      Object.fromEntries(files.map((name) => [name, readFileSync(`${checkpoint('llama-float32')}/${name}`)])),
    ),
  });
  const variables = {
    HOME: '',
    USERPROFILE: '',
    OLLAMA_MODELS: '/ollama',
    LLAMA_CACHE: '/llama',
    HF_HUB_CACHE: '/hub',
  };
  for (const [name, folder] of Object.entries(variables)) vi.stubEnv(name, home + folder);
  changeRecord({ stepMsPerBillion: 40 });
  const { models: found, refused } = await localModels(options());
  expect(
    found.map(({ name, owner, isInstruct, canInfill, suits }) => [name, owner, isInstruct, canInfill, suits]),
  ).toEqual([
    ['coder:1b-base', 'Ollama', false, true, true],
    ['coder:1b-instruct', 'Ollama', true, true, true],
    [`${parts[0]}.gguf`, 'llama.cpp', true, true, true],
    ['me/tiny', "Hugging Face's cache", false, false, true],
    ['plain.gguf', 'LM Studio', true, false, true],
  ]);
  expect(found[1].source).toBe('ollama:coder:1b-instruct');
  expect(refused.map(({ name, problem }) => [name, problem])).toEqual([
    ['other.gguf', expect.stringMatching(/^the architecture "gemma3n" is not supported/)],
  ]);
});

test("models are found where LM Studio's pointer and setting lead, and where Ollama's service keeps them", async () => {
  const [bytes, chosen] = [readFileSync(ggufFile()), folderWith({ 'me/chosen.gguf': readFileSync(ggufFile()) })];
  const studio = folderWith({
    'models/pointed.gguf': bytes,
    'settings.json': JSON.stringify({ downloadsFolder: chosen }),
  });
  const service = join(folderWith(under('my models', ollamaFiles('library/served/base'))), 'my models');
  const home = folderWith({
    '.lmstudio-home-pointer': `${studio}\r\n`,
    systemctl: `#!/bin/sh\necho 'PATH=/bin "OLLAMA_MODELS=${service}"'`,
  });
  chmodSync(join(home, 'systemctl'), 0o755);
  for (const name of ['HOME', 'PATH', 'LLAMA_CACHE', 'HF_HUB_CACHE']) vi.stubEnv(name, home);
  vi.stubEnv('OLLAMA_MODELS', '');
  expect((await localModels(options())).models.map(({ name }) => name).sort()).toEqual([
    'chosen.gguf',
    'pointed.gguf',
    'served:base',
  ]);
});
