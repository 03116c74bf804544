// The files and blocks come from llama.cpp's own tools, by models/make_gguf_references.py.
import { copyFileSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../../extension/errors';
import { readValues } from '../../../extension/install/checkpoint/tensor';
import { downloadFacts } from '../../../extension/install/download';
import { openGguf } from '../../../extension/install/gguf/checkpoint';
import { vocabularyOf } from '../../../extension/install/gguf/vocabulary';
import { install } from '../../../extension/install/install';
import { listModels } from '../../../extension/install/model-store';
import { installedFolder } from '../../../extension/install/plan';
import { sourceOf } from '../../../extension/install/sources';
import { readManifest } from '../../../extension/model/manifest';
import { readStoredModel, requireSameTokenizer } from '../../../extension/model/stored-model';
import { textOf, Tokenizer } from '../../../extension/model/tokenizer';
import { OnnxModel } from '../../../extension/runtime/model';
import { Embedding } from '../../../extension/runtime/weights/embedding';
import { extend, range } from '../../../extension/speculation/model';
import { folderWith } from '../../support/files';
import { GGUF_FOLDER, ggufCopy, ggufFile, ollamaFiles } from '../../support/gguf';
import { BACKENDS } from '../../support/logits';
import { installed, references, tokenizerIn } from '../../support/models';
import { seeded } from '../../support/random';
import { standInHub } from '../../support/stand-in-hub';

const PARTS = ['granite-Q4_0-00001-of-00002', 'granite-Q4_0-00002-of-00002'];
const pull = (name, weights = 'auto', more = {}) =>
  install({ source: sourceOf(name), weights }, { threads: 1, ...more });
const weightsOf = (folder) => readManifest(folder).files['tiles.bin'];
afterEach(() => vi.unstubAllEnvs());

async function logitsOf(folder, tokens, kernels?) {
  const model = await OnnxModel.load(folder, { threads: 1, kernels });
  const rows = (await extend(model, model.createSequence(), tokens, tokens.length)).map((row) => row.slice());
  await model.release();
  return rows;
}

const blocks = Object.entries(JSON.parse(readFileSync(join(GGUF_FOLDER, 'blocks.json'), 'utf8')));
test.each(blocks)('%s has the values that llama.cpp reads', (dtype, { bytes, values }) => {
  const expected = new Float32Array(Uint8Array.from(Buffer.from(values, 'hex')).buffer);
  const path = join(folderWith({ blocks: Buffer.from(bytes, 'hex') }), 'blocks');
  const found = readValues({ path, dtype, shape: [2, expected.length / 2], offset: 0 }, 0, expected.length);
  expect([...found].map((value) => value + 0)).toEqual([...expected].map((value) => value + 0));
});

test.each([
  ['llama-float32', 'f32'],
  ['qwen2-tied', 'bf16'],
  ['qwen3', 'bf16'],
  ['granite', 'f16'],
])('%s as %s gives the logits of transformers', async (name, type) => {
  const { tokens, logits } = references()[name];
  const rows = await logitsOf(await pull(ggufFile(`${name}-${type}`), 'float32'), tokens);
  const errors = logits.flatMap((row, i) => row.map(([token, logit]) => Math.abs(rows[i][token] - logit)));
  expect(Math.max(...errors)).toBeLessThan(1e-3);
});

test("its tokenizer is the checkpoint's, so either may draft for the other", async () => {
  const folder = await pull(ggufFile('qwen2-tied-bf16'));
  const tokenizer = tokenizerIn(folder);
  for (const { text, ids } of references()['qwen2-tied'].texts) expect(tokenizer.encode(text.normalize())).toEqual(ids);
  expect(tokenizer.controlIds).toEqual(tokenizerIn(await installed('qwen2-tied')).controlIds);
  requireSameTokenizer(readStoredModel(folder), await installed('qwen2-tied'));
});

test('a user-defined token is text unless it is shaped like a control token', () => {
  const entries = {
    model: 'gpt2',
    pre: 'gpt-2',
    tokens: ['f', 'r', 'ü', '<hole>'],
    token_type: [1, 1, 4, 4],
    merges: [],
  };
  const metadata = Object.fromEntries(Object.entries(entries).map(([key, value]) => [`tokenizer.ggml.${key}`, value]));
  const folder = folderWith({ 'tokenizer.json': JSON.stringify(vocabularyOf(metadata, 'file').tokenizerJson()) });
  const tokenizer = Tokenizer.read(folder, { vocabularySize: 4 });
  expect([tokenizer.encode('für'), textOf(tokenizer.bytesOf([0, 2, 3]))]).toEqual([[0, 2, 1], 'fü']);
});

test('a file keeps its source once it is deleted, and a file named like an owner hides no hub id', () => {
  const path = ggufCopy();
  rmSync(path);
  vi.spyOn(process, 'cwd')
    .mockReturnValueOnce(join(path, '../..'))
    .mockReturnValueOnce(folderWith({ Qwen: '' }));
  expect([sourceOf(`${basename(dirname(path))}/model.gguf`), sourceOf('Qwen/Coder')]).toEqual([path, 'Qwen/Coder']);
  vi.restoreAllMocks();
});

test.each(['auto', 'int8'])(
  'Q4_0 keeps its levels, and its scales to 16 bits, with the weights %s',
  async (weights) => {
    const folder = await pull(ggufFile(), weights);
    const manifest = readManifest(folder);
    for (const [name, { weight }] of Object.entries((await openGguf(ggufFile())).layers[1].projections)) {
      const { bits, inputs, outputs } = manifest.matrices[`1.${name}`];
      const matrix = new Embedding(folder, manifest, `1.${name}`);
      const stored = matrix.lookUp(range(0, outputs));
      matrix.close();
      const gaps = readValues(weight, 0, inputs * outputs).map((value, i) => Math.abs(value - stored[i]));
      expect([bits, Math.max(...gaps) < 1e-5]).toEqual([weights === 'auto' ? 4 : 8, true]);
    }
    const { tokens } = references().granite;
    const exact = await logitsOf(await pull(ggufFile(), 'float32'), tokens);
    for (const kernels of Object.values(BACKENDS)) {
      const gaps = (await logitsOf(folder, tokens, kernels)).flatMap((row, i) =>
        [...row].map((own, j) => Math.abs(own - exact[i][j])),
      );
      expect(Math.max(...gaps)).toBeLessThan(0.1);
    }
    expect(installedFolder({ source: ggufFile(), weights })).toBe(folder);
  },
);

test('a model whose blocks were widened is converted again where its file is, and is kept where that fails', async () => {
  const source = join(folderWith({ 'model.gguf': readFileSync(ggufFile('granite-Q4_1')) }), 'model.gguf');
  const widened = await pull(source, 'int8');
  const path = join(widened, 'manifest.json');
  writeFileSync(
    path,
    JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), givenWeights: 'int8', keepsBlocks: undefined }),
  );
  renameSync(source, `${source}.away`);
  expect(await pull(source)).toBe(widened);
  renameSync(`${source}.away`, source);
  const fail = () => {
    throw new Error('The disk is full.');
  };
  expect(await pull(source, 'auto', { onProgress: fail })).toBe(widened);
  const folder = await pull(source);
  expect(readManifest(folder).matrices['0.q']).toMatchObject({ bits: 4, superBlock: 1 });
  expect(
    listModels()
      .filter((model) => model.source === source)
      .map((model) => model.folder),
  ).toEqual([folder]);
});

test('a split model is the same model, by any of its parts, and through links as a cache has them', async () => {
  const links = folderWith();
  for (const part of PARTS) symlinkSync(ggufFile(part), join(links, `${part}.GGUF`));
  const whole = weightsOf(await pull(ggufFile()));
  expect(weightsOf(await pull(join(links, `${PARTS[1]}.GGUF`)))).toEqual(whole);
  renameSync(join(links, `${PARTS[1]}.GGUF`), join(links, 'second.gguf'));
  await expect(pull(join(links, `${PARTS[0]}.GGUF`))).rejects.toThrow(`${PARTS[1]}.GGUF is missing`);
  await expect(pull(join(links, 'second.gguf'))).rejects.toThrow('is part 2 of 2');
});

const replacing = (old, text) => (bytes) => bytes.write(text, bytes.indexOf(old));
const atTensor = (name, skipped, number) => (bytes) =>
  bytes.writeUInt32LE(number, bytes.indexOf(name) + name.length + skipped);

test.each([
  ['another architecture', replacing('granite', 'gptneox'), 'the architecture "gptneox" is not supported'],
  ['another pre-tokenizer', replacing('qwen2', 'bloom'), 'the pre-tokenizer "bloom" is not supported'],
  ['another tokenizer', replacing('gpt2', 'bert'), 'the tokenizer "bert" is not supported'],
  ['another type', atTensor('blk.0.ffn_up.weight', 20, 10), 'blk.0.ffn_up.weight is of the type Q2_K'],
  ['a missing tensor', replacing('blk.1.ffn_up', 'blk.7.ffn_up'), 'lacks the tensor blk.1.ffn_up.weight'],
  ['another shape', atTensor('blk.0.ffn_up.weight', 12, 64), 'has shape [64, 64], but metadata gives [96, 64]'],
  ['tensors that overlap', atTensor('blk.1.ffn_up.weight', 24, 0), 'is damaged'],
  ['a missing key', replacing('block_count', 'block_other'), '"block_count"'],
  ['a cut in its weights', (bytes) => bytes.subarray(0, -100), 'is truncated'],
  ['a cut in its header', (bytes) => bytes.subarray(0, 3000), 'is truncated'],
  ['a NaN', (bytes) => bytes.fill(255, bytes.length - 500), 'NaN'],
  ['nothing', () => Buffer.alloc(0), 'is not a GGUF file'],
  ['an LFS pointer', () => Buffer.from('version https://git-lfs.github.com/spec/v1'), 'Git LFS pointer'],
])('a file with %s is refused by name, and left as it is', async (_, change, message) => {
  const path = ggufCopy(change);
  const bytes = readFileSync(path);
  const error = await pull(path).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringContaining(message)]);
  expect([readFileSync(path).equals(bytes), listModels().some(({ source }) => source === path)]).toEqual([true, false]);
});

test('a header with random damage is read, or refused as bad input', async () => {
  const random = seeded(5);
  const original = readFileSync(ggufFile());
  const [path, tensorsAt] = [ggufCopy(), original.indexOf('output_norm.weight')];
  let refusals = 0;
  for (let round = 0; round < 150; round++) {
    const bytes = Buffer.from(original);
    bytes[(round % 2 ? tensorsAt : 0) + random.below(1100)] = [0, 255, 128, random.below(256)][random.below(4)];
    writeFileSync(path, bytes);
    await openGguf(path).catch((error) => (refusals++, expect(error).toBeInstanceOf(InputError)));
  }
  expect(refusals).toBeGreaterThan(50);
});

test("Ollama's models go by its names, and one that was pulled anew is converted again", async () => {
  const root = folderWith({ ...ollamaFiles('library/coder/latest'), ...ollamaFiles('me/Coder/1B') });
  vi.stubEnv('OLLAMA_MODELS', root);
  const whole = weightsOf(await pull(ggufFile()));
  for (const name of ['ollama:coder', 'Ollama:me/coder:1b', 'ollama:models.example/me/Coder:1B'])
    expect(weightsOf(await pull(name))).toEqual(whole);
  await expect(pull('ollama:other')).rejects.toThrow(
    'Ollama has no model other:latest. It has coder:latest, me/Coder:1B.',
  );
  vi.stubEnv(
    'OLLAMA_MODELS',
    folderWith(ollamaFiles('library/coder/latest', readFileSync(ggufFile('qwen2-tied-bf16')))),
  );
  expect(readManifest(await pull('ollama:coder')).architecture.family).toBe('qwen2');
  rmSync(process.env.OLLAMA_MODELS, { recursive: true });
  expect(readManifest(await pull('ollama:coder')).architecture.family).toBe('qwen2');
});

test('a file in a hub repository is installed, and one that cannot run is refused by its header alone', async () => {
  const folder = folderWith({ 'q4/README': '' });
  for (const part of PARTS) copyFileSync(ggufFile(part), join(folder, 'q4', `${part}.gguf`));
  copyFileSync(ggufCopy(replacing('qwen2', 'bloom')), join(folder, 'other.gguf'));
  const server = await standInHub({ 'o/coder-GGUF': folder });
  onTestFinished(server.close);
  const hub = { endpoint: server.url };
  await expect(pull('o/coder-GGUF/other.gguf', 'auto', { hub })).rejects.toThrow('"bloom"');
  expect(server.requests.filter(({ method, headers }) => method === 'GET' && !headers.range)).toEqual([]);
  await expect(pull('o/coder-GGUF', 'auto', { hub })).rejects.toThrow('OWNER/NAME/FILE.gguf');
  const name = `o/coder-GGUF/q4/${PARTS[0]}.gguf`;
  const bytes = PARTS.reduce((sum, part) => sum + readFileSync(ggufFile(part)).length, 0);
  expect(await downloadFacts(name, { hub })).toEqual({ source: name, bytes, licence: 'mit' });
  expect(weightsOf(await pull(name, 'auto', { hub }))).toEqual(weightsOf(await pull(ggufFile())));
});
