// The stock operators, on the CPU and on a GPU, read rows. They get a copy of the tiles in that layout, for as long as they run.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onExit } from 'signal-exit';
import {
  type MatrixShape,
  ROWS_FILE,
  type StoredMatrix,
  type StoredTensors,
  TILES_FILE,
  weightsFileOf,
} from '../../model/manifest';
import { BLOCK, TILE, tileBytes } from '../../model/tiles';
import { explainedInStore } from '../../store/disk-errors';
import { readExactly } from '../../store/files';
import { storeHome } from '../../store/home';
import { hasEnded } from '../../store/scratch';
import { Scratch } from '../scratch';
import type { Rows } from './packing';
import { rewriteTensors, TensorFile } from './tensor-file';
import { LaneReader } from './unpacking';

export interface StockWeights {
  /** It holds the file of rows. */
  folder: string;
  tensors: StoredTensors;
  remove(): void;
}

/** They have no quick product for ggml's formats, so those are rounded to 8 bits. */
function stockShapeOf({ outputs, inputs, bits, block, superBlock }: MatrixShape): MatrixShape {
  return { outputs, inputs, bits: superBlock ? 8 : bits, block };
}

function roundInto(values: Uint8Array, scales: Float32Array, weights: Float32Array): void {
  for (let block = 0, start = 0; block < scales.length; block++, start += BLOCK) {
    let peak = 0;
    for (let i = start; i < start + BLOCK; i++) peak = Math.max(peak, Math.abs(weights[i]));
    scales[block] = peak / 127;
    for (let i = start, inverse = peak > 0 ? 127 / peak : 0; i < start + BLOCK; i++)
      values[i] = weights[i] * inverse + 128.5;
  }
}

function copyInto(row: Required<Rows>, { levels, scales, zeros }: LaneReader, { bits, block }: MatrixShape): void {
  const { values } = row;
  if (bits === 8) values.fill(128, levels.length).set(levels);
  else for (let i = 0; i < values.length; i++) values[i] = levels[2 * i] | (levels[2 * i + 1] << 4);
  for (let i = 0; i < row.scales.length; i++) {
    const half = (2 * i * block) / BLOCK;
    row.scales[i] = scales[half];
    if (bits === 4) row.zeros[i >> 1] |= zeros[half] << (4 * (i & 1));
  }
}

function unpackRows(source: number, matrix: StoredMatrix, first: number, count: number, scratch: Scratch): Rows {
  const { inputs, bits, block } = stockShapeOf(matrix);
  const [reader, blocks] = [new LaneReader(matrix), Math.ceil(inputs / block)];
  const [tile, weights] = [
    scratch.array('tile', Int32Array, tileBytes(matrix) / 4),
    scratch.array('weights', Float32Array, inputs),
  ];
  const values = scratch.array('values', Uint8Array, (count * blocks * block * bits) / 8);
  const scales = scratch.array('scales', Float32Array, count * blocks);
  const zeros = scratch.array('zeros', Uint8Array, count * Math.ceil(blocks / 2)).fill(0);
  for (let row = 0; row < count; row++) {
    if (row % TILE === 0) readExactly(source, tile, matrix.tiles!.offset + ((first + row) / TILE) * tile.byteLength);
    reader.read(tile, row % TILE);
    const partOf = <T extends Uint8Array | Float32Array>(all: T): T =>
      all.subarray((row * all.length) / count, ((row + 1) * all.length) / count) as T;
    if (bits === 32) partOf(values).set(reader.levels.subarray(0, 4 * inputs));
    else if (!matrix.superBlock)
      copyInto({ values: partOf(values), scales: partOf(scales), zeros: partOf(zeros) }, reader, matrix);
    else {
      reader.valuesInto(weights);
      roundInto(partOf(values), partOf(scales), weights);
    }
  }
  return { values, scales, zeros };
}

/** A new folder, named after this process. Those of processes that were killed go first. */
function newFolder(): string {
  const root = join(storeHome(), 'scratch');
  mkdirSync(root, { recursive: true });
  for (const name of readdirSync(root))
    if (hasEnded(parseInt(name))) rmSync(join(root, name), { recursive: true, force: true });
  return mkdtempSync(join(root, `${process.pid}-`));
}

async function writeCopy(from: string, tensors: StoredTensors): Promise<StockWeights> {
  const [folder, scratch] = [newFolder(), new Scratch()];
  const remove = (): void => {
    forget();
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // Windows keeps a file that is still mapped. The next copy removes it.
    }
  };
  const forget = onExit(remove);
  try {
    const rows = new TensorFile(join(folder, ROWS_FILE), 'rows');
    await rewriteTensors(join(from, TILES_FILE), tensors, rows, (name, matrix, source) =>
      rows.addSlices(name, stockShapeOf(matrix), (first, count) => unpackRows(source, matrix, first, count, scratch)),
    ).finally(() => rows.close());
    return { folder, tensors: rows.tensors, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/** A model that is still in format 1 needs no copy. */
export async function stockWeightsOf(folder: string, tensors: StoredTensors): Promise<StockWeights> {
  if (weightsFileOf(tensors) === ROWS_FILE) return { folder, tensors, remove: () => undefined };
  return writeCopy(folder, tensors).catch((error: unknown) => {
    throw explainedInStore(error, 'The weights cannot be laid out for the stock operators');
  });
}
