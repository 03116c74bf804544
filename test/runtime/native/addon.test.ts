import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openFolder } from '../../../extension/install/checkpoint/folder';
import { WeightsWriter } from '../../../extension/install/quantization/weights-writer';
import { chooseKernels, STOCK, testKernels } from '../../../extension/runtime/kernels';
import { addon, openNativeSession } from '../../../extension/runtime/native/addon';
import { OnnxWriter } from '../../../extension/runtime/onnx-writer';
import { chainPass } from '../../../extension/speculation/model';
import { folderWith } from '../../support/files';
import { load, logitsAfter, sequenceOf } from '../../support/logits';
import { checkpoint, TINY } from '../../support/models';
import { seeded } from '../../support/random';

test('the self-test takes the fastest instruction set', () => {
  expect(chooseKernels('auto')).toEqual({ instructionSet: addon().instructionSets()[0] });
  expect(chooseKernels('stock')).toEqual({});
});

test.each([
  ['need a processor with AVX2 or NEON dotprod', () => ({ instructionSets: () => [] })],
  ['AVX2 operators fail their self-test', () => ({ instructionSets: () => ['AVX2'], fingerprint: (name) => name })],
  [
    'do not load (no such file)',
    () => {
      throw new Error('no such file\nand more');
    },
  ],
])('the stock operators take over where ours %s', (reason, loadAddon) => {
  expect(testKernels(loadAddon)).toEqual({ reason: expect.stringContaining(reason) });
});

test.each(TINY)('every instruction set stores the matrices of %s as the TypeScript does', async (name) => {
  const { weight } = openFolder(checkpoint(name)).layers[0].projections.down;
  const [outputs, inputs] = weight.shape;
  const stored = async (kernels) => {
    const random = seeded(1);
    const around1 = (length) => Float32Array.from({ length }, () => 0.5 + random.next());
    const profile = { mean: around1(inputs), variance: around1(inputs) };
    const source = { weight, columnScales: around1(inputs), rowScales: around1(outputs), profile };
    const path = join(folderWith(), 'weights.bin');
    const writer = new WeightsWriter(path, { kernels });
    for (const [bits, block] of [
      [4, 32],
      [8, 32],
      [8, 64],
      [32, 1],
    ])
      await writer.addMatrix(`${bits} ${block}`, source, { bits, block });
    writer.close();
    return readFileSync(path);
  };
  const expected = await stored(STOCK);
  for (const instructionSet of addon().instructionSets())
    expect((await stored({ instructionSet })).equals(expected), instructionSet).toBe(true);
});

test.each([
  ['outside the cache', (inputs) => (inputs.pageTables.data[0] = 1 << 20)],
  ['outside its mask', (inputs) => (inputs.places.data[2] = 0)],
  ['outside its page table', (inputs) => (inputs.places.data[0] = 50)],
])('a row that would lie %s is refused', async (message, damage) => {
  const model = await load('qwen2-tied', 'int8');
  const sequence = await sequenceOf(model, [1, 2, 3]);
  const prepare = model.backend.prepare.bind(model.backend);
  model.backend.prepare = (parts) => {
    const tensors = prepare(parts);
    damage(tensors.inputs);
    return tensors;
  };
  await expect(model.pass(sequence, chainPass([4], 1))).rejects.toThrow(message);
});

test('too few weights, a second pass at once and a released session are refused', async () => {
  const graph = new OnnxWriter();
  const inputs = [graph.input('rows', 'float32'), '', '', graph.input('tiles', 'uint8')];
  graph.output(
    graph.node('foredraft.Linear', inputs, 'out', {
      bits: [4n],
      superBlocks: [0n],
      outputs: [32n],
      gated: 0n,
      epsilon: 0,
    }),
    'float32',
  );
  const session = openNativeSession(graph, { folder: folderWith(), threads: 1, ...chooseKernels('auto') });
  const row = () => ({ data: new Float32Array(32), dims: [1, 1, 32] });
  const run = () => session.run({ rows: row(), tiles: { data: new Uint8Array(100), dims: [100] } }, { out: row() });
  const [first, second] = await Promise.allSettled([run(), run()]);
  expect(first.reason.message).toContain('too few weights');
  expect(second.reason.message).toContain('one pass at a time');
  await session.release();
  await expect(run()).rejects.toThrow('released');
});

test('tensors with random values, sizes and shapes give a result or an error, and never a crash', async () => {
  const model = await load('qwen2-tied', 'int8');
  const random = seeded(9);
  const run = model.session.run.bind(model.session);
  const damages = [
    ({ data }) =>
      (data[random.below(data.length)] = (data instanceof BigInt64Array ? BigInt : Number)(
        random.pick([-1, 0, 17, 999, 2 ** 31 - 1, -(2 ** 31)]),
      )),
    (tensor) => (tensor.data = tensor.data.subarray(1 + random.below(tensor.data.length))),
    (tensor) => (tensor.dims = tensor.dims.map((size) => random.pick([size, 0, 1, -1, size + 1, 2 ** 40]))),
    (tensor) => (
      (tensor.data = tensor.data.subarray(0, tensor.data.length / tensor.dims.at(-1))),
      (tensor.dims = tensor.dims.with(-1, 1))
    ),
    (tensor) => (tensor.data = random.pick([new Float64Array(4), new Uint8Array(0), 'text', undefined])),
  ];
  model.session.run = (inputs, outputs) => {
    random.pick(damages)(random.pick([...Object.values(inputs), ...Object.values(outputs)]));
    return run(inputs, outputs);
  };
  let refusals = 0;
  for (let round = 0; round < 600; round++)
    await model.pass(model.createSequence(), chainPass([4, 5, 6], 2)).catch(() => refusals++);
  expect(refusals).toBeGreaterThan(300);
  model.session.run = run;
  expect(await logitsAfter(model, [4, 5])).toEqual(await logitsAfter(await load('qwen2-tied', 'int8'), [4, 5]));
});
