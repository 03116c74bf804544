// Takes one output's weights out of its tile.
import { halfValues } from '../../model/float16';
import type { MatrixShape } from '../../model/manifest';
import { BLOCK, blockStart, factorsStart, LANES, valueBytes } from '../../model/tiles';

/** Weights that share a scale and an offset in a `LaneReader`. */
const HALF = BLOCK / 2;
const SIX_BIT_ZERO = 32;

/** Weight i is (levels[i] - zeros[h]) * scales[h] + offsets[h], in the half block h. With 32 bits, `words` are the floats. */
export class LaneReader {
  readonly words: Int32Array;
  readonly levels: Uint8Array;
  readonly zeros: Uint8Array;
  readonly scales: Float32Array;
  private readonly offsets: Float32Array;
  private readonly blocks: number;

  constructor(private readonly matrix: MatrixShape) {
    this.blocks = Math.ceil(matrix.inputs / BLOCK);
    this.words = new Int32Array(this.blocks * (matrix.bits === 32 ? BLOCK : BLOCK / 4));
    this.levels = new Uint8Array(this.words.buffer);
    this.zeros = new Uint8Array(2 * this.blocks);
    this.scales = new Float32Array(2 * this.blocks);
    this.offsets = new Float32Array(2 * this.blocks);
  }

  read(tile: Int32Array, output: number): void {
    const [column, lane] = [Math.floor(output / LANES), output % LANES];
    const view = new DataView(tile.buffer, tile.byteOffset, tile.byteLength);
    const unit = view.getFloat32(4 * output, true);
    for (let block = 0; block < this.blocks; block++) {
      const start = blockStart(this.matrix, block, column);
      this.readLevels(tile, block, start / 4 + lane);
      const rest = start + valueBytes(this.matrix);
      if (this.matrix.superBlock) this.readFactors(view, block, column, lane, rest, unit);
      else if (this.matrix.bits < 32) this.readScale(view, block, lane, rest, unit);
    }
  }

  /** The weights that were read last. */
  valuesInto(row: Float32Array): void {
    const { levels, zeros, scales, offsets } = this;
    if (this.matrix.bits === 32) return row.set(new Float32Array(levels.buffer, 0, row.length));
    for (let i = 0; i < row.length; i++) {
      const half = (i / HALF) | 0;
      row[i] = (levels[i] - zeros[half]) * scales[half] + offsets[half];
    }
  }

  private readLevels(tile: Int32Array, block: number, at: number): void {
    const { words } = this;
    const { bits } = this.matrix;
    const count = words.length / this.blocks;
    const [highBits, highMask] = [bits - 4, 0x01010101 * ((1 << (bits - 4)) - 1)];
    for (let group = 0, to = block * count; group < count; group++, to++) {
      words[to] =
        bits >= 8 ? tile[at + group * LANES] : (tile[at + (group >> 1) * LANES] >> (4 * (group & 1))) & 0x0f0f0f0f;
      const high = group * highBits;
      if (bits === 5 || bits === 6) words[to] |= ((tile[at + (4 + (high >> 3)) * LANES] >> (high & 7)) & highMask) << 4;
    }
  }

  private readScale(view: DataView, block: number, lane: number, at: number, unit: number): void {
    const { zeros, scales } = this;
    const zero = this.matrix.bits === 8 ? 128 : (view.getUint8(at + 2 * LANES + (lane & 7)) >> (4 * (lane >> 3))) & 15;
    zeros[2 * block] = zeros[2 * block + 1] = zero;
    scales[2 * block] = scales[2 * block + 1] = view.getUint16(at + 2 * lane, true) * unit;
  }

  private readFactors(view: DataView, block: number, column: number, lane: number, at: number, unit: number): void {
    const { matrix, zeros, scales, offsets } = this;
    const shared = factorsStart(matrix, block - (block % matrix.superBlock!), column);
    const factorAt = (slot: number): number =>
      halfValues()[view.getUint16(shared + 2 * slot, true)] *
      (matrix.superBlock === 1 ? 1 : view.getInt8(at + slot)) *
      unit;
    const [first, second, hasHalves] = [factorAt(lane), factorAt(LANES + lane), matrix.bits === 6];
    zeros[2 * block] = zeros[2 * block + 1] = hasHalves ? SIX_BIT_ZERO : 0;
    offsets[2 * block] = offsets[2 * block + 1] = hasHalves ? 0 : second;
    scales[2 * block] = first;
    scales[2 * block + 1] = hasHalves ? second : first;
  }
}
