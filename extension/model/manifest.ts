import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { InputError } from '../errors';
import { parseVersioned, readJson, writeVersioned } from '../store/files';
import { architectureSchema } from './architecture';
import { misfitIn } from './layout';

/** Format 1 has its matrices in rows, and format 2 in tiles. */
const FORMAT = 2;
export const MANIFEST_FILE = 'manifest.json';
export const TILES_FILE = 'tiles.bin';
export const ROWS_FILE = 'weights.bin';
export const TOKENIZER_FILE = 'tokenizer.json';

export const WEIGHT_TYPES = ['int4', 'int8', 'float32'] as const;
export type WeightType = (typeof WEIGHT_TYPES)[number];

/** Bytes of the weights file. */
const spanSchema = z.object({ offset: z.number().int().nonnegative(), length: z.number().int().nonnegative() });
export type Span = z.infer<typeof spanSchema>;

/** A matrix has either `tiles`, which our operators read, or the rows that the stock operators do. */
const matrixSchema = z.object({
  outputs: z.number().int(),
  inputs: z.number().int(),
  bits: z.literal([4, 5, 6, 8, 32]),
  /** Inputs that share a scale. Rows are padded to whole blocks. 1 for float32. */
  block: z.number().int().positive(),
  /** For ggml's formats, which come only in tiles: the blocks that share their float16 factors. */
  superBlock: z.literal([1, 8]).optional(),
  /** As `runtime/native/kernels/kernels.h` draws them. */
  tiles: spanSchema.optional(),
  /** [outputs, blocks, block * bits / 8], as MatMulNBits reads it. */
  values: spanSchema.optional(),
  /** float32 [outputs, blocks] */
  scales: spanSchema.optional(),
  /** 4 bits each, [outputs, ceil(blocks / 2)]. 8-bit values have their zero at 128. */
  zeros: spanSchema.optional(),
});
export type StoredMatrix = z.infer<typeof matrixSchema>;
export type MatrixFormat = Pick<StoredMatrix, 'bits' | 'block' | 'superBlock'>;
export type MatrixShape = MatrixFormat & Pick<StoredMatrix, 'outputs' | 'inputs'>;

/** Tensors are named `embedding`, `head`, `norm`, and `LAYER.NAME`, such as `3.q`, `3.q.bias` and `3.mlpNorm`. */
export const tensorsSchema = z.object({
  matrices: z.record(z.string(), matrixSchema),
  /** float32 */
  vectors: z.record(z.string(), spanSchema),
});
export type StoredTensors = z.infer<typeof tensorsSchema>;

export function weightsFileOf({ matrices }: StoredTensors): typeof TILES_FILE | typeof ROWS_FILE {
  return Object.values(matrices).some(({ tiles }) => tiles) ? TILES_FILE : ROWS_FILE;
}

const manifestSchema = tensorsSchema.extend({
  /** A hub id or a file in one, an absolute path, or `ollama:NAME`. */
  source: z.string(),
  /** The hub's commit, or a stamp of the source's files. */
  revision: z.string(),
  weights: z.enum(WEIGHT_TYPES),
  /** The weight type of a source that is quantized already, which is the type that `auto` stands for. */
  givenWeights: z.enum(WEIGHT_TYPES).optional(),
  /** Whether such a source's blocks were kept as they are. Format 1 widened most kinds to 8 bits. */
  keepsBlocks: z.boolean().optional(),
  /** The checksums of the weights file and the tokenizer. */
  files: z.partialRecord(
    z.enum([TILES_FILE, ROWS_FILE, TOKENIZER_FILE]),
    z.object({ bytes: z.number().int(), crc32: z.number().int() }),
  ),
  architecture: architectureSchema,
});
export type Manifest = z.infer<typeof manifestSchema>;

/** An installed model's files are not as they were written. Installing it again repairs it. */
export class DamagedModelError extends Error {}

export async function checksum(path: string): Promise<number> {
  let sum = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) sum = crc32(chunk as Buffer, sum);
  return sum;
}

/** Records the files that are in the folder now. */
export async function writeManifest(folder: string, manifest: Omit<Manifest, 'files'>): Promise<void> {
  const files: Manifest['files'] = {};
  for (const name of [TILES_FILE, TOKENIZER_FILE] as const) {
    files[name] = { bytes: statSync(join(folder, name)).size, crc32: await checksum(join(folder, name)) };
  }
  const content = { ...manifest, files };
  writeVersioned(join(folder, MANIFEST_FILE), FORMAT, { ...content, crc32: contentSum(content) });
}

/** The source is left out, since it changes nothing that is computed. */
function contentSum(manifest: Partial<Record<keyof Manifest, unknown>>): number {
  const { architecture, matrices, vectors } = manifest;
  return crc32(JSON.stringify([architecture, matrices, vectors]));
}

function parseManifest(path: string): Manifest {
  const data = readJson(path) as Manifest & { crc32?: number };
  const manifest = parseVersioned(data, path, FORMAT, manifestSchema);
  const weights = manifest.files[weightsFileOf(manifest)];
  const misfit = weights && manifest.files[TOKENIZER_FILE] ? misfitIn(manifest, weights.bytes) : 'the list of files';
  if (misfit) throw new InputError(`${path} has changed since it was installed: ${misfit} does not fit the rest.`);
  // A manifest need not have a checksum of its own.
  if (data.crc32 !== undefined && data.crc32 !== contentSum(data))
    throw new InputError(`${path} has changed since it was installed.`);
  return manifest;
}

export function readManifest(folder: string): Manifest {
  let manifest: Manifest;
  try {
    manifest = parseManifest(join(folder, MANIFEST_FILE));
  } catch (error) {
    throw error instanceof InputError ? new DamagedModelError(error.message) : error;
  }
  for (const [name, { bytes }] of Object.entries(manifest.files)) {
    const found = statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    if (found !== bytes) throw new DamagedModelError(`${join(folder, name)} has ${found} bytes instead of ${bytes}.`);
  }
  return manifest;
}

/** Reads every byte of the model. */
export async function verifyFiles(folder: string): Promise<void> {
  for (const [name, file] of Object.entries(readManifest(folder).files)) {
    const path = join(folder, name);
    if ((await checksum(path)) !== file.crc32)
      throw new DamagedModelError(`${path} has changed since it was installed.`);
  }
}
