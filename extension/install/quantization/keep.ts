import type { MatrixFormat } from '../../model/manifest';
import { BLOCK } from '../../model/tiles';
import type { Scratch } from '../../runtime/scratch';
import type { GgmlRows, Rows } from '../../runtime/weights/packing';
import { GROUP } from '../checkpoint/encodings';
import { encodingOf, readBlocks, type TensorLocation } from '../checkpoint/tensor';

/** Whether the format holds the tensor's values exactly. */
export function holdsExactly({ bits, block, superBlock }: MatrixFormat, tensor: TensorLocation): boolean {
  const { kept } = encodingOf(tensor);
  return block === kept?.block && superBlock === kept.superBlock && bits >= kept.bits && bits < 32;
}

/** Rows of such a tensor. Our own formats have no negative scales, so a block with one has its levels mirrored. */
export function keepRows(
  tensor: TensorLocation,
  first: number,
  count: number,
  { bits, superBlock }: MatrixFormat,
  scratch: Scratch,
): Rows | GgmlRows {
  const inputs = tensor.shape[1];
  const blocks = inputs / BLOCK;
  const zeroBytes = Math.ceil(blocks / 2);
  const { levels, scales: given, factors, counts } = readBlocks(tensor, first * inputs, count * inputs, scratch);
  if (superBlock) return { levels, factors, counts, unit: tensor.factor ?? 1 };
  const values = scratch.array('values', Uint8Array, (count * inputs * bits) / 8);
  const scales = scratch.array('scales', Float32Array, count * blocks);
  const zeros = bits === 4 ? scratch.array('zeros', Uint8Array, count * zeroBytes).fill(0) : undefined;
  for (let block = 0; block < scales.length; block++) {
    const scale = given[(block * BLOCK) / GROUP] * (tensor.factor ?? 1);
    const sign = scale < 0 ? -1 : 1;
    const [start, end] = [block * BLOCK, (block + 1) * BLOCK];
    scales[block] = Math.abs(scale);
    if (!zeros) {
      for (let i = start; i < end; i++) values[i] = Math.min(255, 128 + sign * levels[i]);
      continue;
    }
    const zero = sign < 0 ? 7 : 8; // levels run from -8 to 7
    const column = block % blocks;
    zeros[Math.floor(block / blocks) * zeroBytes + (column >> 1)] |= zero << (4 * (column & 1));
    for (let i = start; i < end; i += 2)
      values[i >> 1] = (zero + sign * levels[i]) | ((zero + sign * levels[i + 1]) << 4);
  }
  return { values, scales, zeros };
}
