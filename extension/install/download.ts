import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors';
import { type Architecture, parseArchitecture } from '../model/architecture';
import { TOKENIZER_FILE } from '../model/manifest';
import { readJson } from '../store/files';
import { catalogModel, downloadBytesOf } from './catalog';
import { SHARD_INDEX, shardNames, SINGLE_SHARD } from './checkpoint/checkpoint';
import { HubConnection, type HubOptions } from './hub/http';
import { type RemoteFile, Repository } from './hub/repository';

export interface DownloadOptions {
  hub?: HubOptions;
  signal?: AbortSignal;
  /** Hears what is about to be downloaded, and throws if it should not be. */
  approve?: (architecture: Architecture, bytes: number) => void;
  onBytes?: (done: number, total: number) => void;
}

/** What a user is told before agreeing to a download. */
export interface DownloadFacts {
  source: string;
  bytes: number;
  licence?: string;
}

async function withRepository<T>(
  id: string,
  options: DownloadOptions,
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  const hub = new HubConnection(options.hub);
  try {
    return await use(new Repository(hub, id, options.signal));
  } finally {
    await hub.close();
  }
}

async function listShards(
  repository: Repository,
  readIndex: (index: RemoteFile) => Promise<unknown>,
): Promise<RemoteFile[]> {
  const single = await repository.find(SINGLE_SHARD);
  if (single) return [single];
  const index = await repository.find(SHARD_INDEX);
  if (!index)
    throw new InputError(`${repository.id} has no safetensors weights. GGUF and PyTorch files are not supported.`);
  return Promise.all(shardNames(await readIndex(index)).map((name) => repository.describe(name)));
}

function totalBytes(files: readonly RemoteFile[]): number {
  return files.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
}

/** A model's download size and licence. For a catalog model, the network is not asked. */
export async function downloadFacts(id: string, options: DownloadOptions = {}): Promise<DownloadFacts> {
  const known = catalogModel(id);
  if (known) return { source: id, bytes: downloadBytesOf(known), licence: known.licence };
  return withRepository(id, options, async (repository) => {
    await repository.describe('config.json');
    const shards = await listShards(repository, () => repository.readJson(SHARD_INDEX));
    return { source: id, bytes: totalBytes(shards), licence: await repository.licence() };
  });
}

/** Whether the hub can be reached and gives the model. */
export function isServed(id: string, options: DownloadOptions = {}): Promise<boolean> {
  return withRepository(id, options, (repository) => repository.describe('config.json')).then(
    () => true,
    () => false,
  );
}

/** Downloads a checkpoint into a folder under `root` that is named for its revision. A model that we cannot run is refused first. */
export function downloadCheckpoint(
  id: string,
  root: string,
  options: DownloadOptions = {},
): Promise<{ folder: string; revision: string }> {
  return withRepository(id, options, async (repository) => {
    const config = await repository.describe('config.json');
    const { revision } = repository;
    const folder = join(root, revision);
    for (const other of existsSync(root) ? readdirSync(root) : []) {
      if (other !== revision) rmSync(join(root, other), { recursive: true, force: true });
    }
    mkdirSync(folder, { recursive: true });
    const fetchJson = async (file: RemoteFile): Promise<unknown> => {
      await repository.download(file, folder);
      return readJson(join(folder, file.name));
    };
    const architecture = parseArchitecture(await fetchJson(config));
    const files = [await repository.describe(TOKENIZER_FILE), ...(await listShards(repository, fetchJson))];
    const present = readdirSync(folder).reduce(
      (sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
    options.approve?.(architecture, Math.max(0, totalBytes(files) - present));
    for (const [index, file] of files.entries()) {
      await repository.download(file, folder, (bytes) =>
        options.onBytes?.(totalBytes(files.slice(0, index)) + bytes, totalBytes(files)),
      );
    }
    return { folder, revision };
  });
}
