// How a checkpoint stores numbers. The blocks are those of ggml, which GGUF files hold.
import { doubledHalf, halfValues } from '../../model/float16';
import type { MatrixFormat } from '../../model/manifest';

/** Values that share a scale and an offset in `Unpacked`. */
export const GROUP = 16;
/** Of a float16. */
const SIGN = 0x8000;

/** Value i is levels[i] * scales[i / GROUP] + offsets[i / GROUP]. */
export interface Unpacked {
  levels: Int8Array;
  scales: Float32Array;
  offsets: Float32Array;
  /** The same as our tiles hold it, for an encoding with super-blocks: two float16 for each, and two integers for each 32 values. */
  factors: Uint16Array;
  counts: Int8Array;
}

export interface Encoding {
  /** A block has so many values in so many bytes. */
  values: number;
  bytes: number;
  /** Reads the block at the byte `at`, whose first value is number `to`. Floats have none. */
  unpack?: (raw: Uint8Array, at: number, into: Unpacked, to: number) => void;
  /** The format that holds its values as they are. */
  kept?: MatrixFormat;
}

function bitsAt(raw: Uint8Array, at: number): number {
  return raw[at] | (raw[at + 1] << 8);
}

function halfAt(raw: Uint8Array, at: number): number {
  return halfValues()[bitsAt(raw, at)];
}

function setBlock({ scales, offsets }: Unpacked, to: number, scale: number, offset: number): void {
  scales[to / GROUP] = scales[to / GROUP + 1] = scale;
  offsets[to / GROUP] = offsets[to / GROUP + 1] = offset;
}

/** | scale | offset, if any | 32 fifth bits, if any | 16 bytes: value i in the low half of byte i, and 16 + i in the high half | */
function smallBlock(bits: 4 | 5, hasOffset: boolean): Encoding {
  const fifths = hasOffset ? 4 : 2;
  const nibbles = fifths + (bits === 5 ? 4 : 0);
  // Q5_0 gets its zero point of 16 as an offset. Q4_0 has its own format, in which it takes less room.
  const middle = hasOffset || bits === 5 ? 0 : 8;
  return {
    values: 32,
    bytes: nibbles + 16,
    kept: { bits, block: 32, superBlock: middle ? undefined : 1 },
    unpack(raw, at, into, to) {
      const { levels, factors } = into;
      const scale = (factors[to / GROUP] = bitsAt(raw, at));
      const offset = hasOffset
        ? bitsAt(raw, at + 2)
        : middle
          ? 0
          : doubledHalf(doubledHalf(doubledHalf(doubledHalf(scale)))) ^ SIGN;
      setBlock(into, to, halfValues()[scale], halfValues()[(factors[to / GROUP + 1] = offset)]);
      for (let i = 0; i < 16; i++) {
        levels[to + i] = (raw[at + nibbles + i] & 15) - middle;
        levels[to + 16 + i] = (raw[at + nibbles + i] >> 4) - middle;
      }
      if (bits === 5)
        for (let i = 0; i < 32; i++) levels[to + i] += ((raw[at + fifths + (i >> 3)] >> (i & 7)) & 1) << 4;
    },
  };
}

/**
 * | scale | unit of minima | 12 bytes: a 6-bit scale and minimum for each of 8 parts | 32 bytes of fifth bits, if any | 128 bytes |
 * Two parts share 32 bytes, the first in the low halves. Part p has bit p of each byte of fifth bits.
 */
function superBlock(bits: 4 | 5): Encoding {
  const nibbles = bits === 5 ? 48 : 16;
  return {
    values: 256,
    bytes: nibbles + 128,
    kept: { bits, block: 32, superBlock: 8 },
    unpack(raw, at, into, to) {
      const { levels, factors, counts } = into;
      factors.set([bitsAt(raw, at), bitsAt(raw, at + 2) ^ SIGN], to / 128);
      for (let part = 0; part < 8; part++, to += 32) {
        const byte = at + 4 + (part & 3);
        const scale = part < 4 ? raw[byte] & 63 : (raw[byte + 8] & 15) | ((raw[byte] >> 6) << 4);
        const least = part < 4 ? raw[byte + 4] & 63 : (raw[byte + 8] >> 4) | ((raw[byte + 4] >> 6) << 4);
        setBlock(into, to, halfAt(raw, at) * scale, -halfAt(raw, at + 2) * least);
        counts[to / GROUP] = scale;
        counts[to / GROUP + 1] = least;
        const [start, shift] = [at + nibbles + 32 * (part >> 1), 4 * (part & 1)];
        for (let i = 0; i < 32; i++) levels[to + i] = (raw[start + i] >> shift) & 15;
        if (bits === 5) for (let i = 0; i < 32; i++) levels[to + i] |= ((raw[at + 16 + i] >> part) & 1) << 4;
      }
    },
  };
}

/** | 128 bytes of low bits | 64 bytes of the high two | a signed scale for each 16 values | their unit |, in two halves of 128 values. */
function unpackSixBits(
  raw: Uint8Array,
  at: number,
  { levels, scales, offsets, factors, counts }: Unpacked,
  to: number,
): void {
  factors.fill(bitsAt(raw, at + 208), to / 128, to / 128 + 2);
  for (let part = 0; part < 8; part++) {
    const [low, high] = [at + 64 * (part >> 2) + 32 * (part & 1), at + 128 + 32 * (part >> 2)];
    const [lowShift, highShift] = [2 * (part & 2), 2 * (part & 3)];
    for (let i = 0; i < 32; i++)
      levels[to + 32 * part + i] = ((raw[low + i] >> lowShift) & 15) | (((raw[high + i] >> highShift) & 3) << 4);
  }
  for (let group = to / GROUP, byte = at + 192; byte < at + 208; group++, byte++) {
    counts[group] = raw[byte];
    scales[group] = halfAt(raw, at + 208) * counts[group];
    offsets[group] = -32 * scales[group];
  }
}

/** | scale | 32 signed bytes | */
function unpackBytes(raw: Uint8Array, at: number, into: Unpacked, to: number): void {
  const { levels } = into;
  setBlock(into, to, halfAt(raw, at), 0);
  for (let i = 0; i < 32; i++) levels[to + i] = raw[at + 2 + i];
}

/** By the name that safetensors and GGUF give it. */
export const ENCODINGS: ReadonlyMap<string, Encoding> = new Map(
  Object.entries<Encoding>({
    F32: { values: 1, bytes: 4 },
    F16: { values: 1, bytes: 2 },
    BF16: { values: 1, bytes: 2 },
    Q8_0: { values: 32, bytes: 34, kept: { bits: 8, block: 32 }, unpack: unpackBytes },
    Q4_0: smallBlock(4, false),
    Q4_1: smallBlock(4, true),
    Q5_0: smallBlock(5, false),
    Q5_1: smallBlock(5, true),
    Q4_K: superBlock(4),
    Q5_K: superBlock(5),
    Q6_K: { values: 256, bytes: 210, kept: { bits: 6, block: 32, superBlock: 8 }, unpack: unpackSixBits },
  }),
);
