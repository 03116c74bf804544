import { closeSync, fstatSync, openSync } from 'node:fs';
import * as z from 'zod';
import { codeOf, InputError } from '../../errors';
import { parseAs, readExactly } from '../../store/files';

/** The limit of the format's reference implementation. */
const MOST_HEADER_BYTES = 100_000_000;
const BYTES_OF: Record<string, number | undefined> = { F32: 4, F16: 2, BF16: 2 };

export interface TensorLocation {
  path: string;
  name: string;
  dtype: string;
  shape: number[];
  /** Bytes from the start of the file. */
  offset: number;
}

const size = z.number().int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });

function withFile<T>(path: string, use: (file: number) => T): T {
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

function headerLength(path: string, start: Buffer, fileBytes: number): number {
  const text = start.toString('latin1');
  if (text.startsWith('version https://git-lfs')) {
    throw new InputError(`${path} is a Git LFS pointer, not the weights. Run "git lfs pull" in its folder.`);
  }
  if (text.startsWith('GGUF')) throw new InputError(`${path} is a GGUF file. Use the model's safetensors checkpoint.`);
  const length = start.length < 8 ? Infinity : Number(start.readBigUInt64LE());
  if (length > MOST_HEADER_BYTES || 8 + length > fileBytes) {
    throw new InputError(`${path} is truncated or is not a safetensors file. Download it again.`);
  }
  return length;
}

/** Lists a file's tensors, having checked that each lies whole inside it. */
export function readSafetensorsIndex(path: string): TensorLocation[] {
  return withFile(path, (file) => {
    const fileBytes = fstatSync(file).size;
    const start = Buffer.alloc(Math.min(32, fileBytes));
    readExactly(file, start, 0);
    const header = Buffer.alloc(headerLength(path, start, fileBytes));
    readExactly(file, header, 8);
    let json: unknown;
    try {
      json = JSON.parse(header.toString());
    } catch {
      throw new InputError(`${path} has a damaged header. Download it again.`);
    }
    const entries = Object.entries(parseAs(z.record(z.string(), z.unknown()), json, path));
    return entries
      .filter(([name]) => name !== '__metadata__')
      .map(([name, entry]) => {
        const {
          dtype,
          shape,
          data_offsets: [begin, end],
        } = parseAs(entrySchema, entry, `${path}, ${name}`);
        if (8 + header.length + end > fileBytes) {
          throw new InputError(`${path} is truncated: ${name} ends past the end of the file. Download it again.`);
        }
        const itemBytes = BYTES_OF[dtype];
        if (typeof itemBytes !== 'number') {
          throw new InputError(`${path}: ${name} has dtype ${dtype}. Only BF16, F16 and F32 are supported.`);
        }
        if (shape.reduce((a, b) => a * b, itemBytes) !== end - begin) {
          throw new InputError(`${path}: the bytes of ${name} do not fit its shape. Download it again.`);
        }
        return { path, name, dtype, shape, offset: 8 + header.length + begin };
      });
  });
}

let halfValues: Float32Array | undefined;

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

/** Fills `raw` with the tensor's values from the `first`, as they are stored. */
export function readStored(tensor: TensorLocation, first: number, raw: Float32Array | Uint16Array | Int16Array): void {
  withFile(tensor.path, (file) => readExactly(file, raw, tensor.offset + first * raw.BYTES_PER_ELEMENT));
}

/** Reads `count` values from the `first`, as float32. */
export function readValues(tensor: TensorLocation, first: number, count: number): Float32Array {
  const values = new Float32Array(count);
  const bits = new Uint32Array(values.buffer);
  const raw = tensor.dtype === 'F32' ? values : new Uint16Array(count);
  readStored(tensor, first, raw);
  if (tensor.dtype === 'BF16') {
    for (let i = 0; i < count; i++) bits[i] = raw[i] << 16;
  } else if (tensor.dtype === 'F16') {
    const table = (halfValues ??= Float32Array.from({ length: 1 << 16 }, (_, half) => halfValue(half)));
    for (let i = 0; i < count; i++) values[i] = table[raw[i]];
  }
  for (let i = 0; i < count; i++) {
    if ((bits[i] & 0x7f800000) === 0x7f800000) {
      throw new InputError(`${tensor.path}: ${tensor.name} holds a NaN or an infinity. The checkpoint is damaged.`);
    }
  }
  return values;
}
