// Checkpoints with Qwen2.5-Coder's shapes and random weights, which pass the install's known-answer check.
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArchitecture, PROJECTIONS, shapeOf } from '../../extension/model/architecture';

const COMMON = {
  model_type: 'qwen2',
  vocab_size: 151_936,
  num_key_value_heads: 2,
  max_position_embeddings: 32_768,
  rope_theta: 1e6,
  tie_word_embeddings: true,
  eos_token_id: 151_643,
};
export const CONFIGS = {
  'Qwen/Qwen2.5-Coder-0.5B': {
    ...COMMON,
    hidden_size: 896,
    num_hidden_layers: 24,
    num_attention_heads: 14,
    intermediate_size: 4864,
  },
  'Qwen/Qwen2.5-Coder-1.5B': {
    ...COMMON,
    hidden_size: 1536,
    num_hidden_layers: 28,
    num_attention_heads: 12,
    intermediate_size: 8960,
  },
};

/** In bfloat16. */
const [ONE, DOUBLING] = [0x3f80, 0x80];
/** Rows are cut from a pool of this many random values, each at another place. */
const POOL = 1 << 20;

function randomPool(spread: number): Uint16Array {
  const floats = Float32Array.from({ length: 2 * POOL }, () => spread * (2 * Math.random() - 1));
  return Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16);
}

/**
 * The layers change the embedding little, so the tied head gives each token itself. The answer's row is twice the
 * question's, so it follows that token.
 */
export function writeStandIn(folder: string, config: object, known: { question: number; answer: number }): void {
  const architecture = parseArchitecture(config);
  const { width, layers, vocabularySize } = architecture;
  const shapes: [string, number[]][] = [
    ['model.embed_tokens.weight', [vocabularySize, width]],
    ['model.norm.weight', [width]],
  ];
  for (let layer = 0; layer < layers; layer++) {
    for (const norm of ['input', 'post_attention'])
      shapes.push([`model.layers.${layer}.${norm}_layernorm.weight`, [width]]);
    for (const projection of PROJECTIONS) {
      const name = `model.layers.${layer}.${projection.length === 1 ? 'self_attn' : 'mlp'}.${projection}_proj`;
      const shape = shapeOf(architecture, projection);
      shapes.push([`${name}.weight`, shape]);
      if ('qkv'.includes(projection)) shapes.push([`${name}.bias`, [shape[0]]]);
    }
  }
  let end = 0;
  const entries = shapes.map(([name, shape]): [string, object] => [
    name,
    { dtype: 'BF16', shape, data_offsets: [end, (end += shape.reduce((a, b) => a * b, 2))] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  const file = openSync(join(folder, 'model.safetensors'), 'w');
  for (const part of [BigUint64Array.of(BigInt(header.length)), header]) writeFileSync(file, part);
  const [large, small] = [randomPool(1), randomPool(0.005)];
  for (const [index, [name, shape]] of shapes.entries()) {
    const [rows, columns] = shape.length === 1 ? [1, shape[0]] : shape;
    const values = new Uint16Array(rows * columns).fill(ONE);
    const rowOf = (row: number): Uint16Array =>
      (index === 0 ? large : small).subarray((row * 7919 + index * 104_729) % POOL).subarray(0, columns);
    if (!name.includes('norm')) for (let row = 0; row < rows; row++) values.set(rowOf(row), row * columns);
    if (index === 0)
      values.set(
        rowOf(known.question).map((bits) => bits + DOUBLING),
        known.answer * columns,
      );
    writeFileSync(file, values);
  }
  closeSync(file);
}
