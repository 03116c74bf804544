// A model's matrices as our operators read them, in a file that is mapped into memory. It lies beside the weights file,
// and is made from it again whenever it is missing, damaged or of another format.
import { closeSync, fsyncSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import type { Architecture } from '../../model/architecture';
import {
  checksum,
  type Manifest,
  readManifest,
  type Span,
  type StoredTensors,
  verifyFiles,
  WEIGHTS_FILE,
} from '../../model/manifest';
import { readVersioned, renameSurely, writeVersioned } from '../../store/files';
import { withLock } from '../../store/lock';
import { headOf } from '../backend';
import { Scratch } from '../scratch';
import { packedBytes, packRows, readRows, TILE, tileBytes } from './packing';

const FORMAT = 1;
export const PACKED_FILE = 'packed.bin';
export const PACKED_RECORD = 'packed.json';
/** Packed at once, between turns of the event loop. */
const SLICE_BYTES = 1 << 18;

const recordSchema = z.object({
  /** Checksums of the weights file that the packed file was made from, and of the packed file. */
  sourceCrc32: z.number(),
  crc32: z.number(),
  /** Each file's size and times when its checksum was last right. While they hold, a load reads no file twice. */
  stamps: z.record(z.string(), z.string()),
});
type PackedRecord = z.infer<typeof recordSchema>;

interface Model extends StoredTensors {
  architecture: Architecture;
}

/** Where each matrix lies, in the order of their names. Tokens are looked up in the weights file. */
export function packedSpans({ architecture, matrices }: Model): Record<string, Span> {
  const names = Object.keys(matrices).filter((name) => name !== 'embedding' || name === headOf(architecture));
  const spans: Record<string, Span> = {};
  let offset = 0;
  for (const name of names.sort()) {
    spans[name] = { offset, length: packedBytes(matrices[name]) };
    offset += spans[name].length;
  }
  return spans;
}

/** Writes `path` from the weights file in `folder`, and gives its checksum. */
export async function writePacked(model: Model, folder: string, path: string, isLasting = true): Promise<number> {
  const source = openSync(join(folder, WEIGHTS_FILE), 'r');
  const scratch = new Scratch();
  let target: number | undefined;
  let sum = 0;
  try {
    target = openSync(path, 'w');
    for (const name of Object.keys(packedSpans(model))) {
      const matrix = { ...model.matrices[name], bias: model.vectors[`${name}.bias`] };
      const sliceRows = TILE * Math.ceil(SLICE_BYTES / tileBytes(matrix));
      for (let first = 0; first < matrix.outputs; first += sliceRows) {
        await nextTurn();
        const count = Math.min(sliceRows, matrix.outputs - first);
        const tiles = packRows(matrix, readRows(source, matrix, first, count, scratch), scratch);
        writeFileSync(target, tiles);
        sum = crc32(tiles, sum);
      }
    }
    if (isLasting) fsyncSync(target);
  } finally {
    closeSync(source);
    if (target !== undefined) closeSync(target);
  }
  return sum;
}

function stampsOf(folder: string, { files }: Manifest): PackedRecord['stamps'] {
  return Object.fromEntries(
    [...Object.keys(files), PACKED_FILE].map((name) => {
      const found = statSync(join(folder, name), { throwIfNoEntry: false });
      return [name, `${found?.size} ${found?.mtimeMs} ${found?.ctimeMs}`];
    }),
  );
}

/** The record, if it is of this format and of these weights. */
function readRecord(folder: string, { files }: Manifest): PackedRecord | undefined {
  try {
    const record = readVersioned(join(folder, PACKED_RECORD), FORMAT, recordSchema);
    return record.sourceCrc32 === files[WEIGHTS_FILE].crc32 ? record : undefined;
  } catch {
    return undefined;
  }
}

function isCurrent(folder: string, manifest: Manifest): boolean {
  return isDeepStrictEqual(readRecord(folder, manifest)?.stamps, stampsOf(folder, manifest));
}

/** The packed file's checksum, if it is the recorded one. */
async function intactSum(folder: string, manifest: Manifest): Promise<number | undefined> {
  const record = readRecord(folder, manifest);
  const sum = record && (await checksum(join(folder, PACKED_FILE)).catch(() => undefined));
  return sum === record?.crc32 ? sum : undefined;
}

async function rebuild(folder: string, manifest: Manifest): Promise<number> {
  const partial = join(folder, `${PACKED_FILE}.partial`);
  try {
    const sum = await writePacked(manifest, folder, partial);
    // A process that has the old file mapped keeps it.
    renameSurely(partial, join(folder, PACKED_FILE));
    return sum;
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Makes sure that a model's files are intact and packed. It is quick unless one of them has been touched. */
export async function ensurePacked(folder: string): Promise<void> {
  const manifest = readManifest(folder);
  if (isCurrent(folder, manifest)) return;
  await withLock(join(folder, 'packing'), {}, async () => {
    if (isCurrent(folder, manifest)) return;
    await verifyFiles(folder);
    const sum = (await intactSum(folder, manifest)) ?? (await rebuild(folder, manifest));
    const record = { sourceCrc32: manifest.files[WEIGHTS_FILE].crc32, crc32: sum, stamps: stampsOf(folder, manifest) };
    writeVersioned(join(folder, PACKED_RECORD), FORMAT, record);
  });
}

/** Reads every byte of the packed file. One that is damaged is marked for the next load to rebuild, and gives false. */
export async function verifyPacked(folder: string): Promise<boolean> {
  const manifest = readManifest(folder);
  if (!readRecord(folder, manifest) || (await intactSum(folder, manifest)) !== undefined) return true;
  rmSync(join(folder, PACKED_RECORD));
  return false;
}
