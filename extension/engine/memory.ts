import { totalmem } from 'node:os';
import { INDEX_BYTES_PER_TOKEN } from '../drafters/suffix-index';
import { InputError } from '../errors';
import { formatBytes } from '../hub/catalog';
import type { Manifest, WeightType } from '../runtime/manifest';
import type { Options } from './options';

/** Node, ONNX Runtime and a tokenizer. */
const ENGINE_BYTES = 250e6;
/** In memory, once ONNX Runtime has packed them. */
const BYTES_A_WEIGHT: Record<WeightType, number> = { int4: 0.85, int8: 1.25, float32: 4 };
const MOST_SEQUENCES = 4;
/** What is spent on more caches and on the index where no limit is set. */
const USUAL = { extraCacheBytes: 256e6, indexBytes: 64e6 };

export function modelBytes(weightCount: number, weights: WeightType): number {
  return weightCount * BYTES_A_WEIGHT[weights];
}

export function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** The memory that `auto` may plan models for: the limit, or else a third of the machine's. */
export function plannableBytes({ memoryLimitMB }: Pick<Options, 'memoryLimitMB'>): number {
  return (memoryLimitMB === 'auto' ? machineBytes() / 3 : memoryLimitMB * 1e6) - ENGINE_BYTES;
}

export interface Footprint {
  weightBytes: number;
  /** Of one sequence. */
  cacheBytes: number;
}

export function footprintOf(manifest: Manifest, cachedTokens: number): Footprint {
  const { layers, kvHeads, headWidth } = manifest.architecture;
  const count = Object.values(manifest.matrices).reduce((sum, { outputs, inputs }) => sum + outputs * inputs, 0);
  const cacheBytes = cachedTokens * layers * 2 * kvHeads * headWidth * ('0.keys.scales' in manifest.vectors ? 1 : 4);
  return { weightBytes: modelBytes(count, manifest.weights), cacheBytes };
}

export interface MemoryShares {
  draftFits: boolean;
  sequences: number;
  indexTokens: number;
}

/** Divides memory: the target first, then the draft model, a second sequence, the index, and more sequences. */
export function shareMemory(
  { memoryLimitMB }: Pick<Options, 'memoryLimitMB'>,
  target: Footprint,
  draft?: Footprint,
): MemoryShares {
  const limit = memoryLimitMB === 'auto' ? machineBytes() : memoryLimitMB * 1e6;
  const least = ENGINE_BYTES + target.weightBytes + target.cacheBytes;
  if (least > limit) {
    const bound = memoryLimitMB === 'auto' ? 'this machine has' : 'the memory limit is';
    throw new InputError(
      `The model needs ${formatBytes(least)} and ${bound} ${formatBytes(limit)}. Choose a smaller model.`,
    );
  }
  const draftBytes = draft ? draft.weightBytes + draft.cacheBytes : 0;
  const draftFits = least + draftBytes <= limit;
  const room = limit - least - (draftFits ? draftBytes : 0);
  const sequenceBytes = target.cacheBytes + (draft && draftFits ? draft.cacheBytes : 0);
  const second = room >= sequenceBytes ? sequenceBytes : 0;
  const indexBytes = Math.min(USUAL.indexBytes, room - second);
  const extraBytes = Math.max(second, Math.min(USUAL.extraCacheBytes, room - indexBytes));
  const sequences = Math.min(MOST_SEQUENCES, 1 + Math.floor(extraBytes / sequenceBytes));
  return { draftFits, sequences, indexTokens: Math.floor(indexBytes / INDEX_BYTES_PER_TOKEN) };
}
