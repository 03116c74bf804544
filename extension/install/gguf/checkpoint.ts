// A GGUF model as a checkpoint. Its metadata is put into the words of config.json, so that one parser judges both.
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../errors';
import { parseArchitecture, parseFactors } from '../../model/architecture';
import { familyOf } from '../../model/families';
import { TOKENIZER_FILE } from '../../model/manifest';
import { Tokenizer } from '../../model/tokenizer';
import { parseAs, writeAtomically } from '../../store/files';
import { arrangeTensors, type Checkpoint } from '../checkpoint/checkpoint';
import { readValues } from '../checkpoint/tensor';
import { type Header, joinParts, readHeader } from './header';
import { entriesUnder, type Vocabulary, vocabularyOf } from './vocabulary';

export interface GgufCheckpoint extends Checkpoint {
  vocabulary: Vocabulary;
  /** What the file calls itself. */
  title: string;
}

/** GGUF's names for the tensors that transformers calls so. */
const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  lm_head: 'output',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_norm: 'attn_q_norm',
  k_norm: 'attn_k_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};
/** What each rotation's frequency is divided by. It is how Llama 3's scaling is stored. */
const ROPE_DIVISORS = 'rope_freqs.weight';

const count = z.int().positive();
/** Some converters give a number for each layer. */
const sameInEachLayer = z.preprocess(
  (perLayer) => (Array.isArray(perLayer) && new Set(perLayer).size === 1 ? (perLayer[0] as unknown) : perLayer),
  count,
);
const scale = z.number().nonnegative().optional();
/** The keys under the architecture's name. A scale of 0 is none. */
const shapesSchema = z.object({
  block_count: count,
  context_length: count,
  embedding_length: count,
  feed_forward_length: sameInEachLayer,
  expert_count: z.literal(0, 'a mixture of experts is not supported').optional(),
  'attention.head_count': sameInEachLayer,
  'attention.head_count_kv': sameInEachLayer.optional(),
  'attention.key_length': count.optional(),
  'attention.layer_norm_rms_epsilon': z.number().nonnegative(),
  'attention.scale': scale,
  'rope.dimension_count': count.optional(),
  'rope.freq_base': z.number().positive().optional(),
  'rope.scaling.type': z.string().default('linear'),
  'rope.scaling.factor': scale,
  'rope.scale_linear': scale,
  'rope.scaling.finetuned': z.boolean().optional(),
  embedding_scale: scale,
  residual_scale: scale,
  logit_scale: scale,
});

function configOf(modelType: string, { metadata, tensors }: Header, vocabulary: Vocabulary, path: string): object {
  const shapes = parseAs(shapesSchema, entriesUnder(metadata, `${modelType}.`), path);
  // For Granite, llama.cpp reads this key as whether there are rotations at all.
  if (modelType === 'granite' && shapes['rope.scaling.finetuned'] === false)
    throw new InputError(`${path}: a model without rotary positions is not supported.`);
  const headWidth = shapes['attention.key_length'] ?? shapes.embedding_length / shapes['attention.head_count'];
  return {
    model_type: modelType,
    vocab_size: vocabulary.size,
    hidden_size: shapes.embedding_length,
    intermediate_size: shapes.feed_forward_length,
    num_hidden_layers: shapes.block_count,
    num_attention_heads: shapes['attention.head_count'],
    num_key_value_heads: shapes['attention.head_count_kv'],
    head_dim: headWidth,
    max_position_embeddings: shapes.context_length,
    rms_norm_eps: shapes['attention.layer_norm_rms_epsilon'],
    rope_theta: shapes['rope.freq_base'],
    rope_scaling: {
      type: shapes['rope.scaling.type'].replace(/^none$/, 'default'),
      factor: shapes['rope.scaling.factor'] || shapes['rope.scale_linear'] || 1,
    },
    partial_rotary_factor: (shapes['rope.dimension_count'] ?? headWidth) / headWidth,
    tie_word_embeddings: !tensors.some(({ name }) => name === 'output.weight'),
    eos_token_id: vocabulary.endTokens,
    attention_multiplier: shapes['attention.scale'] || 1 / Math.sqrt(headWidth),
    embedding_multiplier: shapes.embedding_scale || 1,
    residual_multiplier: shapes.residual_scale || 1,
    logits_scaling: shapes.logit_scale || 1,
  };
}

function rename(name: string): string {
  const [part, kind] = name.split('.').slice(-2);
  const layer = /layers\.(\d+)/.exec(name)?.[1];
  return `${layer ? `blk.${layer}.` : ''}${NAMES[part]}.${kind}`;
}

/** This check reads no tensor, so it also judges a file that is yet to be downloaded. */
export function checkpointOf(header: Header, path: string): GgufCheckpoint {
  const { metadata } = header;
  const { modelType, isPairedInGguf } = familyOf(String(metadata['general.architecture']), `${path}: the architecture`);
  const vocabulary = vocabularyOf(metadata, path);
  const config = configOf(modelType, header, vocabulary, path);
  const architecture = parseArchitecture(config, path);
  const tensors = header.tensors
    .filter(({ name, shape }) => name !== ROPE_DIVISORS || shape.join() !== String(architecture.headWidth / 2))
    .map((tensor) =>
      isPairedInGguf && /\.attn_[qk]\./.test(tensor.name) ? { ...tensor, pairedIn: architecture.headWidth } : tensor,
    );
  const described = { architecture, factors: parseFactors(config, architecture, path) };
  return {
    ...arrangeTensors(tensors, described, { path, describer: 'metadata', rename }),
    vocabulary,
    title: [metadata['general.name'], metadata['general.finetune']].join(' '),
    copyTokenizer(folder) {
      writeAtomically(join(folder, TOKENIZER_FILE), JSON.stringify(vocabulary.tokenizerJson()));
      return Tokenizer.read(folder, architecture);
    },
  };
}

export async function openGguf(path: string): Promise<GgufCheckpoint> {
  const header = await joinParts(path, readHeader);
  const checkpoint = checkpointOf(header, path);
  const { ropeFrequencies } = checkpoint.architecture;
  const divisors = header.tensors.find(({ name }) => name === ROPE_DIVISORS);
  for (const [pair, divisor] of divisors ? readValues(divisors, 0, ropeFrequencies.length).entries() : []) {
    if (divisor <= 0) throw new InputError(`${path} is damaged: ${ROPE_DIVISORS} holds ${divisor}.`);
    ropeFrequencies[pair] = Math.fround(ropeFrequencies[pair] / divisor);
  }
  return checkpoint;
}
