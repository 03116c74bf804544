// Matrices of each of ggml's types, made of the blocks whose values llama.cpp gave, go through the tiles and the operators.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bytesOf, encodingOf, readValues } from '../../../extension/install/checkpoint/tensor';
import { WeightsWriter } from '../../../extension/install/quantization/weights-writer';
import { addon, openNativeSession } from '../../../extension/runtime/native/addon';
import { OnnxWriter } from '../../../extension/runtime/onnx-writer';
import { Embedding } from '../../../extension/runtime/weights/embedding';
import { stockWeightsOf } from '../../../extension/runtime/weights/stock-copy';
import { range } from '../../../extension/speculation/model';
import { folderWith } from '../../support/files';
import { GGUF_FOLDER } from '../../support/gguf';
import { seeded } from '../../support/random';

const [OUTPUTS, INPUTS, ROWS] = [64, 1536, 5];
const BLOCKS = JSON.parse(readFileSync(join(GGUF_FOLDER, 'blocks.json'), 'utf8'));

async function stored(dtype) {
  const [random, two] = [seeded(1), Buffer.from(BLOCKS[dtype].bytes, 'hex')];
  const { values, bytes, kept } = encodingOf({ dtype });
  const drawn = range(0, (OUTPUTS * INPUTS) / values).map(() =>
    two.subarray(bytes * random.below(2)).subarray(0, bytes),
  );
  const folder = folderWith({ blocks: Buffer.concat(drawn) });
  const weight = { path: join(folder, 'blocks'), dtype, shape: [OUTPUTS, INPUTS], offset: 0, factor: 0.5 };
  const writer = new WeightsWriter(join(folder, 'tiles.bin'), 'tiles');
  await writer.addMatrix('matrix', { weight }, kept);
  writer.close();
  return { folder, weight, tensors: writer.tensors, expected: readValues(weight, 0, OUTPUTS * INPUTS) };
}

function rowsOf(folder, tensors) {
  const matrix = new Embedding(folder, tensors, 'matrix');
  const values = matrix.lookUp(range(0, OUTPUTS));
  matrix.close();
  return values;
}
const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

describe.each(['Q4_1', 'Q5_0', 'Q5_1', 'Q4_K', 'Q5_K', 'Q6_K'])('%s', (dtype) => {
  test("keeps its values exactly, within a tenth of the file's size", async () => {
    const { folder, weight, tensors, expected } = await stored(dtype);
    expect(rowsOf(folder, tensors).every((value, at) => value === expected[at])).toBe(true);
    expect(tensors.matrices.matrix.tiles.length / bytesOf(weight)).toBeLessThan(1.1);
  });

  test('is rounded to 8 bits for the stock operators', async () => {
    const { folder, tensors, expected } = await stored(dtype);
    const copy = await stockWeightsOf(folder, tensors);
    const errors = rowsOf(copy.folder, copy.tensors).map((value, at) => value - expected[at]);
    copy.remove();
    expect(largest(errors) / largest(expected)).toBeLessThan(1 / 250);
  });

  test.each(addon().instructionSets())('gives the product of those values on %s', async (instructionSet) => {
    const { folder, tensors, expected } = await stored(dtype);
    const { bits, superBlock, tiles } = tensors.matrices.matrix;
    const graph = new OnnxWriter();
    const operands = [
      graph.input('input', 'float32'),
      '',
      '',
      graph.stored('tiles', 'uint8', [tiles.length], 'tiles.bin', tiles),
    ];
    const attributes = {
      bits: [BigInt(bits)],
      superBlocks: [BigInt(superBlock)],
      outputs: [BigInt(OUTPUTS)],
      gated: 0n,
      epsilon: 0,
    };
    graph.output(graph.node('foredraft.Linear', operands, 'output', attributes), 'float32');
    // Each block has a 127, so rounding loses nothing.
    const random = seeded(2);
    const input = Float32Array.from({ length: ROWS * INPUTS }, (_, at) =>
      at % 32 === 7 ? 127 : random.below(255) - 127,
    );
    const output = new Float32Array(ROWS * OUTPUTS);
    const session = openNativeSession(graph, { folder, threads: 1, instructionSet });
    await session.run(
      { input: { data: input, dims: [1, ROWS, INPUTS] } },
      { output: { data: output, dims: [1, ROWS, OUTPUTS] } },
    );
    await session.release();
    const exact = output.map((_, at) =>
      range(0, INPUTS).reduce(
        (sum, i) => sum + input[Math.floor(at / OUTPUTS) * INPUTS + i] * expected[(at % OUTPUTS) * INPUTS + i],
        0,
      ),
    );
    expect(largest(output.map((value, at) => value - exact[at])) / largest(exact)).toBeLessThan(1e-5);
  });
});
