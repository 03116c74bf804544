import type { StoredModel } from '../model/stored-model';
import type { DrafterFacts } from '../protocol/drafters';
import type { Options } from '../protocol/options';
import type { CachedSequence } from '../runtime/cached-sequence';
import type { ModelOptions, OnnxModel } from '../runtime/model';
import type { LookupDrafter, ModelDrafter } from '../speculation/drafter';
import type { RunnerOptions } from '../speculation/model-runner';
import type { PrefixCache } from '../speculation/prefix-cache';
import type { SuffixIndex } from './workspace/suffix-index';

/** Everything that Foredraft knows of a drafter. One that needs no file or model has `create`, and any other `load`. */
export type DrafterDescriptor = DrafterFacts & {
  /** The drafter's place in lists. Where several drafters propose a token, the one of the lowest rank is credited with it. */
  rank: number;
  /** The drafter reads the index of the workspace, which is built only while such a drafter is in use. */
  usesIndex?: boolean;
} & (DrafterSource | DrafterLoader);

export interface DrafterSource {
  /** Called for each client, and again when its settings change. */
  create(index: SuffixIndex): LookupDrafter | ModelDrafter;
  /** Called when the target is unloaded. */
  release?(): Promise<void> | void;
}

export interface DrafterLoader {
  /** What it needs of the target's passes. It is asked before the target loads. */
  targetOptions?(target: StoredModel): Pick<ModelOptions, 'givesHidden' | 'canSkip'>;
  /** Whether a setting other than `drafters` asks for it. */
  isAskedFor?(options: Options): boolean;
  /** Called once for the loaded target. An `InputError` stops the load if `isRequired`, and else leaves the drafter out. */
  load(context: LoadContext): Promise<DrafterSource | Absent> | DrafterSource | Absent;
}

export interface Absent {
  /** Why the drafter cannot draft, in words for the status bar's tooltip. */
  absence: string;
  /** The drafter was set up, and cannot be used. Otherwise the tooltip mentions it only if the user has named it. */
  isFaulty?: boolean;
}

export interface LoadContext {
  options: Options;
  /** The user asked for this drafter, and is to be told if it cannot draft. */
  isRequired: boolean;
  target: StoredModel;
  /** The loaded target, and its prefix cache. */
  model: OnnxModel;
  cache: PrefixCache<CachedSequence>;
  draftModel: { folder: string; options: ModelOptions & RunnerOptions } | Absent;
  /** Tells the user of slow work. */
  say: (message: string) => void;
}

export function isModelDrafter(drafter: LookupDrafter | ModelDrafter): drafter is ModelDrafter {
  return 'wake' in drafter;
}
