// What `auto` remembers about this machine and the hub.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { codeOf, InputError } from '../../errors';
import type { Options } from '../../protocol/options';
import { earlierCrashes } from '../../runtime/gpu/crashes';
import { takenGpu } from '../../runtime/gpu/verdicts';
import { chooseKernels } from '../../runtime/kernels';
import { probeSpeed, type Speed } from '../../runtime/probe';
import { threadsOf } from '../../runtime/threads';
import { readVersioned, writeVersioned } from '../../store/files';
import { storeHome } from '../../store/home';

const FORMAT = 1;
/** What a token of prefill costs on the stock operators, in plain passes. */
const STOCK_PREFILL_SHARE = 0.25;
/** Thread counts are compared by a pass that verifies so many tokens. A smaller gain is within a measurement's noise. */
const DRAFTED_TOKENS = 8;
const CLEARLY_QUICKER = 0.85;

const recordSchema = z.object({
  /** The best that was measured, on `backend`. A record that names none has only the stock operators' `stepMsPerBillion`, the time of a plain pass. */
  stepMsPerBillion: z.number().positive().optional(),
  prefillMsPerBillion: z.number().positive().optional(),
  backend: z.string().optional(),
  /** Where fewer threads than the default number were quicker. */
  threads: z.object({ best: z.int().positive(), usual: z.int().positive() }).optional(),
  /** The preset that was chosen while none was installed. */
  awaited: z.string().optional(),
  qwenRefused: z.boolean().default(false),
  /** When the editor last looked for a better preset. */
  reconsideredAtMs: z.number().optional(),
});
type AutoRecord = z.infer<typeof recordSchema>;

export interface MachineSpeed extends Speed {
  /** Our operators' instruction set, or `stock`. */
  backend: string;
}

export type Machine = Pick<Options, 'memoryLimitMB' | 'threads' | 'kernels' | 'device'>;

function recordPath(): string {
  return join(storeHome(), 'auto.json');
}

/** With a store that is full or read-only, a record lasts as long as the process. */
const unwritten = new Map<string, AutoRecord>();

export function readRecord(): AutoRecord {
  if (unwritten.has(recordPath())) return unwritten.get(recordPath())!;
  try {
    if (existsSync(recordPath())) return readVersioned(recordPath(), FORMAT, recordSchema);
  } catch (error) {
    if (!(error instanceof InputError)) throw error; // a damaged record is measured again
  }
  return { qwenRefused: false };
}

export function changeRecord(changes: Partial<AutoRecord>): void {
  const record = { ...readRecord(), ...changes };
  try {
    writeVersioned(recordPath(), FORMAT, record);
  } catch (error) {
    if (!codeOf(error)) throw error;
    unwritten.set(recordPath(), record);
  }
}

function backendOf({ kernels }: Machine): string {
  return chooseKernels(kernels).instructionSet ?? 'stock';
}

/** The stock operators' speed will do for ours too, which are no slower, until those are measured. */
function recordedSpeed(machine: Machine): MachineSpeed | undefined {
  const { stepMsPerBillion, prefillMsPerBillion, backend = 'stock' } = readRecord();
  if (!stepMsPerBillion || (prefillMsPerBillion && backend !== backendOf(machine))) return undefined;
  return {
    stepMsPerBillion,
    prefillMsPerBillion: prefillMsPerBillion ?? stepMsPerBillion * STOCK_PREFILL_SHARE,
    backend,
  };
}

/** The record is the CPU's. A GPU that is in use is as much faster as it was in its trial. */
async function onDevice(speed: MachineSpeed, { device }: Machine): Promise<MachineSpeed> {
  const { step = 1, prefill = 1 } = (device !== 'cpu' && !earlierCrashes() && (await takenGpu())?.speedUp) || {};
  return {
    ...speed,
    stepMsPerBillion: speed.stepMsPerBillion / step,
    prefillMsPerBillion: speed.prefillMsPerBillion / prefill,
  };
}

/** A pass waits for its slowest thread, so on a processor with cores of two speeds fewer threads can be quicker. */
async function probeThreadCounts(machine: Machine): Promise<Speed> {
  const [kernels, usual] = [chooseKernels(machine.kernels), threadsOf(machine)];
  const passMs = (speed: Speed): number => speed.stepMsPerBillion + DRAFTED_TOKENS * speed.prefillMsPerBillion;
  let best = { threads: usual, speed: await probeSpeed(kernels, usual) };
  if (machine.threads !== 'auto' || usual <= 4) return best.speed;
  for (const threads of [Math.ceil((3 * usual) / 4), Math.ceil(usual / 2)]) {
    const speed = await probeSpeed(kernels, threads);
    if (passMs(speed) < CLEARLY_QUICKER * passMs(best.speed)) best = { threads, speed };
  }
  // On a busy machine fewer threads win too, so only the quickest moment so far counts.
  const known = recordedSpeed(machine);
  if (!known || passMs(best.speed) <= passMs(known)) changeRecord({ threads: { best: best.threads, usual } });
  return best.speed;
}

/** The threads to run a model on. */
export function tunedThreads(machine: Machine): number {
  const usual = threadsOf(machine);
  const measured = machine.threads === 'auto' && usual > 4 ? readRecord().threads : undefined;
  return measured?.usual === usual ? measured.best : usual;
}

/** Keeps the best of all measurements, since other programs can only make one slower. */
export async function measureSpeed(machine: Machine): Promise<MachineSpeed> {
  const found = await probeThreadCounts(machine);
  const known = recordedSpeed(machine) ?? found;
  const speed = {
    stepMsPerBillion: Math.min(found.stepMsPerBillion, known.stepMsPerBillion),
    prefillMsPerBillion: Math.min(found.prefillMsPerBillion, known.prefillMsPerBillion),
    backend: backendOf(machine),
  };
  changeRecord(speed);
  return onDevice(speed, machine);
}

export async function machineSpeed(machine: Machine): Promise<MachineSpeed> {
  const recorded = recordedSpeed(machine);
  return recorded ? onDevice(recorded, machine) : measureSpeed(machine);
}
