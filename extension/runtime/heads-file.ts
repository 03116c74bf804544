import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../errors';
import { readVersioned, writeVersioned } from '../store/files';
import { tensorsSchema } from './manifest';
import { readSafetensorsIndex, readValues } from './safetensors';
import { WeightsWriter } from './weights-writer';

const FORMAT = 1;
export const HEADS_FILE = 'heads.json';
const INT8 = { bits: 8, block: 64 } as const;

/** Head N has the matrices `N.skip`, `N.up` and `N.down`. All share the matrix `head`, and `mean` and `deviation`. */
const headsSchema = tensorsSchema.extend({
  /** The weights file. Each training gives it a new name, so that the index alone decides which heads are in force. */
  file: z.string().regex(/^[\w-]+\.bin$/),
  bytes: z.number().int(),
  /** The digest of the tokenizer that they were trained with. */
  vocabulary: z.string(),
  /** For each head, how often its first guess was right on held-out text. */
  accuracy: z.array(z.number().min(0).max(1)).min(1),
});
export type StoredHeads = z.infer<typeof headsSchema>;

/** Stores what medusa.py wrote, in 8 bits. Heads that were in `folder` stay whole until the new ones are. */
export async function storeHeads(
  trained: string,
  folder: string,
  facts: Pick<StoredHeads, 'vocabulary' | 'accuracy'>,
): Promise<void> {
  const tensors = new Map(readSafetensorsIndex(trained).map((tensor) => [tensor.name, tensor]));
  const file = `${randomUUID()}.bin`;
  mkdirSync(folder, { recursive: true });
  const writer = new WeightsWriter(join(folder, file));
  try {
    for (const [name, tensor] of tensors) {
      const matrix = name.replace(/\.weight$/, '');
      if (tensor.shape.length === 2)
        await writer.addMatrix(matrix, { weight: tensor, bias: tensors.get(`${matrix}.bias`) }, INT8);
      else if (!name.endsWith('.bias')) writer.addVector(name, readValues(tensor, 0, tensor.shape[0]));
    }
    writer.flush();
  } finally {
    writer.close();
  }
  const bytes = statSync(join(folder, file)).size;
  writeVersioned(join(folder, HEADS_FILE), FORMAT, { ...facts, file, bytes, ...writer.tensors });
  try {
    for (const old of readdirSync(folder)) if (old.endsWith('.bin') && old !== file) rmSync(join(folder, old));
  } catch {
    // Windows keeps a file that an engine has open. The next training removes it.
  }
}

export function readHeads(folder: string): StoredHeads {
  const heads = readVersioned(join(folder, HEADS_FILE), FORMAT, headsSchema);
  const path = join(folder, heads.file);
  if (statSync(path, { throwIfNoEntry: false })?.size !== heads.bytes)
    throw new InputError(`${path} is missing or cut short. "foredraft train medusa" makes it again.`);
  return heads;
}
