import { InputError } from '../errors';
import type { Projection } from './architecture';

/** How a family of checkpoints differs from the others. All run on the same graph. */
export interface Family {
  /** The `model_type` of its config.json. Manifests store it, so it never changes. */
  modelType: string;
  /** The only entry that its `architectures` may have. */
  className: string;
  /** What transformers takes for `max_position_embeddings` where config.json has none. */
  defaultContextLength: number;
  /** The projections that must have a bias. Any other may have one. */
  biased: readonly Projection[];
}

export const FAMILIES: readonly Family[] = [
  { modelType: 'llama', className: 'LlamaForCausalLM', defaultContextLength: 2048, biased: [] },
  { modelType: 'qwen2', className: 'Qwen2ForCausalLM', defaultContextLength: 32768, biased: ['q', 'k', 'v'] },
];

export function familyOf(modelType: string): Family {
  const family = FAMILIES.find((known) => known.modelType === modelType);
  if (family) return family;
  const names = new Intl.ListFormat('en-GB').format(FAMILIES.map((known) => known.modelType));
  throw new InputError(`config.json: model_type "${modelType}" is not supported. Foredraft runs ${names} models.`);
}
