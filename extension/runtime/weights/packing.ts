// Rearranges a matrix's rows into tiles.
import type { MatrixShape } from '../../model/manifest';
import {
  BLOCK,
  blockBytes,
  blockStart,
  COLUMNS,
  factorsStart,
  LANES,
  TILE,
  tileBytes,
  valueBytes,
} from '../../model/tiles';
import type { Scratch } from '../scratch';

const LARGEST_SCALE = 0xffff;

/** Some whole rows of a matrix, as the stock operators read them. */
export interface Rows {
  values: Uint8Array | Float32Array;
  scales?: Float32Array;
  zeros?: Uint8Array;
}

/** Some whole rows of a matrix in one of ggml's formats. */
export interface GgmlRows {
  /** One a weight. */
  levels: Int8Array;
  /** Two float16 a super-block, and two integers a block. */
  factors: Uint16Array;
  counts: Int8Array;
  /** Multiplies every weight. */
  unit: number;
}

function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / 4);
}

/** Moves four 4-bit values into the low halves of four bytes. */
function spread(values: number): number {
  const pairs = (values | (values << 8)) & 0x00ff00ff;
  return (pairs | (pairs << 4)) & 0x0f0f0f0f;
}

/** One output's place in a tile. */
interface Lane {
  words: Int32Array;
  view: DataView;
  column: number;
  lane: number;
}

function packValues(matrix: MatrixShape, row: Int32Array, { words, column, lane }: Lane): void {
  const { bits, inputs } = matrix;
  const blockWords = (COLUMNS * blockBytes(matrix)) / 4;
  const start = blockStart(matrix, 0, column) / 4 + lane;
  const wordsABlock = bits; // 32 inputs of `bits` bits
  for (let block = 0, blocks = Math.ceil(inputs / BLOCK), index = 0; block < blocks; block++) {
    const end = Math.min(row.length, index + wordsABlock);
    for (let at = start + block * blockWords; index < end; index++, at += LANES) {
      const word = row[index];
      words[at] = bits === 4 ? spread(word & 0xffff) | (spread(word >>> 16) << 4) : word;
    }
  }
}

/** Writes a row's scales and zero points, and gives its unit. */
function packScales(matrix: MatrixShape, rows: Rows, row: number, { view, column, lane }: Lane): number {
  const { inputs, block: storedBlock } = matrix;
  const storedBlocks = Math.ceil(inputs / storedBlock);
  const scales = rows.scales!.subarray(row * storedBlocks, (row + 1) * storedBlocks);
  const zeros = rows.zeros?.subarray(row * Math.ceil(storedBlocks / 2));
  let largest = 0;
  for (let i = 0; i < storedBlocks; i++) largest = Math.max(largest, scales[i]);
  const unit = Math.fround(largest / LARGEST_SCALE) || 1;
  const step = COLUMNS * blockBytes(matrix);
  for (
    let input = 0, at = blockStart(matrix, 0, column) + valueBytes(matrix);
    input < inputs;
    input += BLOCK, at += step
  ) {
    const stored = (input / storedBlock) | 0;
    view.setUint16(at + 2 * lane, Math.min(LARGEST_SCALE, scales[stored] / unit + 0.5), true);
    if (!zeros) continue;
    const zero = (zeros[stored >> 1] >> (4 * (stored & 1))) & 15;
    const byte = at + 2 * LANES + (lane & 7);
    view.setUint8(byte, view.getUint8(byte) | (zero << (4 * (lane >> 3))));
  }
  return unit;
}

function packOwn(matrix: MatrixShape, rows: Rows, row: number, count: number, place: Lane): number {
  const all = wordsOf(rows.values);
  const rowWords = all.length / count;
  packValues(matrix, all.subarray(row * rowWords, (row + 1) * rowWords), place);
  return rows.scales ? packScales(matrix, rows, row, place) : 1;
}

function packGgml(matrix: MatrixShape, rows: GgmlRows, row: number, { words, view, column, lane }: Lane): number {
  const [superBlock, blocks, highBits] = [matrix.superBlock!, matrix.inputs / BLOCK, matrix.bits - 4];
  const [levels, highMask] = [wordsOf(rows.levels), 0x01010101 * ((1 << highBits) - 1)];
  for (let block = 0, index = row * blocks; block < blocks; block++, index++) {
    const start = blockStart(matrix, block, column);
    for (let group = 0, at = start / 4 + lane; group < BLOCK / 4; group++) {
      const [word, high] = [levels[index * (BLOCK / 4) + group], group * highBits];
      words[at + (group >> 1) * LANES] |= (word & 0x0f0f0f0f) << (4 * (group & 1));
      if (highBits > 0) words[at + (4 + (high >> 3)) * LANES] |= ((word >> 4) & highMask) << (high & 7);
    }
    for (let which = 0; which < 2; which++) {
      const slot = which * LANES + lane;
      if (superBlock > 1) view.setInt8(start + valueBytes(matrix) + slot, rows.counts[2 * index + which]);
      if (block % superBlock === 0)
        view.setUint16(
          factorsStart(matrix, block, column) + 2 * slot,
          rows.factors[(2 * index) / superBlock + which],
          true,
        );
    }
  }
  return rows.unit;
}

/** The tiles of as many rows as `bias` has values. Lanes past the last row are zero. */
export function packRows(matrix: MatrixShape, rows: Rows | GgmlRows, bias: Float32Array, scratch: Scratch): Int32Array {
  const [bytes, count] = [tileBytes(matrix), bias.length];
  const tiles = scratch.array('tiles', Int32Array, (Math.ceil(count / TILE) * bytes) / 4).fill(0);
  for (let row = 0; row < count; row++) {
    const [start, output] = [Math.floor(row / TILE) * bytes, row % TILE];
    const view = new DataView(tiles.buffer, start, bytes);
    const place = { words: wordsOf(view), view, column: Math.floor(output / LANES), lane: row % LANES };
    const unit = 'levels' in rows ? packGgml(matrix, rows, row, place) : packOwn(matrix, rows, row, count, place);
    view.setFloat32(4 * output, unit, true);
    view.setFloat32(4 * (TILE + output), bias[row], true);
  }
  return tiles;
}
