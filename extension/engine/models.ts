import { join } from 'node:path';
import { MOST_TOKENS } from '../completion/completer';
import { MOST_GROWTH } from '../completion/frame';
import type { Datastore } from '../drafters/datastore/file';
import { DraftModel } from '../drafters/model';
import { selfDrafter } from '../drafters/self';
import { InputError } from '../errors';
import { loadOnDevice } from '../runtime/device';
import type { OnnxHeads } from '../runtime/heads';
import { chooseKernels, prepareModels } from '../runtime/kernels';
import { type Manifest, readManifest, TOKENIZER_FILE } from '../runtime/manifest';
import { OnnxModel } from '../runtime/model';
import type { Skips } from '../runtime/skip-search';
import { SkippingModel } from '../runtime/skipping';
import { threadsOf } from '../runtime/threads';
import { vocabularyDigest } from '../runtime/tokenizer';
import { readTokenizerFile } from '../runtime/tokenizer-file';
import { Controller, type DraftPolicy, WIDEST_DRAFT } from '../speculation/controller';
import type { ModelDrafter } from '../speculation/drafter';
import { DecodeLoop } from '../speculation/loop';
import { Reader } from '../speculation/reader';
import { ExperienceFile } from './experience';
import { findDatastore, findHeads, findSkips, type Found, readTarget, type Target } from './extras';
import { footprintOf, type MemoryShares, shareMemory } from './memory';
import { type Options, usesDrafter } from './options';

/** Folders of installed models. */
export interface ModelFolders {
  target: string;
  draft?: string;
}

export interface LoadOptions {
  /** Requests of different users that are to run at once. An editor's windows are one user. */
  clients?: number;
  /** A named drafter that lacks its file is absent rather than an error, since the editor makes that file with the engine loaded. */
  isLenient?: boolean;
  /** Hears how far the first search for blocks to skip has come. */
  onSearch?: (share: number) => void;
}

/** The windows that `auto` chooses among. */
export const WINDOWS = [512, 1024, 2048];
const WINDOWS_AT_ONCE = 4;
/** Among users, a cached prompt is copied rather than cut by more than this. */
const MOST_LOST_TOKENS = 64;

export function requireSameTokenizer({ tokenizer, manifest }: Target, draftFolder: string): void {
  const { pieces } = readTokenizerFile(join(draftFolder, TOKENIZER_FILE));
  if (vocabularyDigest(pieces) === tokenizer.digest) return;
  throw new InputError(
    `The draft model ${readManifest(draftFolder).source} has another tokenizer than ${manifest.source}. Choose a draft model of the same family.`,
  );
}

interface Parts extends Target {
  model: OnnxModel;
  /** Why the model does not run in the usual way, or on the device that was asked for. */
  note?: string;
  shares: MemoryShares;
  target: Reader;
  loop: DecodeLoop;
  draft: Found<DraftModel>;
  self?: { drafter: ModelDrafter; skips: Skips };
  heads: Found<OnnxHeads>;
  datastore: Found<Datastore>;
  experience: ExperienceFile;
}

/** What is in memory once however many windows or clients use it: weights, caches, the decode loop, and what it has learnt. */
export class Models {
  /** By policy. The last one is the one whose experience counts. */
  private readonly controllers = new Map<string, Controller>();

  private constructor(readonly parts: Readonly<Parts>) {}

  static async load(
    folders: ModelFolders,
    options: Options,
    { clients, isLenient, onSearch }: LoadOptions = {},
  ): Promise<Models> {
    const threads = threadsOf(options);
    const paths = folders.draft ? [folders.target, folders.draft] : [folders.target];
    const [manifest, draftManifest] = paths.map(readManifest);
    const window = options.contextTokens === 'auto' ? Math.max(...WINDOWS) : options.contextTokens;
    const kernels = await prepareModels(paths, chooseKernels(options.kernels));
    const [footprint, draftFootprint] = [manifest, draftManifest].map(
      (model) => model && footprintOf(model, window, kernels),
    );
    const shares = shareMemory(options, footprint, draftFootprint, clients);
    const { residentLayers } = shares;
    const isStreamed = residentLayers !== undefined;
    const installed = readTarget(folders.target);
    if (folders.draft) requireSameTokenizer(installed, folders.draft);
    const datastore = await findDatastore(installed, options, isLenient);
    const heads = await findHeads(installed, options, isLenient);

    const canSkip = usesDrafter(options, 'self');
    const reading = {
      sequences: shares.sequences,
      expectedLength: Math.ceil(window * MOST_GROWTH) + MOST_TOKENS.block + WIDEST_DRAFT,
      mostLostTokens: clients && MOST_LOST_TOKENS,
    };
    const loading = { threads, kernels, cachedTokens: reading.sequences * reading.expectedLength };
    const { model, note } = await loadOnDevice(folders.target, isStreamed ? 'cpu' : options.device, {
      ...loading,
      residentLayers,
      canSkip,
      givesHidden: heads.source !== undefined,
      batchTokens: shares.batchWindows * window,
    });
    const target = new Reader(model, { ...reading, isStreamed });
    await target.warmUp();
    const skips = canSkip ? await findSkips(installed, model, onSearch) : undefined;
    const skipping = skips && new SkippingModel(model, skips.blocks, () => target.parking.latest);
    const loadDraft = (): Promise<OnnxModel> => OnnxModel.load(folders.draft!, { ...loading, isDraft: true });
    return new Models({
      ...installed,
      model,
      note: isStreamed ? streamingNote(residentLayers, manifest) : (note ?? stockNote(kernels.reason)),
      shares,
      target,
      loop: new DecodeLoop(target, clients ?? WINDOWS_AT_ONCE),
      draft:
        folders.draft && shares.draftFits
          ? { source: new DraftModel(loadDraft, reading) }
          : { absence: folders.draft ? 'the draft model does not fit the memory limit' : 'there is no draft model' },
      self: skipping && { drafter: await selfDrafter(skipping), skips },
      heads,
      datastore,
      experience: ExperienceFile.for(paths, threads, model.backend.name, isStreamed),
    });
  }

  policyFor({ draftLength, draftBranches, drafters }: Options): DraftPolicy {
    const isWide = this.parts.shares.residentLayers !== undefined && draftLength === 'auto';
    // On the stock operators a side branch rounds differently from a chain, which can change the output.
    const branches = draftBranches === 'auto' ? isWide || this.parts.model.backend.name !== 'stock' : draftBranches;
    return { length: draftLength, branches, insistOnModel: drafters !== 'auto', isWide };
  }

  /** Users with the same policy share a controller. A new one starts from what the last has learnt. */
  controllerFor(options: Options): Controller {
    const policy = this.policyFor(options);
    const key = JSON.stringify(policy);
    const experience = [...this.controllers.values()].at(-1)?.experience ?? this.parts.experience.read();
    const controller = this.controllers.get(key) ?? new Controller(this.parts.target.costs, policy);
    if (experience) controller.experience = experience;
    this.controllers.delete(key);
    this.controllers.set(key, controller);
    return controller;
  }

  saveExperience(): void {
    const controller = [...this.controllers.values()].at(-1);
    if (controller) this.parts.experience.write(controller.experience);
  }

  async release(): Promise<void> {
    const { draft, heads, datastore, model } = this.parts;
    await draft.source?.sleep();
    await heads.source?.release();
    datastore.source?.close();
    await model.release();
  }
}

function stockNote(reason: string | undefined): string | undefined {
  return reason && `The slower stock operators are used, because ${reason}.`;
}

function streamingNote(residentLayers: number, { architecture: { layers } }: Manifest): string {
  return `The model does not fit the memory limit, so ${layers - residentLayers} of its ${layers} layers are read from the disk in every pass. That is many times slower.`;
}
