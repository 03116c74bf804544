// Remembers that a model's files were intact, so that a load reads none of them twice.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { codeOf } from '../../errors';
import { readManifest, verifyFiles } from '../../model/manifest';
import { readVersioned, writeVersioned } from '../../store/files';

const FORMAT = 1;
const CHECKED_FILE = 'checked.json';

/** Each file's checksum, size and times when it was last read whole. */
const recordSchema = z.object({ stamps: z.record(z.string(), z.string()) });

function recordedStamps(path: string): Record<string, string> | undefined {
  try {
    return readVersioned(path, FORMAT, recordSchema).stamps;
  } catch {
    return undefined;
  }
}

/** Throws unless the model's files are intact. It is quick unless one of them has been touched. */
export async function ensureIntact(folder: string): Promise<void> {
  const path = join(folder, CHECKED_FILE);
  const stamps = Object.fromEntries(
    Object.entries(readManifest(folder).files).map(([name, { crc32 }]) => {
      const { size, mtimeMs, ctimeMs } = statSync(join(folder, name));
      return [name, `${crc32} ${size} ${mtimeMs} ${ctimeMs}`];
    }),
  );
  if (isDeepStrictEqual(recordedStamps(path), stamps)) return;
  await verifyFiles(folder);
  try {
    writeVersioned(path, FORMAT, { stamps });
  } catch (error) {
    if (!codeOf(error)) throw error; // in a store that is full or read-only, each load reads them again
  }
}
