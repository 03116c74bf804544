// Which operators a model runs on.
import { codeOf, messageOf } from '../errors';
import type { Manifest } from '../model/manifest';
import { addon } from './native/addon';
import { nativeBytes } from './native/backend';
import { stockBytes } from './stock/backend';
import { runsInPlace } from './stock/session';
import { ensureIntact } from './weights/checks';
import { migrate } from './weights/migration';

/** Our operators on an instruction set, or else the stock ones, with the reason if they were not asked for. */
export type KernelChoice =
  { instructionSet: string; reason?: undefined } | { instructionSet?: undefined; reason?: string };

export const STOCK: KernelChoice = {};

/** Cases of the self-test. Together they take a few milliseconds. */
const SEEDS = [0, 1, 2, 3];

/** The fastest instruction set, if it gives the bits of the scalar version. */
export function testKernels(load = addon): KernelChoice {
  try {
    const { instructionSets, fingerprint } = load();
    const [instructionSet] = instructionSets();
    if (!instructionSet) return { reason: "Foredraft's operators need a processor with AVX2 or NEON dotprod" };
    const isRight = SEEDS.every((seed) => fingerprint(instructionSet, seed) === fingerprint('scalar', seed));
    return isRight ? { instructionSet } : { reason: `Foredraft's ${instructionSet} operators fail their self-test` };
  } catch (error) {
    return { reason: `Foredraft's operators do not load (${messageOf(error).split('\n')[0]})` };
  }
}

let tested: KernelChoice | undefined;

export function chooseKernels(setting: 'auto' | 'stock'): KernelChoice {
  return setting === 'stock' ? STOCK : (tested ??= testKernels());
}

/** Says how ONNX Runtime runs with these operators, or throws, with the cure, if it does not load. */
export async function requireRuntime({ instructionSet }: KernelChoice): Promise<string> {
  const isInPlace = instructionSet !== undefined || (await runsInPlace());
  return `loads, KV cache ${isInPlace ? 'updated in place' : 'copied (slow)'}`;
}

/**
 * Checks a model's files, and migrates it where `kernels` need that. Gives the operators that it can run on: a disk that
 * is full or read-only leaves a model of format 1 to the stock ones.
 */
export async function prepareModel(folder: string, kernels: KernelChoice): Promise<KernelChoice> {
  let usable = kernels;
  try {
    if (kernels.instructionSet) await migrate(folder);
  } catch (error) {
    if (!codeOf(error)) throw error;
    usable = { reason: `the weights cannot be packed for Foredraft's operators (${messageOf(error)})` };
  }
  await ensureIntact(folder);
  return usable;
}

/** What a model takes in memory. */
export interface ModelBytes {
  weights: number;
  /** The part of `weights` that is the head. */
  head: number;
  /** The size of the KV cache. */
  perToken: number;
}

export function bytesOn(kernels: KernelChoice, manifest: Manifest): ModelBytes {
  return kernels.instructionSet ? nativeBytes(manifest) : stockBytes(manifest);
}
