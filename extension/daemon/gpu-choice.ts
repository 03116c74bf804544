// The daemon's side of `device: auto`.
import { changeRecord } from '../install/auto/record';
import { ENGINE_BYTES, machineBytes } from '../install/footprint';
import { installedFolder, planModels } from '../install/plan';
import { readManifest } from '../model/manifest';
import type { GpuVerdict } from '../protocol/messages';
import type { Options } from '../protocol/options';
import { graphicsHardware } from '../runtime/gpu/adapters';
import { earlierCrashes, isGpuInUse } from '../runtime/gpu/crashes';
import { tryGpu } from '../runtime/gpu/trial';
import { readVerdicts, writeVerdict } from '../runtime/gpu/verdicts';
import { bytesOn, chooseKernels, STOCK } from '../runtime/kernels';
import { threadsOf } from '../runtime/threads';
import { isOnBattery } from './power';

const LOSS_MS = 30 * 24 * 3600_000;

/** Beside the engine that is running, the trial holds the weights once more for each device. */
function hasRoomForTrial(folder: string, { memoryLimitMB }: Options): boolean {
  const bytes = bytesOn(STOCK, readManifest(folder)).weights;
  const limit = memoryLimitMB === 'auto' ? machineBytes() / 2 : memoryLimitMB * 1e6;
  return 2 * ENGINE_BYTES + 3 * bytes <= limit;
}

function settle(hardware: string, verdict: GpuVerdict): void {
  writeVerdict(hardware, verdict);
  if (verdict.use === 'yes') changeRecord({ reconsideredAtMs: undefined }); // a larger model may suit now
}

export async function judgeGpu(
  options: Options,
  signal?: AbortSignal,
): Promise<({ hardware: string } & GpuVerdict) | null> {
  const hardware = await graphicsHardware();
  if (!hardware) return null;
  const known = readVerdicts()[hardware];
  if (known && Date.now() < (known.untilMs ?? Infinity)) return known.use === 'ask' ? { hardware, ...known } : null;
  const folder = installedFolder((await planModels(options)).targetSpec);
  // On battery both devices are throttled, and by different shares.
  if (!folder || !hasRoomForTrial(folder, options) || earlierCrashes() || isGpuInUse() || (await isOnBattery()))
    return null;
  const verdict = await tryGpu(
    folder,
    { threads: threadsOf(options), kernels: chooseKernels(options.kernels) },
    signal,
  );
  settle(hardware, verdict.use === 'no' ? { ...verdict, untilMs: Date.now() + LOSS_MS } : verdict);
  return { hardware, ...verdict };
}

export function answerGpu(hardware: string, isWanted: boolean): void {
  const answer = isWanted ? ({ use: 'yes' } as const) : ({ use: 'no', reason: 'you declined it' } as const);
  settle(hardware, { ...readVerdicts()[hardware], ...answer });
}
