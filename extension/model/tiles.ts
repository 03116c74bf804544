// The sizes of the tiles that `runtime/native/kernels/kernels.h` draws.
import type { MatrixShape } from './manifest';

/** Outputs in a column, columns in a tile, and outputs in a tile. */
export const LANES = 16;
export const COLUMNS = 2;
export const TILE = COLUMNS * LANES;
/** Inputs in a block. */
export const BLOCK = 32;
export const HEADER_BYTES = 2 * TILE * 4;
/** Of a column's super-block. */
export const FACTOR_BYTES = 2 * LANES * 2;

type Layout = Pick<MatrixShape, 'bits' | 'superBlock'>;

export function hasKernel({ bits, block, superBlock, inputs }: MatrixShape): boolean {
  if (!superBlock) return bits === 32 ? block === 1 : (bits === 4 || bits === 8) && block % BLOCK === 0;
  return bits <= (superBlock > 1 ? 6 : 5) && block === BLOCK && inputs % (superBlock * BLOCK) === 0;
}

export function valueBytes({ bits }: Layout): number {
  return (LANES * BLOCK * bits) / 8;
}

export function blockBytes(layout: Layout): number {
  const { bits, superBlock } = layout;
  if (superBlock) return valueBytes(layout) + (superBlock > 1 ? 2 * LANES : 0);
  return valueBytes(layout) + (bits < 32 ? 2 * LANES : 0) + (bits === 4 ? LANES / 2 : 0);
}

/** Where a column's block starts in its tile. */
export function blockStart(layout: Layout, block: number, column: number): number {
  const superBlocks = layout.superBlock ? Math.floor(block / layout.superBlock) + 1 : 0;
  return HEADER_BYTES + superBlocks * COLUMNS * FACTOR_BYTES + (block * COLUMNS + column) * blockBytes(layout);
}

/** Where a column's factors start, for the super-block that begins with `block`. */
export function factorsStart(layout: Layout, block: number, column: number): number {
  return blockStart(layout, block, 0) - (COLUMNS - column) * FACTOR_BYTES;
}

export function tileBytes(matrix: Layout & Pick<MatrixShape, 'inputs'>): number {
  return blockStart(matrix, Math.ceil(matrix.inputs / BLOCK) - 1, COLUMNS);
}

export function tiledBytes(matrix: Layout & Pick<MatrixShape, 'inputs' | 'outputs'>): number {
  return Math.ceil(matrix.outputs / TILE) * tileBytes(matrix);
}
