import { type Projection, weightCount } from '../../model/architecture';
import type { WeightType } from '../../model/manifest';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { encodingOf, type TensorLocation } from '../checkpoint/tensor';
import type { LayerProfile } from './calibrate';
import { holdsExactly, KEPT_BLOCK } from './keep';
import type { MatrixFormat } from './weights-writer';

/** How a checkpoint is turned into stored weights. */
export interface Recipe {
  format: (projection: Projection, weight: TensorLocation, profile?: LayerProfile) => MatrixFormat;
  /** The weight type of the embedding and the head. */
  vocabularyFormat: MatrixFormat;
  /** Whether calibration text is run through the model, to balance its channels. */
  calibrated: boolean;
  /** Whether scales for an int8 KV cache are stored. */
  int8Cache: boolean;
}

// 4-bit blocks of 64 were no faster. With 8-bit blocks of 128, one row rounds differently from several.
const INT4 = { bits: 4, block: KEPT_BLOCK } as const;
const INT8 = { bits: 8, block: 64 } as const;
const FINE_INT8 = { bits: 8, block: KEPT_BLOCK } as const;
const FLOAT32 = { bits: 32, block: 1 } as const;

/** A layer whose first token surges past this builds or removes the attention sink, and 4 bits wreck it. */
const SURGE = 4;

/** 4 bits cost a small model too much of its quality. */
export function defaultWeights(weightCount: number): WeightType {
  return weightCount < 1e9 ? 'int8' : 'int4';
}

/** For a checkpoint that is quantized already, the weight type that adds next to no error. */
export function givenWeights({ layers }: Checkpoint): WeightType | undefined {
  const matrices = layers.flatMap(({ projections }) => Object.values(projections).map(({ weight }) => weight));
  if (!matrices.some((matrix) => encodingOf(matrix).unpack)) return undefined;
  return matrices.filter((matrix) => holdsExactly(INT4, matrix)).length > matrices.length / 2 ? 'int4' : 'int8';
}

/** What `auto` stands for. */
export function usualWeights(checkpoint: Checkpoint): WeightType {
  return givenWeights(checkpoint) ?? defaultWeights(weightCount(checkpoint.architecture));
}

export function recipeFor(checkpoint: Checkpoint, weights: WeightType): Recipe {
  const { architecture } = checkpoint;
  if (weights === 'float32')
    return { format: () => FLOAT32, vocabularyFormat: FLOAT32, calibrated: false, int8Cache: false };
  if ([weights, 'int4'].includes(givenWeights(checkpoint) ?? '')) {
    const format: Recipe['format'] = (_, weight) =>
      weights === 'int4' && holdsExactly(INT4, weight) ? INT4 : FINE_INT8;
    return { format, vocabularyFormat: FINE_INT8, calibrated: false, int8Cache: false };
  }
  return {
    format(projection, _, profile) {
      if (projection === 'down' && profile!.firstTokenSurge > SURGE) return FINE_INT8;
      // v is a sixteenth of SmolLM2-1.7B's weights, and made a third of its 4-bit error.
      return weights === 'int8' || projection === 'v' ? INT8 : INT4;
    },
    vocabularyFormat: INT8,
    calibrated: true,
    // The int8 kernel saves memory traffic but costs arithmetic for each query head, so it pays where none share keys.
    int8Cache: weights === 'int4' && architecture.kvHeads === architecture.heads,
  };
}
