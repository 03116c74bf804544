// Installed models as one tar file, to carry to a machine without a network. It holds `archive.json`, and then for each
// model N its `N/manifest.json`, `N/tokenizer.json` and its weights file.
import { createReadStream, createWriteStream, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract, pack } from 'tar-stream';
import * as z from 'zod';
import { codeOf, InputError, messageOf } from '../errors';
import { modelFolder } from '../model/folders';
import {
  MANIFEST_FILE,
  readManifest,
  ROWS_FILE,
  TILES_FILE,
  TOKENIZER_FILE,
  verifyFiles,
  weightsFileOf,
} from '../model/manifest';
import { chooseKernels } from '../runtime/kernels';
import { defaultThreads } from '../runtime/threads';
import { explainedIn, explainedInStore } from '../store/disk-errors';
import { NewerFormatError, readVersioned, renameSurely } from '../store/files';
import { storeHome } from '../store/home';
import { withLock } from '../store/lock';
import { hasEnded, withScratch } from '../store/scratch';
import { checkAnswer } from './install';
import { deleteModelFolder, withModelLock } from './model-store';

/** Format 1 holds only models of format 1. */
const FORMAT = 2;
const INDEX = 'archive.json';
/** A tar file starts with the name of its first entry. */
export const ARCHIVE_START = `${INDEX}\0`;
const FILES = [MANIFEST_FILE, TOKENIZER_FILE, TILES_FILE, ROWS_FILE];
const MOST_MODELS = 16;
/** The largest tokenizers take a tenth of this. */
const MOST_JSON_BYTES = 200e6;

const indexSchema = z.object({ models: z.int().min(1).max(MOST_MODELS) });

function entriesOf(count: number): string[] {
  return Array.from({ length: count }, (_, model) => FILES.map((file) => `${model}/${file}`)).flat();
}

/** An export that was killed has left its unfinished file. */
function removeLeftovers(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    const [, exported, pid] = /^(.*)\.(\d+)\.partial$/.exec(name) ?? [];
    if (exported === basename(path) && hasEnded(Number(pid))) rmSync(join(dirname(path), name));
  }
}

/** The file appears whole or not at all. */
export async function exportModels(folders: readonly string[], path: string): Promise<void> {
  for (const folder of folders) await verifyFiles(folder);
  const archive = pack();
  const fill = async (): Promise<void> => {
    archive.entry({ name: INDEX }, JSON.stringify({ format: FORMAT, models: folders.length }));
    for (const [model, folder] of folders.entries()) {
      for (const file of [MANIFEST_FILE, TOKENIZER_FILE, weightsFileOf(readManifest(folder))]) {
        const entry = archive.entry({ name: `${model}/${file}`, size: statSync(join(folder, file)).size });
        await pipeline(createReadStream(join(folder, file), { highWaterMark: 1 << 20 }), entry);
      }
    }
    archive.finalize();
  };
  const partial = `${path}.${process.pid}.partial`;
  removeLeftovers(path);
  await withScratch(partial, async () => {
    await Promise.all([pipeline(archive, createWriteStream(partial, { flush: true })), fill()]);
    renameSurely(partial, path);
  }).catch((error: unknown) => {
    throw explainedIn(dirname(path), error);
  });
}

/** Only the expected names are ever written, each once, so no name in the file leads out of `folder`. */
async function unpack(path: string, folder: string): Promise<void> {
  const expected = new Set([INDEX, ...entriesOf(MOST_MODELS)]);
  const entries = extract();
  const write = async (): Promise<void> => {
    for await (const entry of entries) {
      entry.on('error', () => undefined); // reading it says so, also later
      const { name, type, size = 0 } = entry.header;
      const isTooLarge = name.endsWith('.json') && size > MOST_JSON_BYTES;
      if (type !== 'file' || isTooLarge || !expected.delete(name))
        throw new InputError(`it holds ${JSON.stringify(name)}, which is no part of a model`);
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), entry, { flush: true });
    }
  };
  // No file may still be appearing when the folder is removed.
  const work = [write(), pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), entries)];
  await Promise.allSettled(work);
  for (const part of work) await part;
}

/** Gives the models' folders, once each has been checked as after a conversion. */
async function unpackChecked(path: string, staging: string): Promise<string[]> {
  try {
    await unpack(path, staging);
    const { models } = readVersioned(join(staging, INDEX), FORMAT, indexSchema);
    const folders = Array.from({ length: models }, (_, model) => join(staging, String(model)));
    for (const folder of folders) {
      await verifyFiles(folder);
      await checkAnswer(folder, defaultThreads(), chooseKernels('auto'));
    }
    return folders;
  } catch (error) {
    if (codeOf(error)?.startsWith('E') && !codeOf(error)!.startsWith('ERR_')) throw error; // the disk's fault
    const cause = messageOf(error).replaceAll(join(staging, '/'), '').replace(/\.$/, '');
    if (error instanceof NewerFormatError) throw new NewerFormatError(`${path}: ${cause}.`);
    throw new InputError(
      `${path} is truncated, damaged or not from "foredraft models export": ${cause}. Nothing was imported.`,
    );
  }
}

/** Gives the folders that the models now have in the store. `onWait` is called for as long as another process holds it up. */
export function importModels(path: string, onWait?: () => void): Promise<string[]> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new InputError(`${path} is not a file.`);
  const staging = join(storeHome(), 'downloads', 'import');
  const moveIn = async (): Promise<string[]> => {
    rmSync(staging, { recursive: true, force: true });
    const folders: string[] = [];
    for (const checked of await unpackChecked(path, staging)) {
      const { source, weights } = readManifest(checked);
      const folder = modelFolder(source, weights);
      mkdirSync(dirname(folder), { recursive: true });
      await withModelLock(source, { onWait }, () => {
        deleteModelFolder(folder);
        return Promise.resolve(renameSurely(checked, folder));
      });
      folders.push(folder);
    }
    return folders;
  };
  return withLock(join(storeHome(), 'locks', 'import'), { onWait }, () => withScratch(staging, moveIn)).catch(
    (error: unknown) => {
      throw explainedInStore(error, 'Nothing was imported');
    },
  );
}
