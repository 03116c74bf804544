import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../errors';
import { type Architecture, parseArchitecture, type Projection, PROJECTIONS, shapeOf } from '../../model/architecture';
import { familyOf } from '../../model/families';
import { parseAs, readJson } from '../../store/files';
import { readSafetensorsIndex, type TensorLocation } from './safetensors';

export const SHARD_INDEX = 'model.safetensors.index.json';
export const SINGLE_SHARD = 'model.safetensors';

export interface CheckpointLayer {
  attentionNorm: TensorLocation;
  mlpNorm: TensorLocation;
  projections: Record<Projection, { weight: TensorLocation; bias?: TensorLocation }>;
}

/** A Hugging Face model folder whose tensors are all there, in the shapes that its config gives. */
export interface Checkpoint {
  folder: string;
  architecture: Architecture;
  embedding: TensorLocation;
  /** Absent when the head is the embedding. */
  head?: TensorLocation;
  finalNorm: TensorLocation;
  layers: CheckpointLayer[];
}

/** The shard files that an index names. */
export function shardNames(index: unknown): string[] {
  const { weight_map: map } = parseAs(z.object({ weight_map: z.record(z.string(), z.string()) }), index, SHARD_INDEX);
  const names = [...new Set(Object.values(map))];
  const outside = names.find((name) => /[\\/:]|^\.*$/.test(name));
  if (outside !== undefined) throw new InputError(`${SHARD_INDEX} names a shard outside its folder: "${outside}".`);
  return names;
}

export function weightFiles(folder: string): string[] {
  if (existsSync(join(folder, SINGLE_SHARD))) return [SINGLE_SHARD];
  if (existsSync(join(folder, SHARD_INDEX))) return shardNames(readJson(join(folder, SHARD_INDEX)));
  const other = readdirSync(folder).find((name) => /\.(gguf|bin|pt|pth|onnx)$/.test(name));
  const kind = other?.endsWith('.gguf') ? 'a GGUF file' : 'in another format';
  throw new InputError(
    `${folder} has no ${SINGLE_SHARD}${other ? `, and ${other} is ${kind}` : ''}. Use a safetensors checkpoint.`,
  );
}

export function requireFolder(folder: string): void {
  const found = statSync(folder, { throwIfNoEntry: false });
  if (!found) throw new InputError(`The model folder ${folder} does not exist.`);
  if (found.isDirectory()) return;
  const kind = folder.endsWith('.gguf') ? 'a GGUF file' : 'a file';
  throw new InputError(`${folder} is ${kind}. Name a folder with config.json, tokenizer.json and safetensors weights.`);
}

export function openCheckpoint(folder: string): Checkpoint {
  requireFolder(folder);
  const files = weightFiles(folder);
  const architecture = parseArchitecture(readJson(join(folder, 'config.json')));
  const unused = new Map(files.flatMap((name) => readSafetensorsIndex(join(folder, name))).map((t) => [t.name, t]));

  const take = (name: string, ...shape: number[]): TensorLocation => {
    const tensor = unused.get(name);
    if (!tensor) throw new InputError(`The checkpoint in ${folder} lacks the tensor ${name}.`);
    if (tensor.shape.join() !== shape.join()) {
      throw new InputError(
        `${name} has shape [${tensor.shape.join(', ')}], but config.json gives [${shape.join(', ')}].`,
      );
    }
    unused.delete(name);
    return tensor;
  };
  const { vocabularySize, width } = architecture;
  const takeLayer = (prefix: string): CheckpointLayer => {
    const projections = PROJECTIONS.map((projection) => {
      const name = `${prefix}.${projection.length === 1 ? 'self_attn' : 'mlp'}.${projection}_proj`;
      const [outputs, inputs] = shapeOf(architecture, projection);
      const biased = unused.has(`${name}.bias`) || familyOf(architecture.family).biased.includes(projection);
      const weight = take(`${name}.weight`, outputs, inputs);
      return [projection, { weight, bias: biased ? take(`${name}.bias`, outputs) : undefined }];
    });
    return {
      attentionNorm: take(`${prefix}.input_layernorm.weight`, width),
      mlpNorm: take(`${prefix}.post_attention_layernorm.weight`, width),
      projections: Object.fromEntries(projections) as CheckpointLayer['projections'],
    };
  };
  const checkpoint = {
    folder,
    architecture,
    embedding: take('model.embed_tokens.weight', vocabularySize, width),
    head: architecture.tiedHead ? undefined : take('lm_head.weight', vocabularySize, width),
    finalNorm: take('model.norm.weight', width),
    layers: Array.from({ length: architecture.layers }, (_, layer) => takeLayer(`model.layers.${layer}`)),
  };
  // A tensor that the graph would not use means that the model computes something we do not.
  const extra = [...unused.keys()].find((name) => name !== 'lm_head.weight' && !name.endsWith('rotary_emb.inv_freq'));
  if (extra)
    throw new InputError(`The checkpoint has the tensor ${extra}, which its config.json does not account for.`);
  return checkpoint;
}
