// Rearranges stored matrices into the tiles that `kernels/kernels.h` draws.
import type { Span, StoredMatrix } from '../../model/manifest';
import { readExactly } from '../../store/files';
import type { ArrayType, Scratch } from '../scratch';

const LANES = 16;
const COLUMNS = 2;
/** Outputs in a tile. */
export const TILE = COLUMNS * LANES;
const BLOCK = 32;
const HEADER_BYTES = 2 * TILE * 4;
const BLOCK_BYTES = { 4: 296, 8: 544, 32: 2048 };
const LARGEST_SCALE = 0xffff;

type Shape = Pick<StoredMatrix, 'bits' | 'inputs' | 'outputs'>;

export function tileBytes({ bits, inputs }: Shape): number {
  return HEADER_BYTES + Math.ceil(inputs / BLOCK) * COLUMNS * BLOCK_BYTES[bits];
}

export function packedBytes(matrix: Shape): number {
  return Math.ceil(matrix.outputs / TILE) * tileBytes(matrix);
}

/** Some whole rows of a stored matrix, from the start of a tile. */
export interface StoredRows {
  count: number;
  /** The bytes of `values`, four at a time. */
  words: Int32Array;
  scales?: Float32Array;
  zeros?: Uint8Array;
  bias?: Float32Array;
}

/** Reads `count` rows from `first` out of the weights file. */
export function readRows(
  file: number,
  matrix: StoredMatrix & { bias?: Span },
  first: number,
  count: number,
  scratch: Scratch,
): StoredRows {
  const part = <T extends ArrayBufferView>(
    name: 'values' | 'scales' | 'zeros' | 'bias',
    Type: ArrayType<T>,
  ): T | undefined => {
    const span = matrix[name];
    if (!span) return undefined;
    const rowBytes = span.length / matrix.outputs;
    const array = scratch.array(name, Type, (count * rowBytes) / Type.BYTES_PER_ELEMENT);
    readExactly(file, array, span.offset + first * rowBytes);
    return array;
  };
  return {
    count,
    words: part('values', Int32Array)!,
    scales: part('scales', Float32Array),
    zeros: part('zeros', Uint8Array),
    bias: part('bias', Float32Array),
  };
}

/** Moves four 4-bit values into the low halves of four bytes. */
function spread(values: number): number {
  const pairs = (values | (values << 8)) & 0x00ff00ff;
  return (pairs | (pairs << 4)) & 0x0f0f0f0f;
}

/** Copies a row's values into its lane of each block. `start` is the lane's first word. */
function packValues({ bits, inputs }: StoredMatrix, row: Int32Array, packed: Int32Array, start: number): void {
  const blockWords = (COLUMNS * BLOCK_BYTES[bits]) / 4;
  const wordsABlock = bits; // 32 inputs of `bits` bits
  for (let block = 0, blocks = Math.ceil(inputs / BLOCK), index = 0; block < blocks; block++) {
    const end = Math.min(row.length, index + wordsABlock);
    for (let at = start + block * blockWords; index < end; index++, at += LANES) {
      const word = row[index];
      packed[at] = bits === 4 ? spread(word & 0xffff) | (spread(word >>> 16) << 4) : word;
    }
  }
}

/** Writes a row's scales and zero points into the column that starts at the byte `start`, and gives its unit. */
function packScales(matrix: StoredMatrix, rows: StoredRows, row: number, packed: DataView, start: number): number {
  const { bits, inputs, block: storedBlock } = matrix;
  const storedBlocks = Math.ceil(inputs / storedBlock);
  const scales = rows.scales!.subarray(row * storedBlocks, (row + 1) * storedBlocks);
  const zeros = rows.zeros?.subarray(row * Math.ceil(storedBlocks / 2));
  let largest = 0;
  for (let i = 0; i < storedBlocks; i++) largest = Math.max(largest, scales[i]);
  const unit = Math.fround(largest / LARGEST_SCALE) || 1;
  const lane = row % LANES;
  let at = start + (LANES * BLOCK * bits) / 8;
  for (let input = 0; input < inputs; input += BLOCK, at += COLUMNS * BLOCK_BYTES[bits]) {
    const stored = (input / storedBlock) | 0;
    packed.setUint16(at + 2 * lane, Math.min(LARGEST_SCALE, scales[stored] / unit + 0.5), true);
    if (!zeros) continue;
    const zero = (zeros[stored >> 1] >> (4 * (stored & 1))) & 15;
    const byte = at + 2 * LANES + (lane & 7);
    packed.setUint8(byte, packed.getUint8(byte) | (zero << (4 * (lane >> 3))));
  }
  return unit;
}

/** The tiles of `rows`. Lanes past the last row are zero. */
export function packRows(matrix: StoredMatrix, rows: StoredRows, scratch: Scratch): Int32Array {
  const bytes = tileBytes(matrix);
  const words = scratch.array('tiles', Int32Array, (Math.ceil(rows.count / TILE) * bytes) / 4).fill(0);
  const packed = new DataView(words.buffer);
  const rowWords = rows.words.length / rows.count;
  for (let row = 0; row < rows.count; row++) {
    const [tile, output] = [Math.floor(row / TILE) * bytes, row % TILE];
    const column = tile + HEADER_BYTES + Math.floor(output / LANES) * BLOCK_BYTES[matrix.bits];
    packValues(matrix, rows.words.subarray(row * rowWords, (row + 1) * rowWords), words, column / 4 + (row % LANES));
    packed.setFloat32(tile + 4 * output, rows.scales ? packScales(matrix, rows, row, packed, column) : 1, true);
    packed.setFloat32(tile + 4 * (TILE + output), rows.bias?.[row] ?? 0, true);
  }
  return words;
}
