// How a checkpoint stores numbers. The blocks are those of ggml, which GGUF files hold.

/** Values that share a scale and an offset in `Unpacked`. */
export const GROUP = 16;

/** Value i is levels[i] * scales[i / GROUP] + offsets[i / GROUP]. */
export interface Unpacked {
  levels: Int8Array;
  scales: Float32Array;
  offsets: Float32Array;
}

export interface Encoding {
  /** A block has so many values in so many bytes. */
  values: number;
  bytes: number;
  /** Reads the block at the byte `at`, whose first value is number `to`. Floats have none. */
  unpack?: (raw: Uint8Array, at: number, into: Unpacked, to: number) => void;
  /** Where 32 values share a scale and have no offset: the fewest of our bits that hold them exactly. */
  exactBits?: 4 | 8;
}

let halves: Float32Array | undefined;

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

/** Every float16, by its bits. */
export function halfValues(): Float32Array {
  return (halves ??= Float32Array.from({ length: 1 << 16 }, (_, bits) => halfValue(bits)));
}

function halfAt(raw: Uint8Array, at: number): number {
  return halfValues()[raw[at] | (raw[at + 1] << 8)];
}

function setBlock({ scales, offsets }: Unpacked, to: number, scale: number, offset: number): void {
  scales[to / GROUP] = scales[to / GROUP + 1] = scale;
  offsets[to / GROUP] = offsets[to / GROUP + 1] = offset;
}

/** | scale | offset, if any | 32 fifth bits, if any | 16 bytes: value i in the low half of byte i, and 16 + i in the high half | */
function smallBlock(bits: 4 | 5, hasOffset: boolean): Encoding {
  const fifths = hasOffset ? 4 : 2;
  const nibbles = fifths + (bits === 5 ? 4 : 0);
  const middle = hasOffset ? 0 : 1 << (bits - 1);
  return {
    values: 32,
    bytes: nibbles + 16,
    exactBits: hasOffset ? undefined : bits === 4 ? 4 : 8,
    unpack(raw, at, into, to) {
      const { levels } = into;
      setBlock(into, to, halfAt(raw, at), hasOffset ? halfAt(raw, at + 2) : 0);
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
    unpack(raw, at, into, to) {
      const { levels } = into;
      for (let part = 0; part < 8; part++, to += 32) {
        const byte = at + 4 + (part & 3);
        const scale = part < 4 ? raw[byte] & 63 : (raw[byte + 8] & 15) | ((raw[byte] >> 6) << 4);
        const least = part < 4 ? raw[byte + 4] & 63 : (raw[byte + 8] >> 4) | ((raw[byte + 4] >> 6) << 4);
        setBlock(into, to, halfAt(raw, at) * scale, -halfAt(raw, at + 2) * least);
        const [start, shift] = [at + nibbles + 32 * (part >> 1), 4 * (part & 1)];
        for (let i = 0; i < 32; i++) levels[to + i] = (raw[start + i] >> shift) & 15;
        if (bits === 5) for (let i = 0; i < 32; i++) levels[to + i] |= ((raw[at + 16 + i] >> part) & 1) << 4;
      }
    },
  };
}

/** | 128 bytes of low bits | 64 bytes of the high two | a signed scale for each 16 values | their unit |, in two halves of 128 values. */
function unpackSixBits(raw: Uint8Array, at: number, { levels, scales, offsets }: Unpacked, to: number): void {
  for (let part = 0; part < 8; part++) {
    const [low, high] = [at + 64 * (part >> 2) + 32 * (part & 1), at + 128 + 32 * (part >> 2)];
    const [lowShift, highShift] = [2 * (part & 2), 2 * (part & 3)];
    for (let i = 0; i < 32; i++)
      levels[to + 32 * part + i] = (((raw[low + i] >> lowShift) & 15) | (((raw[high + i] >> highShift) & 3) << 4)) - 32;
  }
  for (let group = 0; group < 16; group++) {
    scales[to / GROUP + group] = halfAt(raw, at + 208) * ((raw[at + 192 + group] << 24) >> 24);
    offsets[to / GROUP + group] = 0;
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
    Q8_0: { values: 32, bytes: 34, exactBits: 8, unpack: unpackBytes },
    Q4_0: smallBlock(4, false),
    Q4_1: smallBlock(4, true),
    Q5_0: smallBlock(5, false),
    Q5_1: smallBlock(5, true),
    Q4_K: superBlock(4),
    Q5_K: superBlock(5),
    Q6_K: { values: 256, bytes: 210, unpack: unpackSixBits },
  }),
);
