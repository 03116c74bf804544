import { type Projection, weightCount } from '../../model/architecture';
import { familyOf } from '../../model/families';
import type { MatrixFormat, WeightType } from '../../model/manifest';
import { BLOCK } from '../../model/tiles';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { encodingOf, type TensorLocation } from '../checkpoint/tensor';
import type { LayerProfile } from './calibrate';

/** How a checkpoint is turned into stored weights. */
export interface Recipe {
  format: (projection: Projection, weight: TensorLocation, profile?: LayerProfile) => MatrixFormat;
  /** For the embedding and the head. */
  vocabularyFormat: (weight: TensorLocation) => MatrixFormat;
  /** Whether calibration text is run through the model, to balance its channels. */
  calibrated: boolean;
  /** Whether scales for an int8 KV cache are stored. */
  int8Cache: boolean;
}

// 4-bit blocks of 64 were no faster. With 8-bit blocks of 128, one row rounds differently from several.
const INT4 = { bits: 4, block: BLOCK } as const;
const INT8 = { bits: 8, block: 64 } as const;
const FINE_INT8 = { bits: 8, block: BLOCK } as const;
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
  return matrices.filter((matrix) => encodingOf(matrix).kept?.bits === 4).length > matrices.length / 2
    ? 'int4'
    : 'int8';
}

/** What `auto` stands for. */
export function usualWeights(checkpoint: Checkpoint): WeightType {
  return givenWeights(checkpoint) ?? defaultWeights(weightCount(checkpoint.architecture));
}

export function recipeFor(checkpoint: Checkpoint, weights: WeightType): Recipe {
  const { architecture } = checkpoint;
  if (weights === 'float32')
    return { format: () => FLOAT32, vocabularyFormat: () => FLOAT32, calibrated: false, int8Cache: false };
  if ([weights, 'int4'].includes(givenWeights(checkpoint) ?? '')) {
    const keptOf = (weight: TensorLocation): MatrixFormat => {
      const { kept } = encodingOf(weight);
      return kept && (kept.superBlock || weights === 'int4') ? kept : FINE_INT8;
    };
    return { format: (_, weight) => keptOf(weight), vocabularyFormat: keptOf, calibrated: false, int8Cache: false };
  }
  return {
    format(projection, _, profile) {
      if (projection === 'down' && profile!.firstTokenSurge > SURGE) return FINE_INT8;
      // v is a sixteenth of SmolLM2-1.7B's weights, and made a third of its 4-bit error.
      return weights === 'int8' || projection === 'v' ? INT8 : INT4;
    },
    vocabularyFormat: () => INT8,
    calibrated: true,
    // It saves the most memory where no heads share keys. Calibration sees keys before any norm.
    int8Cache:
      weights === 'int4' && architecture.kvHeads === architecture.heads && !familyOf(architecture.family).hasHeadNorms,
  };
}
