import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../errors';
import { type Architecture, parseArchitecture, weightCount } from '../model/architecture';
import { TOKENIZER_FILE, type WeightType } from '../model/manifest';
import { readJson } from '../store/files';
import { catalogModel, downloadBytesOf, hubFileOf } from './catalog';
import { SHARD_INDEX, shardNames, SINGLE_SHARD } from './checkpoint/folder';
import { checkpointOf } from './gguf/checkpoint';
import { joinParts, parseHeader } from './gguf/header';
import { partsOf } from './gguf/parts';
import { HubConnection, type HubOptions, HubRefusal } from './hub/http';
import { type RemoteFile, Repository } from './hub/repository';
import { defaultWeights, usualWeights } from './quantization/recipe';

/** What is known of a model before its weights are read. */
export interface Outline {
  architecture: Architecture;
  /** What the weights `auto` stand for. */
  usual: WeightType;
}

export interface DownloadOptions {
  hub?: HubOptions;
  signal?: AbortSignal;
  /** Is called with what is about to be downloaded, and throws if it should not be. */
  approve?: (outline: Outline, bytes: number) => void;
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

const GGUF_HINT = 'A GGUF file is named as OWNER/NAME/FILE.gguf.';

/** A repository of GGUF files has none. */
function describeConfig(repository: Repository): Promise<RemoteFile> {
  return repository.describe('config.json').catch((error: unknown) => {
    if (error instanceof HubRefusal && /gguf/i.test(repository.id)) error.message += ` ${GGUF_HINT}`;
    throw error;
  });
}

async function listShards(
  repository: Repository,
  readIndex: (index: RemoteFile) => Promise<unknown>,
): Promise<RemoteFile[]> {
  const single = await repository.find(SINGLE_SHARD);
  if (single) return [single];
  const index = await repository.find(SHARD_INDEX);
  if (!index)
    throw new InputError(
      `${repository.id} has no safetensors weights, and PyTorch files are not supported. ${GGUF_HINT}`,
    );
  return Promise.all(shardNames(await readIndex(index)).map((name) => repository.describe(name)));
}

function totalBytes(files: readonly RemoteFile[]): number {
  return files.reduce((sum, file) => sum + (file.bytes ?? 0), 0);
}

/** A model's download size and licence. For a catalog model, the network is not asked. */
export async function downloadFacts(id: string, options: DownloadOptions = {}): Promise<DownloadFacts> {
  const known = catalogModel(id);
  if (known) return { source: id, bytes: downloadBytesOf(known), licence: known.licence };
  const gguf = hubFileOf(id);
  return withRepository(gguf?.id ?? id, options, async (repository) => {
    if (!gguf) await describeConfig(repository);
    const shards = await (gguf
      ? Promise.all(partsOf(gguf.file).map((name) => repository.describe(name)))
      : listShards(repository, () => repository.readJson(SHARD_INDEX)));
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

/** What is to be downloaded, and the model that it holds. */
interface Wanted {
  outline: Outline;
  files: RemoteFile[];
}

async function inspectFolder(repository: Repository, config: RemoteFile, folder: string): Promise<Wanted> {
  const fetchJson = async (file: RemoteFile): Promise<unknown> => {
    await repository.download(file, folder);
    return readJson(join(folder, file.name));
  };
  const architecture = parseArchitecture(await fetchJson(config));
  return {
    outline: { architecture, usual: defaultWeights(weightCount(architecture)) },
    files: [await repository.describe(TOKENIZER_FILE), ...(await listShards(repository, fetchJson))],
  };
}

async function inspectGguf(repository: Repository, first: string): Promise<Wanted> {
  const files: RemoteFile[] = [];
  const header = await joinParts(first, async (name) => {
    const file = await repository.describe(name);
    files.push(file);
    return parseHeader(name, file.bytes ?? Infinity, (start, end) => repository.readRange(name, start, end));
  });
  const checkpoint = checkpointOf(header, first);
  return { outline: { ...checkpoint, usual: usualWeights(checkpoint) }, files };
}

/**
 * Downloads a checkpoint into a folder under `root` that is named for its revision, and gives that folder or the GGUF file
 * in it. A model that we cannot run is refused first.
 */
export function downloadCheckpoint(
  source: string,
  root: string,
  options: DownloadOptions = {},
): Promise<{ path: string; revision: string }> {
  const gguf = hubFileOf(source);
  return withRepository(gguf?.id ?? source, options, async (repository) => {
    const first = await (gguf ? repository.describe(gguf.file) : describeConfig(repository));
    const { revision } = repository;
    const folder = join(root, revision);
    for (const entry of existsSync(root) ? readdirSync(root) : []) {
      if (entry !== revision) rmSync(join(root, entry), { recursive: true, force: true });
    }
    const { outline, files } = await (gguf
      ? inspectGguf(repository, gguf.file)
      : inspectFolder(repository, first, folder));
    const present = files
      .flatMap(({ name }) => [name, `${name}.part`])
      .reduce((sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0), 0);
    options.approve?.(outline, Math.max(0, totalBytes(files) - present));
    for (const [index, file] of files.entries()) {
      await repository.download(file, folder, (bytes) =>
        options.onBytes?.(totalBytes(files.slice(0, index)) + bytes, totalBytes(files)),
      );
    }
    return { path: join(folder, gguf?.file ?? ''), revision };
  });
}
