import { InputError } from '../../errors';
import { type Architecture, HEAD_NORMS, type Projection, PROJECTIONS, shapeOf } from '../../model/architecture';
import { type Factors, familyOf } from '../../model/families';
import type { Tokenizer } from '../../model/tokenizer';
import type { TensorLocation } from './tensor';

export interface CheckpointLayer {
  attentionNorm: TensorLocation;
  mlpNorm: TensorLocation;
  /** By their stored names. Most families have none. */
  headNorms: Record<string, TensorLocation>;
  projections: Record<Projection, { weight: TensorLocation; bias?: TensorLocation }>;
}

/** A model that is yet to be installed. Its tensors are all there, in the shapes that its architecture gives. */
export interface Checkpoint {
  architecture: Architecture;
  embedding: TensorLocation;
  /** Absent when the head is the embedding. */
  head?: TensorLocation;
  finalNorm: TensorLocation;
  layers: CheckpointLayer[];
  /** Writes its tokenizer.json into a folder. */
  copyTokenizer: (folder: string) => Tokenizer;
}

interface Format {
  /** For messages: the checkpoint, and what gives its shapes. */
  path: string;
  describer: string;
  /** The checkpoint's name for the tensor that transformers calls `name`. */
  rename?: (name: string) => string;
}

function scaled(tensor: TensorLocation, factor = 1): TensorLocation {
  return factor === 1 ? tensor : { ...tensor, factor };
}

/** Finds each tensor's place in the model. */
export function arrangeTensors(
  tensors: readonly TensorLocation[],
  { architecture, factors }: { architecture: Architecture; factors: Factors },
  { path, describer, rename = (name): string => name }: Format,
): Omit<Checkpoint, 'copyTokenizer'> {
  const unused = new Map(tensors.map((tensor) => [tensor.name, tensor]));
  const take = (usualName: string, ...shape: number[]): TensorLocation => {
    const name = rename(usualName);
    const tensor = unused.get(name);
    if (!tensor) throw new InputError(`The checkpoint in ${path} lacks the tensor ${name}.`);
    if (tensor.shape.join() !== shape.join())
      throw new InputError(
        `${name} has shape [${tensor.shape.join(', ')}], but ${describer} gives [${shape.join(', ')}].`,
      );
    unused.delete(name);
    return tensor;
  };
  const { vocabularySize, width, tiedHead } = architecture;
  const takeLayer = (prefix: string): CheckpointLayer => {
    const projections = PROJECTIONS.map((projection) => {
      const name = `${prefix}.${projection.length === 1 ? 'self_attn' : 'mlp'}.${projection}_proj`;
      const [outputs, inputs] = shapeOf(architecture, projection);
      const biased = unused.has(rename(`${name}.bias`)) || familyOf(architecture.family).biased.includes(projection);
      const weight = scaled(take(`${name}.weight`, outputs, inputs), factors[projection]);
      return [
        projection,
        { weight, bias: biased ? scaled(take(`${name}.bias`, outputs), factors[projection]) : undefined },
      ];
    });
    const headNorms = (familyOf(architecture.family).hasHeadNorms ? HEAD_NORMS : []).map(
      (name, at) => [name, take(`${prefix}.self_attn.${'qk'[at]}_norm.weight`, architecture.headWidth)] as const,
    );
    return {
      headNorms: Object.fromEntries(headNorms),
      attentionNorm: take(`${prefix}.input_layernorm.weight`, width),
      mlpNorm: take(`${prefix}.post_attention_layernorm.weight`, width),
      projections: Object.fromEntries(projections) as CheckpointLayer['projections'],
    };
  };
  // A tied head gets the embedding's factor too, so the last norm takes that out again.
  const normFactor = (factors.logits ?? 1) / (tiedHead ? (factors.embedding ?? 1) : 1);
  const checkpoint = {
    architecture,
    embedding: scaled(take('model.embed_tokens.weight', vocabularySize, width), factors.embedding),
    head: tiedHead ? undefined : take('lm_head.weight', vocabularySize, width),
    finalNorm: scaled(take('model.norm.weight', width), normFactor),
    layers: Array.from({ length: architecture.layers }, (_, layer) => takeLayer(`model.layers.${layer}`)),
  };
  // A tensor that the graph would not use means that the model computes something we do not.
  const extra = [...unused.keys()].find((name) => name !== 'lm_head.weight' && !name.endsWith('rotary_emb.inv_freq'));
  if (extra)
    throw new InputError(`The checkpoint has the tensor ${extra}, which its ${describer} does not account for.`);
  return checkpoint;
}
