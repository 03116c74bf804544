// Turns a model of format 1, which has its matrices in rows, into one of format 2.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Manifest,
  readManifest,
  ROWS_FILE,
  TILES_FILE,
  verifyFiles,
  weightsFileOf,
  writeManifest,
} from '../../model/manifest';
import { withLock } from '../../store/lock';
import { Scratch } from '../scratch';
import { readRows, readVector, rewriteTensors, TensorFile } from './tensor-file';

/** Format 1 had a second copy of the matrices. It goes first, so the migration needs no more room than the model had. */
const PACKED_FILES = ['packed.json', 'packed.bin', 'packed.bin.partial'];

function remove(folder: string, names: readonly string[]): void {
  try {
    for (const name of names) rmSync(join(folder, name), { force: true });
  } catch {
    // Windows keeps a file that another engine has open. A later load removes it.
  }
}

async function writeTiles(folder: string, manifest: Manifest): Promise<void> {
  const [tiles, scratch] = [new TensorFile(join(folder, TILES_FILE), 'tiles'), new Scratch()];
  try {
    await rewriteTensors(join(folder, ROWS_FILE), manifest, tiles, (name, matrix, source) => {
      const bias = manifest.vectors[`${name}.bias`];
      return tiles.addSlices(
        name,
        matrix,
        (first, count) => readRows(source, matrix, first, count, scratch),
        bias && readVector(source, bias),
      );
    });
    tiles.flush();
  } finally {
    tiles.close();
  }
  await writeManifest(folder, { ...manifest, ...tiles.tensors });
}

/** The manifest is replaced in one step, once the tiles are on the disk. Until then the model is whole in its old format. */
export async function migrate(folder: string): Promise<void> {
  if (![ROWS_FILE, ...PACKED_FILES].some((name) => existsSync(join(folder, name)))) return;
  await withLock(join(folder, 'packing'), {}, async () => {
    const manifest = readManifest(folder);
    remove(folder, PACKED_FILES);
    try {
      if (weightsFileOf(manifest) === TILES_FILE) return;
      await verifyFiles(folder);
      await writeTiles(folder, manifest);
    } finally {
      remove(folder, [weightsFileOf(readManifest(folder)) === TILES_FILE ? ROWS_FILE : TILES_FILE]);
    }
  });
}
