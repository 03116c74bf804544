import { existsSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { InputError } from '../errors';
import { weightCount } from '../model/architecture';
import { downloadFolder, modelFolder } from '../model/folders';
import { readManifest, WEIGHT_TYPES } from '../model/manifest';
import { Tokenizer } from '../model/tokenizer';
import type { Options } from '../protocol/options';
import { chooseKernels, type KernelChoice, requireRuntime } from '../runtime/kernels';
import { OnnxModel } from '../runtime/model';
import { threadsOf } from '../runtime/threads';
import { extend } from '../speculation/model';
import { argmax } from '../speculation/sampler';
import { explainedInStore } from '../store/disk-errors';
import { renameSurely } from '../store/files';
import { storeHome } from '../store/home';
import { withScratch } from '../store/scratch';
import { catalogModel, formatBytes } from './catalog';
import { requireFinished } from './checkpoint/unfinished';
import { downloadCheckpoint, type Outline } from './download';
import { machineBytes, modelBytes } from './footprint';
import type { HubOptions } from './hub/http';
import { deleteModelFolder, installedManifest, withModelLock } from './model-store';
import { installedFolder, type ModelSpec } from './plan';
import { convert } from './quantization/convert';
import { usualWeights } from './quantization/recipe';
import { isLocal, isPresent, localRevision, openCheckpoint } from './sources';

export interface InstallProgress {
  source: string;
  stage: 'waiting' | 'downloading' | 'converting' | 'checking';
  /** How much of the stage is done, from 0 to 1. */
  share: number;
}

export interface InstallOptions {
  threads: number;
  kernels?: 'auto' | 'stock';
  /** A memory limit is set, so a model that is larger than the machine's memory can be streamed. */
  mayStream?: boolean;
  hub?: HubOptions;
  signal?: AbortSignal;
  onProgress?: (progress: InstallProgress) => void;
}

export function installOptionsOf(options: Options): InstallOptions {
  return { threads: threadsOf(options), kernels: options.kernels, mayStream: options.memoryLimitMB !== 'auto' };
}

/** Every catalog model knows it. */
const KNOWN = { prompt: 'import os\nimport numpy as', answer: ' np' };

function requireRoom(
  spec: ModelSpec,
  { architecture, usual }: Outline,
  downloadBytes: number,
  { mayStream, kernels = 'auto' }: Pick<InstallOptions, 'mayStream' | 'kernels'>,
): void {
  const bytes = modelBytes(weightCount(architecture), spec.weights === 'auto' ? usual : spec.weights);
  if (bytes > machineBytes() && !mayStream) {
    throw new InputError(
      `${spec.source} needs ${formatBytes(bytes)} of memory and this machine has ${formatBytes(machineBytes())}. Choose a smaller model, or set a memory limit to have it read from the disk.`,
    );
  }
  const { bavail, bsize } = statfsSync(storeHome());
  // The stock operators run from a copy.
  const diskBytes = (chooseKernels(kernels).instructionSet ? 1 : 2) * bytes + downloadBytes;
  if (diskBytes > bavail * bsize) {
    throw new Error(
      `${spec.source} needs ${formatBytes(diskBytes)} on the disk of ${storeHome()}, which has ${formatBytes(bavail * bsize)} free. ` +
        'Make room, or set FOREDRAFT_HOME to another disk.',
    );
  }
}

/** Any model must give finite logits, and a catalog model the known answer. */
export async function checkAnswer(folder: string, threads: number, kernels: KernelChoice): Promise<void> {
  const { architecture, source } = readManifest(folder);
  const tokenizer = Tokenizer.read(folder, architecture);
  const prompt = [...tokenizer.startTokens, ...tokenizer.encode(KNOWN.prompt)];
  // Streaming gives the same logits, and the one pass needs no more memory than a layer.
  const model = await OnnxModel.load(folder, { threads, kernels, residentLayers: 0, cachedTokens: prompt.length });
  try {
    const [logits] = await extend(model, model.createSequence(prompt.length + 1), prompt, 1);
    const isRight = !catalogModel(source) || tokenizer.pieces[argmax(logits)] === KNOWN.answer;
    if (!isRight || !logits.every(Number.isFinite))
      throw new Error(`${source} gives a wrong answer once converted, so it was not installed.`);
  } finally {
    await model.release();
  }
}

async function installLocked(
  spec: ModelSpec,
  { threads, kernels: setting = 'auto', mayStream, hub, signal, onProgress }: InstallOptions,
): Promise<string> {
  const { source } = spec;
  const report = (stage: InstallProgress['stage'], share: number): void => onProgress?.({ source, stage, share });
  const kernels = chooseKernels(setting);
  await requireRuntime(kernels); // before a download, not after it
  const { path, revision } = isLocal(source)
    ? { path: source, revision: localRevision(source) }
    : await downloadCheckpoint(source, downloadFolder(source), {
        hub,
        signal,
        approve: (outline, bytes) => requireRoom(spec, outline, bytes, { mayStream, kernels: setting }),
        onBytes: (done, total) => report('downloading', done / Math.max(done, total)),
      });
  const checkpoint = await openCheckpoint(path);
  requireFinished(checkpoint);
  const usual = usualWeights(checkpoint);
  const weights = spec.weights === 'auto' ? usual : spec.weights;
  const folder = modelFolder(source, weights);
  const partial = `${folder}.partial`;
  deleteModelFolder(partial);
  requireRoom(spec, { ...checkpoint, usual }, 0, { mayStream, kernels: setting });
  mkdirSync(partial, { recursive: true });
  await withScratch(partial, async () => {
    await convert(checkpoint, partial, {
      source,
      revision,
      weights,
      threads,
      kernels,
      signal,
      onProgress: (share) => report('converting', share),
    });
    report('checking', 0);
    await checkAnswer(partial, threads, kernels);
    signal?.throwIfAborted();
    // On Windows a folder that is in use cannot be renamed. That fails before anything is lost.
    const replaced = `${folder}.replaced`;
    deleteModelFolder(replaced);
    if (existsSync(folder)) renameSurely(folder, replaced);
    renameSurely(partial, folder);
    deleteModelFolder(replaced);
  });
  rmSync(downloadFolder(source), { recursive: true, force: true });
  // Another form from before the source changed would be taken for current once the source is gone.
  for (const weightType of isLocal(source) ? WEIGHT_TYPES : [])
    if ((installedManifest(source, weightType)?.revision ?? revision) !== revision)
      deleteModelFolder(modelFolder(source, weightType));
  return folder;
}

/** Converts a model again whose blocks were widened, if its file is still there. Where that fails, the model stays as it is. */
export async function refreshed(spec: ModelSpec, options: InstallOptions): Promise<string | undefined> {
  const outdated = (): string | undefined => {
    const folder = installedFolder(spec);
    const { givenWeights, keepsBlocks, weights } = (folder && readManifest(folder)) || {};
    return givenWeights && weights === givenWeights && !keepsBlocks && isPresent(spec.source) ? folder : undefined;
  };
  const convertAgain = async (signal: AbortSignal): Promise<void> => {
    const folder = outdated();
    if (folder && (await installLocked(spec, { ...options, signal })) !== folder) deleteModelFolder(folder);
  };
  if (outdated()) await withModelLock(spec.source, { signal: options.signal }, convertAgain).catch(() => undefined);
  return installedFolder(spec);
}

/** Gives the model's folder in the store, installing it if need be. A model appears there whole or not at all. */
export async function install(spec: ModelSpec, options: InstallOptions): Promise<string> {
  const onWait = (): void => options.onProgress?.({ source: spec.source, stage: 'waiting', share: 0 });
  try {
    return (
      (await refreshed(spec, options)) ??
      (await withModelLock(
        spec.source,
        { signal: options.signal, onWait },
        async (signal) => installedFolder(spec) ?? installLocked(spec, { ...options, signal }),
      ))
    );
  } catch (error) {
    throw explainedInStore(error, `${spec.source} is not installed`);
  }
}
