// Estimates of memory, for choosing a model before it is installed.
import { totalmem } from 'node:os';
import type { WeightType } from '../model/manifest';
import type { Options } from '../protocol/options';

/** Node, ONNX Runtime and a tokenizer. */
export const ENGINE_BYTES = 250e6;
/** An estimate for a model that is not installed. It errs on the large side, which is that of the stock operators. */
const BYTES_A_WEIGHT: Record<WeightType, number> = { int4: 0.85, int8: 1.25, float32: 4 };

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
