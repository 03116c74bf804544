// Reads a checkpoint's tensors, a few rows at a time.
import { closeSync, openSync } from 'node:fs';
import { codeOf, InputError } from '../../errors';
import { halfValues } from '../../model/float16';
import { Scratch } from '../../runtime/scratch';
import { readExactly } from '../../store/files';
import { type Encoding, ENCODINGS, GROUP, type Unpacked } from './encodings';

export interface TensorLocation {
  path: string;
  name: string;
  dtype: string;
  /** [rows, columns], or [rows] */
  shape: number[];
  /** Bytes from the start of the file. */
  offset: number;
  /** Every value is to be multiplied by this. */
  factor?: number;
  /** The tensor's rows come in heads of this many, and those that rotate together are stored side by side instead of half a head apart. */
  pairedIn?: number;
}

export function withFile<T>(path: string, use: (file: number) => T): T {
  let file: number;
  try {
    file = openSync(path, 'r');
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? new InputError(`${path} is missing.`) : error;
  }
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

export function encodingOf({ dtype }: TensorLocation): Encoding {
  return ENCODINGS.get(dtype)!;
}

export function bytesOf(tensor: TensorLocation): number {
  const { values, bytes } = encodingOf(tensor);
  return (tensor.shape.reduce((count, size) => count * size, 1) / values) * bytes;
}

export function requireFinite({ path, name }: TensorLocation, values: Float32Array): void {
  const bits = new Uint32Array(values.buffer, values.byteOffset, values.length);
  for (let i = 0; i < bits.length; i++) {
    if ((bits[i] & 0x7f800000) === 0x7f800000)
      throw new InputError(`${path}: ${name} holds a NaN or an infinity. The checkpoint is damaged.`);
  }
}

/** Fills `into` with whole rows as they are stored, from the value `first` on. */
export function readStored(tensor: TensorLocation, first: number, into: ArrayBufferView): void {
  const { offset, pairedIn, shape } = tensor;
  const { values, bytes } = encodingOf(tensor);
  const columns = shape[1] ?? 1;
  const rowBytes = (columns / values) * bytes;
  withFile(tensor.path, (file) => {
    if (!pairedIn) return readExactly(file, into, offset + (first / values) * bytes);
    for (let at = 0, row = first / columns; at < into.byteLength; at += rowBytes, row++) {
      const place = row % pairedIn;
      const stored = row - place + ((2 * place) % pairedIn) + Math.floor((2 * place) / pairedIn);
      readExactly(file, new Uint8Array(into.buffer, into.byteOffset + at, rowBytes), offset + stored * rowBytes);
    }
  });
}

/** The blocks of a quantized tensor, without its `factor`. */
export function readBlocks(tensor: TensorLocation, first: number, count: number, scratch = new Scratch()): Unpacked {
  const encoding = encodingOf(tensor);
  const raw = scratch.array('blocks', Uint8Array, (count / encoding.values) * encoding.bytes);
  const unpacked = {
    levels: scratch.array('levels', Int8Array, count),
    scales: scratch.array('groupScales', Float32Array, count / GROUP),
    offsets: scratch.array('groupOffsets', Float32Array, count / GROUP),
    factors: scratch.array('factors', Uint16Array, (2 * count) / encoding.values),
    counts: scratch.array('counts', Int8Array, count / GROUP),
  };
  readStored(tensor, first, raw);
  for (let at = 0, to = 0; to < count; at += encoding.bytes, to += encoding.values)
    encoding.unpack!(raw, at, unpacked, to);
  requireFinite(tensor, unpacked.scales);
  requireFinite(tensor, unpacked.offsets);
  return unpacked;
}

function readFloats(tensor: TensorLocation, first: number, values: Float32Array): void {
  const raw = tensor.dtype === 'F32' ? values : new Uint16Array(values.length);
  readStored(tensor, first, raw);
  if (tensor.dtype === 'BF16') {
    const bits = new Uint32Array(values.buffer);
    for (let i = 0; i < raw.length; i++) bits[i] = raw[i] << 16;
  } else if (tensor.dtype === 'F16') {
    const table = halfValues();
    for (let i = 0; i < raw.length; i++) values[i] = table[raw[i]];
  }
  requireFinite(tensor, values);
}

/** Reads `count` values of whole rows from the `first`, as float32. */
export function readValues(tensor: TensorLocation, first: number, count: number, scratch?: Scratch): Float32Array {
  const values = new Float32Array(count);
  if (encodingOf(tensor).unpack) {
    const { levels, scales, offsets } = readBlocks(tensor, first, count, scratch);
    for (let group = 0, i = 0; i < count; group++)
      for (const end = i + GROUP; i < end; i++) values[i] = levels[i] * scales[group] + offsets[group];
  } else {
    readFloats(tensor, first, values);
  }
  const { factor } = tensor;
  return factor === undefined ? values : values.map((value) => value * factor);
}
