import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type StoredHeads, writeHeadsIndex } from '../model/heads-file';
import { readSafetensorsIndex } from './checkpoint/safetensors';
import { readValues } from './checkpoint/tensor';
import { WeightsWriter } from './quantization/weights-writer';

const INT8 = { bits: 8, block: 64 } as const;

/** Stores what medusa.py wrote, in 8 bits. Heads that were in `folder` stay whole until the new ones are. */
export async function storeHeads(
  trained: string,
  folder: string,
  facts: Pick<StoredHeads, 'vocabulary' | 'accuracy'>,
): Promise<void> {
  const tensors = new Map(readSafetensorsIndex(trained).map((tensor) => [tensor.name, tensor]));
  const file = `${randomUUID()}.bin`;
  mkdirSync(folder, { recursive: true });
  const writer = new WeightsWriter(join(folder, file), 'rows');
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
  writeHeadsIndex(folder, { ...facts, file, bytes, ...writer.tensors });
  try {
    for (const oldText of readdirSync(folder))
      if (oldText.endsWith('.bin') && oldText !== file) rmSync(join(folder, oldText));
  } catch {
    // Windows keeps a file that an engine has open. The next training removes it.
  }
}
