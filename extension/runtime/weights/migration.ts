// Turns a model of format 1, which has its matrices in rows, into one of format 2.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Manifest,
  readManifest,
  ROWS_FILE,
  type StoredTensors,
  TILES_FILE,
  verifyFiles,
  weightsFileOf,
  writeManifest,
} from '../../model/manifest';
import { renameSurely } from '../../store/files';
import { withLock } from '../../store/lock';
import { withScratch } from '../../store/scratch';
import { Scratch } from '../scratch';
import { readRows, readVector, rewriteTensors, TensorFile } from './tensor-file';

/** Format 1 had a second copy of the matrices. It goes first, to make room for the tiles. */
const PACKED_FILES = ['packed.json', 'packed.bin'];

function remove(folder: string, names: readonly string[]): void {
  try {
    for (const name of names) rmSync(join(folder, name), { force: true });
  } catch {
    // Windows keeps a file that another engine has open. A later load removes it.
  }
}

async function writeTiles(folder: string, manifest: Manifest, path: string): Promise<StoredTensors> {
  const [tiles, scratch] = [new TensorFile(path, 'tiles'), new Scratch()];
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
  return tiles.tensors;
}

function isMigrated(folder: string): boolean {
  return weightsFileOf(readManifest(folder)) === TILES_FILE;
}

async function migrateLocked(folder: string, signal: AbortSignal): Promise<void> {
  if (isMigrated(folder)) return;
  remove(
    folder,
    readdirSync(folder).filter((name) => PACKED_FILES.includes(name) || name.endsWith('.partial')),
  );
  await verifyFiles(folder);
  const [manifest, partial] = [readManifest(folder), join(folder, `${TILES_FILE}.${process.pid}.partial`)];
  await withScratch(partial, async () => {
    const tensors = await writeTiles(folder, manifest, partial);
    signal.throwIfAborted();
    renameSurely(partial, join(folder, TILES_FILE));
    await writeManifest(folder, { ...manifest, ...tensors });
  });
}

/** The manifest is replaced in one step, once the tiles are on the disk. Until then the model is whole in its old format. */
export async function migrate(folder: string): Promise<void> {
  if (!isMigrated(folder)) await withLock(join(folder, 'packing'), {}, (signal) => migrateLocked(folder, signal));
  remove(folder, [ROWS_FILE, ...PACKED_FILES]);
}
