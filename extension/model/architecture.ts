import * as z from 'zod';
import { InputError } from '../errors';
import { parseAs } from '../store/files';
import { type Factors, FAMILIES, familyOf } from './families';

const count = z.number().int().positive();

/** What the graph needs to know of a model. */
export const architectureSchema = z.object({
  family: z.enum(FAMILIES.map(({ modelType }) => modelType)),
  vocabularySize: count,
  contextLength: count,
  width: count,
  mlpWidth: count,
  layers: count,
  heads: count,
  kvHeads: count,
  headWidth: count,
  normEpsilon: z.number(),
  /** Radians a position, for each rotated pair of a head: [headWidth / 2]. */
  ropeFrequencies: z.array(z.number()),
  tiedHead: z.boolean(),
  endTokens: z.array(z.number().int()),
});
export type Architecture = z.infer<typeof architectureSchema>;

const ropeSchema = z.object({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().positive().optional(),
  partial_rotary_factor: z.number().nullish(),
  factor: z.number().positive().default(1),
  low_freq_factor: z.number().default(1),
  high_freq_factor: z.number().default(4),
  original_max_position_embeddings: count.default(8192),
});

/** Defaults are those of transformers' LlamaConfig and Qwen2Config. */
const configSchema = z.object({
  vocab_size: count.max(1 << 20),
  hidden_size: count.max(1 << 16),
  intermediate_size: count.max(1 << 18),
  num_hidden_layers: count.max(512),
  num_attention_heads: count,
  num_key_value_heads: count.nullish(),
  head_dim: count.max(1024).nullish(),
  max_position_embeddings: count.optional(),
  hidden_act: z.string().default('silu'),
  rms_norm_eps: z.number().default(1e-6),
  rope_theta: z.number().positive().default(10000),
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  partial_rotary_factor: z.number().nullish(),
  use_sliding_window: z.boolean().nullish(),
  layer_types: z.array(z.string()).nullish(),
  quantization_config: z.unknown().optional(),
  tie_word_embeddings: z.boolean().default(false),
  eos_token_id: z.union([z.number(), z.array(z.number())]).nullish(),
});
type Config = z.infer<typeof configSchema>;

const kindSchema = z.object({ model_type: z.string(), architectures: z.array(z.string()).nullish() });

const multiplier = z.number().positive().default(1);
const multipliersSchema = z.object({
  embedding_multiplier: multiplier,
  attention_multiplier: multiplier,
  residual_multiplier: multiplier,
  logits_scaling: multiplier,
});

function ropeFrequencies(config: Config, headWidth: number, refuse: (feature: string) => never): number[] {
  const rope = config.rope_scaling ?? config.rope_parameters ?? ropeSchema.parse({});
  if ((rope.partial_rotary_factor ?? config.partial_rotary_factor ?? 1) !== 1) refuse('partial_rotary_factor');
  const theta = rope.rope_theta ?? config.rope_parameters?.rope_theta ?? config.rope_theta;
  const kind = rope.rope_type ?? rope.type ?? 'default';
  return Array.from({ length: headWidth / 2 }, (_, pair) => {
    const frequency = 1 / Math.fround(theta ** Math.fround((2 * pair) / headWidth));
    if (kind === 'default') return frequency;
    if (kind === 'linear') return frequency / rope.factor;
    if (kind !== 'llama3') refuse(`rope_scaling of type "${kind}"`);
    // Slow rotations are stretched by the factor, fast ones kept, and those between are blended.
    const turns = (rope.original_max_position_embeddings * frequency) / (2 * Math.PI);
    const blend = (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor);
    const kept = Math.min(1, Math.max(0, blend));
    return frequency * (kept + (1 - kept) / rope.factor);
  }).map(Math.fround);
}

/** Reads a Hugging Face config.json. Whatever the graph would compute differently from transformers is refused. */
export function parseArchitecture(json: unknown, file = 'config.json'): Architecture {
  const refuse = (feature: string): never => {
    throw new InputError(`${file}: ${feature} is not supported.`);
  };
  const kind = parseAs(kindSchema, json, file);
  const family = familyOf(kind.model_type);
  const otherClass = kind.architectures?.find((name) => name !== family.className);
  if (otherClass) refuse(`the architecture ${otherClass}`);
  const config = parseAs(configSchema, json, file);
  const heads = config.num_attention_heads;
  const kvHeads = config.num_key_value_heads ?? heads;
  const headWidth = config.head_dim ?? family.defaultHeadWidth ?? config.hidden_size / heads;
  if (config.hidden_act !== 'silu' && config.hidden_act !== 'swish') refuse(`hidden_act "${config.hidden_act}"`);
  if (config.use_sliding_window) refuse('use_sliding_window');
  const layerType = config.layer_types?.find((type) => type !== 'full_attention');
  if (layerType) refuse(`layer_types "${layerType}"`);
  if (config.quantization_config) refuse('quantization_config (a checkpoint that is already quantized)');
  if (headWidth % 8 !== 0) refuse(`a head_dim of ${headWidth}, which is not a multiple of 8,`);
  if (heads % kvHeads !== 0) refuse(`num_key_value_heads ${kvHeads} with ${heads} attention heads`);
  return {
    family: family.modelType,
    vocabularySize: config.vocab_size,
    contextLength: config.max_position_embeddings ?? family.defaultContextLength,
    width: config.hidden_size,
    mlpWidth: config.intermediate_size,
    layers: config.num_hidden_layers,
    heads,
    kvHeads,
    headWidth,
    normEpsilon: config.rms_norm_eps,
    ropeFrequencies: ropeFrequencies(config, headWidth, refuse),
    tiedHead: config.tie_word_embeddings,
    endTokens: [config.eos_token_id ?? []].flat(),
  };
}

export function parseFactors(json: unknown, { family, headWidth }: Architecture, file: string): Factors {
  return familyOf(family).factors?.(parseAs(multipliersSchema, json, file), headWidth) ?? {};
}

/** The names of a layer's norms over each head, in a family that has them. */
export const HEAD_NORMS = ['queryNorm', 'keyNorm'] as const;
export const PROJECTIONS = ['q', 'k', 'v', 'o', 'gate', 'up', 'down'] as const;
export type Projection = (typeof PROJECTIONS)[number];

/** [outputs, inputs] of a layer's matrix. */
export function shapeOf(architecture: Architecture, projection: Projection): [number, number] {
  const { width, mlpWidth, heads, kvHeads, headWidth } = architecture;
  const shapes: Record<Projection, [number, number]> = {
    q: [heads * headWidth, width],
    k: [kvHeads * headWidth, width],
    v: [kvHeads * headWidth, width],
    o: [width, heads * headWidth],
    gate: [mlpWidth, width],
    up: [mlpWidth, width],
    down: [width, mlpWidth],
  };
  return shapes[projection];
}

export function weightCount(architecture: Architecture): number {
  const layer = PROJECTIONS.reduce((sum, name) => sum + shapeOf(architecture, name).reduce((a, b) => a * b), 0);
  return (
    layer * architecture.layers + architecture.vocabularySize * architecture.width * (architecture.tiedHead ? 1 : 2)
  );
}
