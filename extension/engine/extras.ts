// What the advanced drafters keep on the disk: a datastore, trained heads, and the blocks that a model can skip.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import calibrationText from '../../models/calibration.txt?raw';
import type { Vocabulary } from '../drafters/datastore/build';
import { Datastore } from '../drafters/datastore/file';
import { InputError } from '../errors';
import { OnnxHeads } from '../runtime/heads';
import { HEADS_FILE, readHeads } from '../runtime/heads-file';
import { type Manifest, readManifest } from '../runtime/manifest';
import type { OnnxModel } from '../runtime/model';
import { searchSkips, type Skips } from '../runtime/skip-search';
import { Tokenizer } from '../runtime/tokenizer';
import { NewerFormatError, readVersioned, writeVersioned } from '../store/files';
import { expandPath, storeHome } from '../store/home';
import { headsFolder } from './model-store';
import { namesDrafter, type Options, usesDrafter } from './options';

const SKIPS_FORMAT = 1;
const skipsSchema = z.object({
  revision: z.string(),
  blocks: z.array(z.string()),
  share: z.number(),
  agreement: z.number(),
});

/** An installed model. */
export interface Target {
  folder: string;
  manifest: Manifest;
  tokenizer: Tokenizer;
}

export function readTarget(folder: string): Target {
  const manifest = readManifest(folder);
  return { folder, manifest, tokenizer: Tokenizer.read(folder, manifest.architecture) };
}

/** A drafter's source, or why there is none. */
export type Found<T> = { source: T; absence?: undefined } | { source?: undefined; absence: string };

export function vocabularyOf({ manifest, tokenizer }: Target): Vocabulary {
  return { digest: tokenizer.digest, size: tokenizer.pieces.length, model: manifest.source };
}

/** Where a datastore is put, and looked for, unless the user names a file. Models with one tokenizer share it. */
export function usualDatastore({ digest }: Vocabulary): string {
  return join(storeHome(), 'datastores', `${digest.slice(0, 16)}.datastore`);
}

/** What the user asked for must work. What `auto` merely came across is passed over, with the reason. */
async function attempt<T>(isAskedFor: boolean, open: () => T | Promise<T>): Promise<Found<T>> {
  try {
    return { source: await open() };
  } catch (error) {
    if (isAskedFor || !(error instanceof InputError || error instanceof NewerFormatError)) throw error;
    return { absence: error.message };
  }
}

export async function findDatastore(target: Target, options: Options, isLenient = false): Promise<Found<Datastore>> {
  if (!usesDrafter(options, 'datastore')) return { absence: 'it is switched off' };
  const vocabulary = vocabularyOf(target);
  const path = options.datastore ? expandPath(options.datastore) : usualDatastore(vocabulary);
  const isAskedFor = options.datastore !== '' || namesDrafter(options, 'datastore');
  if (!isAskedFor && !existsSync(path)) return { absence: 'none has been built' };
  return attempt(isAskedFor && !isLenient, () => Datastore.open(path, vocabulary));
}

export async function findHeads(target: Target, options: Options, isLenient = false): Promise<Found<OnnxHeads>> {
  if (!usesDrafter(options, 'medusa')) return { absence: 'it is switched off' };
  const { source, architecture } = target.manifest;
  const folder = headsFolder(source);
  const isAskedFor = namesDrafter(options, 'medusa');
  if (!existsSync(join(folder, HEADS_FILE))) {
    if (isAskedFor && !isLenient)
      throw new InputError(`${source} has no Medusa heads. "foredraft train medusa" trains them.`);
    return { absence: 'no heads have been trained' };
  }
  return attempt(isAskedFor && !isLenient, () => {
    const stored = readHeads(folder);
    if (stored.vocabulary !== target.tokenizer.digest || stored.matrices.head?.inputs !== architecture.width)
      throw new InputError(`The Medusa heads in ${folder} were trained for another model. Train them again.`);
    return OnnxHeads.load(folder, stored, target);
  });
}

/** The blocks that the model skips when it drafts for itself. They are searched for once, and kept. */
export async function findSkips(
  target: Target,
  model: OnnxModel,
  onProgress?: (share: number) => void,
): Promise<Skips> {
  const { folder, manifest, tokenizer } = target;
  const path = join(storeHome(), 'skips', `${basename(folder)}.json`);
  let isWritable = true;
  try {
    const stored = readVersioned(path, SKIPS_FORMAT, skipsSchema);
    if (stored.revision === manifest.revision) return stored;
  } catch (error) {
    isWritable = !(error instanceof NewerFormatError);
  }
  const skips = await searchSkips(
    model,
    manifest,
    [...tokenizer.startTokens, ...tokenizer.encode(calibrationText)],
    onProgress,
  );
  if (isWritable) writeVersioned(path, SKIPS_FORMAT, { revision: manifest.revision, ...skips });
  return skips;
}
