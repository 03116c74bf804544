import { weightCount } from '../model/architecture';
import { modelFolder } from '../model/folders';
import { type Manifest, WEIGHT_TYPES, type WeightType } from '../model/manifest';
import { usesDrafter } from '../protocol/drafters';
import { editFormatOf } from '../protocol/edit-formats';
import type { Options } from '../protocol/options';
import { autoPreset } from './auto/preset';
import { draftsInFourBits, hubFileOf, isHubId, PRESETS } from './catalog';
import { installedManifest } from './model-store';
import { defaultWeights } from './quantization/recipe';
import { isPresent, localRevision, sourceOf } from './sources';

export interface ModelSpec {
  /** As `sourceOf` spells it. */
  source: string;
  weights: WeightType | 'auto';
}

/** The models that a set of options comes down to. */
export interface Plan {
  /** The preset, if there is one, or else the target's source. */
  name: string;
  targetSpec: ModelSpec;
  draftSpec?: ModelSpec;
  /** With a server, the edit model is one of the server's. */
  editSpec?: ModelSpec;
}

/** A form that is installed already saves a download. */
function draftSpecOf(source: string, weights: ModelSpec['weights']): ModelSpec {
  const isLarge = weights === 'auto' && draftsInFourBits(source);
  const takesFourBits = isLarge && (installedManifest(source, 'int4') ?? !installedManifest(source, 'int8'));
  return { source, weights: takesFourBits ? 'int4' : weights };
}

/** `choose` gives the preset that `auto` stands for. */
export async function planModels(options: Options, choose = autoPreset): Promise<Plan> {
  const preset = options.model === 'auto' ? await choose(options) : PRESETS.find(({ name }) => name === options.model);
  const targetSpec = { source: preset?.target ?? sourceOf(options.model), weights: options.weights };
  const named = ['auto', 'none'].includes(options.draftModel) ? undefined : sourceOf(options.draftModel);
  const draftSource = options.draftModel === 'auto' ? preset?.draft : named;
  return {
    name: preset?.name ?? targetSpec.source,
    targetSpec,
    draftSpec:
      draftSource && usesDrafter(options, 'model') ? draftSpecOf(draftSource, options.draftWeights) : undefined,
    editSpec:
      !options.server && editFormatOf(options) ? { source: sourceOf(options.editModel), weights: 'auto' } : undefined,
  };
}

/** The model's folder in the store, if it is installed and as new as its source. It never asks the network. */
export function installedFolder({ source, weights }: ModelSpec): string | undefined {
  const forms = (weights === 'auto' ? WEIGHT_TYPES : [weights])
    .flatMap((type) => installedManifest(source, type) ?? [])
    .filter(({ revision }) => !isPresent(source) || revision === localRevision(source));
  const isUsual = ({ weights: storedType, givenWeights, architecture }: Manifest): boolean =>
    storedType === (givenWeights ?? defaultWeights(weightCount(architecture)));
  // `auto` takes an unusual form only where the usual one cannot be made, as after an import.
  const canConvert = (): boolean => isHubId(source) || hubFileOf(source) !== undefined || isPresent(source);
  const found = (forms.find(isUsual) ?? forms.find(() => weights !== 'auto' || !canConvert()))?.weights;
  return found && modelFolder(source, found);
}

/** In the order in which they are installed: the target last, since the draft model can suggest meanwhile. */
export function modelsOf({ targetSpec, draftSpec, editSpec }: Plan): ModelSpec[] {
  return [draftSpec, editSpec, targetSpec].filter((spec) => spec !== undefined);
}

export function missingModels(plan: Plan): ModelSpec[] {
  return modelsOf(plan).filter((spec) => !installedFolder(spec));
}
