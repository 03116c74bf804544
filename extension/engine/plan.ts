import { existsSync } from 'node:fs';
import { InputError } from '../errors';
import { PRESETS } from '../hub/catalog';
import { weightCount } from '../runtime/architecture';
import { type Manifest, WEIGHT_TYPES, type WeightType } from '../runtime/manifest';
import { defaultWeights } from '../runtime/recipe';
import { autoPreset } from './auto-preset';
import { installedManifest, modelFolder } from './model-store';
import { namesDrafter, type Options, usesDrafter } from './options';
import { folderRevision, isFolder, sourceOf } from './sources';

export interface ModelSpec {
  /** A hub id or an absolute folder. */
  source: string;
  weights: WeightType | 'auto';
}

/** The models that a set of options comes down to. */
export interface Plan {
  /** The preset, if there is one, or else the target's source. */
  name: string;
  target: ModelSpec;
  draft?: ModelSpec;
}

/** `choose` gives the preset that `auto` stands for. */
export async function planModels(options: Options, choose = autoPreset): Promise<Plan> {
  const preset = options.model === 'auto' ? await choose(options) : PRESETS.find(({ name }) => name === options.model);
  const target = { source: preset?.target ?? sourceOf(options.model), weights: options.weights };
  const named = ['auto', 'none'].includes(options.draftModel) ? undefined : sourceOf(options.draftModel);
  const draftSource = options.draftModel === 'auto' ? preset?.draft : named;
  if (!draftSource && namesDrafter(options, 'model')) {
    throw new InputError(
      `The "model" drafter needs a draft model, and ${preset?.name ?? target.source} has none. Name one, or leave that drafter out.`,
    );
  }
  return {
    name: preset?.name ?? target.source,
    target,
    draft:
      draftSource && usesDrafter(options, 'model') ? { source: draftSource, weights: options.draftWeights } : undefined,
  };
}

/** The model's folder in the store, if it is installed and as new as its source. It never asks the network. */
export function installedFolder({ source, weights }: ModelSpec): string | undefined {
  const isCurrent = (manifest: Manifest | undefined): boolean =>
    manifest !== undefined &&
    (weights !== 'auto' || manifest.weights === defaultWeights(weightCount(manifest.architecture))) &&
    (!isFolder(source) || !existsSync(source) || manifest.revision === folderRevision(source));
  const found = (weights === 'auto' ? WEIGHT_TYPES : [weights]).find((type) =>
    isCurrent(installedManifest(source, type)),
  );
  return found && modelFolder(source, found);
}

/** The draft model comes first, since it can suggest while the target installs. */
export function missingModels({ target, draft }: Plan): ModelSpec[] {
  return [...(draft ? [draft] : []), target].filter((spec) => !installedFolder(spec));
}
