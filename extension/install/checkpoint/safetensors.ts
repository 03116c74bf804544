import { fstatSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../errors';
import { parseAs, readExactly } from '../../store/files';
import { ENCODINGS } from './encodings';
import { type TensorLocation, withFile } from './tensor';

/** The limit of the format's reference implementation. */
const MOST_HEADER_BYTES = 100_000_000;

const size = z.number().int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(size), data_offsets: z.tuple([size, size]) });

function headerLength(path: string, start: Buffer, fileBytes: number): number {
  const text = start.toString('latin1');
  if (text.startsWith('version https://git-lfs')) {
    throw new InputError(`${path} is a Git LFS pointer, not the weights. Run "git lfs pull" in its folder.`);
  }
  if (text.startsWith('GGUF')) throw new InputError(`${path} is a GGUF file. Name that file as the model.`);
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
        const encoding = ENCODINGS.get(dtype);
        if (encoding?.values !== 1) {
          throw new InputError(`${path}: ${name} has dtype ${dtype}. Only BF16, F16 and F32 are supported.`);
        }
        if (shape.reduce((a, b) => a * b, encoding.bytes) !== end - begin) {
          throw new InputError(`${path}: the bytes of ${name} do not fit its shape. Download it again.`);
        }
        return { path, name, dtype, shape, offset: 8 + header.length + begin };
      });
  });
}
