import { InputError } from '../errors';
import type { Projection } from './architecture';

/** How a family of checkpoints differs from the others. All run on the same graph. */
export interface Family {
  /** The `model_type` of its config.json, and its architecture in GGUF. Manifests store it, so it never changes. */
  modelType: string;
  /** The only entry that its `architectures` may have. */
  className: string;
  /** What transformers takes for `max_position_embeddings` where config.json has none. */
  defaultContextLength: number;
  /** The projections that must have a bias. Any other may have one. */
  biased: readonly Projection[];
  /** Each head's query and key go through an RMS norm before they are rotated. */
  hasHeadNorms?: boolean;
  /** What transformers takes for `head_dim`, where that is not the width over the heads. */
  defaultHeadWidth?: number;
  /** llama.cpp's converter puts the rows of q and k that rotate together side by side. */
  isPairedInGguf: boolean;
  /** Constants that it multiplies by. They are folded into the weights, so the graph has none. */
  factors?(config: Multipliers, headWidth: number): Factors;
}

/** As config.json names them. */
export type Multipliers = Record<`${'embedding' | 'attention' | 'residual'}_multiplier` | 'logits_scaling', number>;
/** Multipliers for the embedding, the outputs of projections, and the logits. */
export type Factors = Partial<Record<'embedding' | Projection | 'logits', number>>;

export const FAMILIES: readonly Family[] = [
  { modelType: 'llama', className: 'LlamaForCausalLM', defaultContextLength: 2048, biased: [], isPairedInGguf: true },
  {
    modelType: 'qwen2',
    className: 'Qwen2ForCausalLM',
    defaultContextLength: 32768,
    biased: ['q', 'k', 'v'],
    isPairedInGguf: false,
  },
  {
    modelType: 'qwen3',
    className: 'Qwen3ForCausalLM',
    defaultContextLength: 32768,
    biased: [],
    hasHeadNorms: true,
    defaultHeadWidth: 128,
    isPairedInGguf: false,
  },
  {
    modelType: 'granite',
    className: 'GraniteForCausalLM',
    defaultContextLength: 2048,
    biased: [],
    isPairedInGguf: true,
    factors: (config, headWidth) => ({
      embedding: config.embedding_multiplier,
      q: config.attention_multiplier * Math.sqrt(headWidth), // it takes the place of the usual 1 / sqrt(headWidth)
      o: config.residual_multiplier,
      down: config.residual_multiplier,
      logits: 1 / config.logits_scaling,
    }),
  },
];

export function familyOf(modelType: string, where = 'config.json: model_type'): Family {
  const family = FAMILIES.find((known) => known.modelType === modelType);
  if (family) return family;
  const names = new Intl.ListFormat('en-GB').format(FAMILIES.map((known) => known.modelType));
  throw new InputError(`${where} "${modelType}" is not supported. Foredraft runs ${names} models.`);
}
