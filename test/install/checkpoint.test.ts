import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../extension/errors';
import { openFolder } from '../../extension/install/checkpoint/folder';
import { readSafetensorsIndex } from '../../extension/install/checkpoint/safetensors';
import { readValues } from '../../extension/install/checkpoint/tensor';
import { install } from '../../extension/install/install';
import { listModels } from '../../extension/install/model-store';
import { checkpointCopy } from '../support/models';
import { seeded } from '../support/random';

function expectRefusal(folder, message) {
  expect(() => openFolder(folder)).toThrow(InputError);
  expect(() => openFolder(folder)).toThrow(message);
}

test.each([
  [{ model_type: 'gpt2' }, 'model_type "gpt2" is not supported'],
  [{ architectures: ['Qwen2ForSequenceClassification'] }, 'Qwen2ForSequenceClassification'],
  [{ hidden_act: 'gelu' }, 'hidden_act "gelu"'],
  [{ rope_scaling: { type: 'yarn', factor: 4 } }, 'rope_scaling of type "yarn"'],
  [{ rope_parameters: { rope_type: 'dynamic' } }, 'rope_scaling of type "dynamic"'],
  [{ partial_rotary_factor: 0.5 }, 'partial_rotary_factor'],
  [{ use_sliding_window: true }, 'use_sliding_window'],
  [{ layer_types: ['full_attention', 'sliding_attention'] }, 'sliding_attention'],
  [{ quantization_config: { bits: 4 } }, 'quantization_config'],
  [{ head_dim: 12 }, 'head_dim of 12'],
  [{ num_key_value_heads: 3 }, 'num_key_value_heads 3'],
  [{ hidden_size: 'wide' }, '"hidden_size"'],
  [{ intermediate_size: 128 }, 'has shape [96, 64], but config.json gives [128, 64]'],
  [{ num_hidden_layers: 3 }, 'lacks the tensor model.layers.2'],
  [{ num_hidden_layers: 1 }, 'has the tensor model.layers.1'],
  [{ tie_word_embeddings: false }, 'lacks the tensor lm_head.weight'],
])('a config with %j is refused by name', (changes, message) => {
  expectRefusal(checkpointCopy('qwen2-tied', changes), message);
});

test.each([
  ['cut short', (path) => truncateSync(path, 50_000), 'is truncated'],
  ['empty', (path) => truncateSync(path, 0), 'is truncated'],
  [
    'a Git LFS pointer',
    (path) => writeFileSync(path, 'version https://git-lfs.github.com/spec/v1\noid sha256:00\n'),
    'git lfs pull',
  ],
  ['GGUF under another name', (path) => writeFileSync(path, 'GGUF'.padEnd(100)), 'is a GGUF file'],
  ['GGUF', (path) => (rmSync(path), writeFileSync(`${path}.gguf`, 'GGUF')), 'is a GGUF file'],
  ['a header of 2 EB', (path) => writeFileSync(path, Buffer.alloc(100, 0x20)), 'not a safetensors file'],
])('weights that are %s are refused with the cause', (_, damage, message) => {
  const folder = checkpointCopy();
  damage(join(folder, 'model.safetensors'));
  expectRefusal(folder, message);
});

test.each(['../model.safetensors', '/etc/hostname', 'C:evil', '..\\up', '..'])(
  'the shard name %s is refused',
  (name) => {
    const folder = checkpointCopy('qwen2-sharded');
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map: { a: name } }));
    expectRefusal(folder, 'outside its folder');
  },
);

test('a NaN in the weights stops the install, and leaves nothing behind', async () => {
  const source = checkpointCopy();
  const path = join(source, 'model.safetensors');
  writeFileSync(path, readFileSync(path).fill(0xff, 100_000, 100_004));
  await expect(install({ source, weights: 'int8' }, { threads: 1 })).rejects.toThrow('holds a NaN');
  expect(listModels()).toEqual([]);
});

test('a header with random damage is read or refused as bad input, and nothing else', () => {
  const path = join(checkpointCopy(), 'model.safetensors');
  const original = readFileSync(path);
  const random = seeded(4);
  let refused = 0;
  for (let round = 0; round < 500; round++) {
    const bytes = Buffer.from(original);
    for (let n = 1 + random.below(3); n > 0; n--)
      bytes[random.below(round % 5 ? 2500 : 16)] = random.pick(Buffer.from('0199-[],"e.\0\xff'));
    writeFileSync(path, bytes);
    try {
      for (const tensor of readSafetensorsIndex(path))
        readValues(
          tensor,
          0,
          tensor.shape.reduce((a, b) => a * b, 1),
        );
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(200);
});
