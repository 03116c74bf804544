import { INDEX_BYTES_PER_TOKEN } from '../drafters/workspace/suffix-index';
import { InputError } from '../errors';
import { formatBytes } from '../install/catalog';
import { ENGINE_BYTES, machineBytes } from '../install/footprint';
import type { Manifest } from '../model/manifest';
import type { Options } from '../protocol/options';
import { bytesOn, type KernelChoice } from '../runtime/kernels';

const MOST_SEQUENCES = 4;
/** What is spent on more caches and on the index where no limit is set. */
const USUAL = { extraCacheBytes: 256e6, indexBytes: 64e6 };

export interface Footprint {
  weightBytes: number;
  /** The size of one sequence. */
  cacheBytes: number;
  layers: number;
  /** The size of the head, which like a layer is streamed whole. */
  headBytes: number;
}

export function footprintOf(manifest: Manifest, cachedTokens: number, kernels: KernelChoice): Footprint {
  const { weights, head, perToken } = bytesOn(kernels, manifest);
  return {
    weightBytes: weights,
    cacheBytes: cachedTokens * perToken,
    layers: manifest.architecture.layers,
    headBytes: head,
  };
}

export interface MemoryShares {
  /** How many layers stay in memory where the model does not fit. The others are streamed from the disk. */
  residentLayers?: number;
  draftFits: boolean;
  editFits?: boolean;
  /** How many sequences the prefix cache may hold. */
  sequences: number;
  /** Under a limit, what the sequences may hold together, in full ones. */
  mostSequences?: number;
  /** What they keep where they share pages, in full ones. */
  keptSequences: number;
  indexTokens: number;
}

function limitBytes(memoryLimitMB: Options['memoryLimitMB']): number {
  return memoryLimitMB === 'auto' ? machineBytes() : memoryLimitMB * 1e6;
}

/** Whether the models fit with `count` prompts each, beside the edit model. */
export function holdsPrompts(
  { memoryLimitMB }: Pick<Options, 'memoryLimitMB'>,
  count: number,
  models: readonly Footprint[],
  edit?: Footprint,
): boolean {
  const others = ENGINE_BYTES + (edit ? edit.weightBytes + edit.cacheBytes : 0);
  const bytes = models.reduce((sum, { weightBytes, cacheBytes }) => sum + weightBytes + count * cacheBytes, others);
  return bytes <= limitBytes(memoryLimitMB);
}

function tooLarge(bytes: number, bound: string, cure: string): InputError {
  return new InputError(`The model needs ${formatBytes(bytes)} and ${bound}. ${cure}`);
}

/** For a target that is streamed, the draft model comes first, since it is what makes each slow pass yield many tokens. */
function shareForStreaming(limit: number, target: Footprint, draft?: Footprint): MemoryShares {
  const layerBytes = target.weightBytes / target.layers;
  // While a stage is opened, the stock operators have its weights both mapped and packed.
  const least = ENGINE_BYTES + target.cacheBytes + 2 * Math.max(layerBytes, target.headBytes);
  if (least > limit) {
    const needed = Math.min(least, ENGINE_BYTES + target.weightBytes + target.cacheBytes);
    throw tooLarge(
      needed,
      `the memory limit is ${formatBytes(limit)}`,
      'Raise the limit, or choose a smaller model or context size.',
    );
  }
  const draftBytes = draft ? draft.weightBytes + draft.cacheBytes : 0;
  const draftFits = least + draftBytes <= limit;
  const room = limit - least - (draftFits ? draftBytes : 0);
  const indexBytes = Math.min(USUAL.indexBytes, room / 4);
  return {
    residentLayers: Math.floor((room - indexBytes) / layerBytes),
    draftFits,
    sequences: 1,
    mostSequences: 1,
    keptSequences: 1,
    indexTokens: Math.floor(indexBytes / INDEX_BYTES_PER_TOKEN),
  };
}

/**
 * Divides memory: the target first, then the edit model, the draft model, a second sequence, the index, and more sequences.
 * For `clients`, what is left after the index is halved between the sequences that are kept and those being written.
 */
export function shareMemory(
  { memoryLimitMB }: Pick<Options, 'memoryLimitMB'>,
  target: Footprint,
  draft?: Footprint,
  clients?: number,
  edit?: Footprint,
): MemoryShares {
  const whole = limitBytes(memoryLimitMB);
  const least = ENGINE_BYTES + target.weightBytes + target.cacheBytes;
  const editBytes = edit ? edit.weightBytes + edit.cacheBytes : 0;
  // Without a limit, other programs keep half of the machine's memory.
  const editFits = edit && least + editBytes <= (memoryLimitMB === 'auto' ? whole / 2 : whole);
  const limit = whole - (editFits ? editBytes : 0);
  if (least > limit && memoryLimitMB !== 'auto') return shareForStreaming(limit, target, draft);
  if (least > limit)
    throw tooLarge(
      least,
      `this machine has ${formatBytes(limit)}`,
      'Choose a smaller model, or set a memory limit to have it read from the disk.',
    );
  const draftBytes = draft ? draft.weightBytes + draft.cacheBytes : 0;
  const draftFits = least + draftBytes <= limit;
  // Without a limit, caches leave half of what is free to other programs.
  const room = (limit - least - (draftFits ? draftBytes : 0)) / (memoryLimitMB === 'auto' && clients ? 2 : 1);
  const sequenceBytes = target.cacheBytes + (draft && draftFits ? draft.cacheBytes : 0);
  const second = room >= sequenceBytes ? sequenceBytes : 0;
  const indexBytes = Math.min(USUAL.indexBytes, room - second);
  const left = room - indexBytes;
  const extraBytes = Math.max(second, clients ? left / 2 : Math.min(USUAL.extraCacheBytes, left));
  const sequences = Math.min(Math.max(MOST_SEQUENCES, 2 * (clients ?? 0)), 1 + Math.floor(extraBytes / sequenceBytes));
  const mostSequences = memoryLimitMB === 'auto' ? undefined : 1 + left / sequenceBytes;
  const keptBytes = Math.min(target.weightBytes, memoryLimitMB === 'auto' ? left / 4 : left);
  return {
    keptSequences: Math.max(sequences, keptBytes / sequenceBytes),
    draftFits,
    editFits,
    sequences,
    mostSequences,
    indexTokens: Math.floor(indexBytes / INDEX_BYTES_PER_TOKEN),
  };
}
