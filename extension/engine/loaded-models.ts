import { MOST_TOKENS } from '../completion/completer';
import { MOST_GROWTH } from '../completion/prompt/frame';
import { autoContextSize } from '../install/auto/context-size';
import { tunedThreads } from '../install/auto/record';
import { type Manifest, readManifest } from '../model/manifest';
import { readStoredModel, requireSameTokenizer, type StoredModel } from '../model/stored-model';
import type { Options } from '../protocol/options';
import { type GpuState, loadOnDevice } from '../runtime/device';
import { chooseKernels, type KernelChoice, prepareModel } from '../runtime/kernels';
import type { ModelOptions, OnnxModel } from '../runtime/model';
import { PAGE_SLOTS } from '../runtime/native/paged-cache';
import { WIDEST_DRAFT } from '../speculation/controller/controller';
import { ModelRunner } from '../speculation/model-runner';
import { BACKGROUND_TOKENS, Scheduler } from '../speculation/scheduler';
import { Controllers } from './controllers';
import { DrafterSources } from './drafter-sources';
import { EDIT_CACHE_TOKENS, type LoadedEditModel, loadEditModel } from './edit-model';
import { ExperienceFile } from './experience';
import { type Footprint, footprintOf, holdsPrompts, type MemoryShares, shareMemory } from './memory';

/** The folders of installed models. */
export interface ModelFolders {
  targetFolder: string;
  draftFolder?: string;
  editFolder?: string;
}

export interface LoadOptions {
  /** Requests of different users that are to run at once. An editor's windows are one user. */
  clients?: number;
  /** A named drafter that lacks its file is absent rather than an error, since the editor makes that file with the engine loaded. */
  isLenient?: boolean;
  /** Tells the user of slow work. */
  say?: (message: string) => void;
}

/** What is in memory once, however many clients use it. */
export interface LoadedModels extends StoredModel {
  model: OnnxModel;
  /** How the model ran at the load, where that is not the usual way. */
  note?: string;
  gpu?: () => GpuState;
  shares: MemoryShares;
  /** The context size that the caches were made for. */
  contextSize: number;
  scheduler: Scheduler;
  drafters: DrafterSources;
  controllers: Controllers;
  edit?: LoadedEditModel;
  release(): Promise<void>;
}

/** How many of one user's windows may share a pass. */
const WINDOWS_AT_ONCE = 4;
/** With several users, a cached prompt is copied instead of cut if cutting would drop more tokens than this. */
const MOST_LOST_TOKENS = 64;
/** A generous limit reserves no more than this. */
const MOST_CACHED_TOKENS = 1 << 16;

/** What a sequence may grow to. */
function lengthFor(contextSize: number): number {
  return Math.ceil(contextSize * MOST_GROWTH) + MOST_TOKENS.block + WIDEST_DRAFT;
}

export async function loadModels(
  { targetFolder, draftFolder, editFolder }: ModelFolders,
  options: Options,
  { clients, isLenient, say = (): void => undefined }: LoadOptions = {},
): Promise<LoadedModels> {
  const folders = draftFolder ? [targetFolder, draftFolder] : [targetFolder];
  const threads = tunedThreads(options);
  const kernelsOf = new Map<string, KernelChoice>();
  for (const folder of editFolder ? [...folders, editFolder] : folders)
    kernelsOf.set(folder, await prepareModel(folder, chooseKernels(options.kernels)));
  const footprintIn = (folder: string, tokens: number): Footprint =>
    footprintOf(readManifest(folder), tokens, kernelsOf.get(folder)!);
  const footprintsAt = (size: number): Footprint[] => folders.map((folder) => footprintIn(folder, lengthFor(size)));
  const editFootprint = editFolder ? footprintIn(editFolder, EDIT_CACHE_TOKENS) : undefined;
  const fits = (size: number): boolean =>
    holdsPrompts(options, Math.max(2, clients ?? 0), footprintsAt(size), editFootprint);
  const contextSize =
    options.contextTokens === 'auto'
      ? await autoContextSize(readManifest(targetFolder), options, fits)
      : options.contextTokens;
  const [expectedLength, [footprint, draftFootprint]] = [lengthFor(contextSize), footprintsAt(contextSize)];
  const shares = shareMemory(options, footprint, draftFootprint, clients, editFootprint);
  const { sequences, residentLayers } = shares;
  const isStreamed = residentLayers !== undefined;
  const target = readStoredModel(targetFolder);
  if (draftFolder) requireSameTokenizer(target, draftFolder);

  const mostTokens =
    shares.mostSequences && Math.min(MOST_CACHED_TOKENS, Math.floor(shares.mostSequences * expectedLength));
  const keptTokens = Math.min(MOST_CACHED_TOKENS, Math.floor(shares.keptSequences * expectedLength));
  const caching = { sequences, expectedLength, mostTokens, keptTokens, mostLostTokens: clients && MOST_LOST_TOKENS };
  // A cache that grew would be in memory twice while it is copied, and room that is never written costs nothing.
  const cachedTokens =
    Math.max(mostTokens ?? sequences * expectedLength, keptTokens) + sequences * PAGE_SLOTS + BACKGROUND_TOKENS;
  const running = (folder: string): ModelOptions => ({ threads, kernels: kernelsOf.get(folder), cachedTokens });
  const { model, gpu } = await loadOnDevice(targetFolder, isStreamed ? 'cpu' : options.device, {
    ...running(targetFolder),
    ...DrafterSources.targetOptions(target, options),
    residentLayers,
  });
  const runner = ModelRunner.withPrefixCache(model, { ...caching, isStreamed });

  const drafters = new DrafterSources();
  let edit: LoadedEditModel | undefined;
  const release = async (): Promise<void> => {
    for (const loaded of [edit, drafters, model]) await loaded?.release();
  };
  const draftModel =
    draftFolder && shares.draftFits
      ? { folder: draftFolder, options: { ...running(draftFolder), ...caching } }
      : draftFolder
        ? { absence: 'the draft model does not fit the memory limit', isFaulty: true }
        : { absence: 'there is no draft model' };
  try {
    await runner.warmUp();
    await drafters.load({ options, target, model, cache: runner.cache, draftModel, say }, isLenient);
    if (editFolder && shares.editFits) edit = await loadEditModel(editFolder, running(editFolder));
  } catch (error) {
    await release();
    throw error;
  }
  const experience = ExperienceFile.for(folders, threads, model.backend.name, isStreamed);
  const notes = [
    isStreamed
      ? streamingNote(residentLayers, target.manifest)
      : (gpu?.().note ?? stockNote(kernelsOf.get(targetFolder)!.reason)),
    editFolder && !edit && 'The edit model is left out, because it does not fit in memory beside the model.',
  ];
  return {
    ...target,
    model,
    note: notes.filter(Boolean).join(' ') || undefined,
    edit,
    gpu,
    shares,
    contextSize,
    scheduler: new Scheduler(runner, clients ?? WINDOWS_AT_ONCE),
    drafters,
    controllers: new Controllers(runner.costs, experience, { isStreamed, isStock: model.backend.name === 'stock' }),
    release,
  };
}

function stockNote(reason: string | undefined): string | undefined {
  return reason && `The slower stock operators are used, because ${reason}.`;
}

function streamingNote(residentLayers: number, { architecture: { layers } }: Manifest): string {
  return `The model does not fit the memory limit, so ${layers - residentLayers} of its ${layers} layers are read from the disk in every pass. That is many times slower.`;
}
