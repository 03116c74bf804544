// What `device: auto` remembers about each GPU and driver.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../errors';
import { readVersioned, writeVersioned } from '../../store/files';
import { storeHome } from '../../store/home';
import { graphicsHardware } from './adapters';

const FORMAT = 1;

const verdictSchema = z.object({
  /** `ask` is a GPU that has won, and waits for the user since drafts can change its output. */
  use: z.enum(['yes', 'no', 'ask']),
  /** Why not. */
  reason: z.string().optional(),
  /** A loss may be owed to that moment or that model, so it holds only until then. */
  untilMs: z.number().optional(),
  /** How many times as fast as the CPU it was. */
  speedUp: z.object({ step: z.number().positive(), prefill: z.number().positive() }).optional(),
});
export type GpuVerdict = z.infer<typeof verdictSchema>;
const recordSchema = z.object({ byHardware: z.record(z.string(), verdictSchema) });

const recordPath = (): string => join(storeHome(), 'devices.json');

/** By what `graphicsHardware` gives. */
export function readVerdicts(): Record<string, GpuVerdict | undefined> {
  try {
    if (existsSync(recordPath())) return readVersioned(recordPath(), FORMAT, recordSchema).byHardware;
  } catch (error) {
    if (!(error instanceof InputError)) throw error; // a damaged record is measured again
  }
  return {};
}

export function writeVerdict(hardware: string, verdict: GpuVerdict): void {
  writeVersioned(recordPath(), FORMAT, { byHardware: { ...readVerdicts(), [hardware]: verdict } });
}

/** The verdict on this machine's GPU, if that is to be used. The system is asked only where some GPU is. */
export async function takenGpu(): Promise<GpuVerdict | undefined> {
  const verdicts = readVerdicts();
  if (!Object.values(verdicts).some((verdict) => verdict?.use === 'yes')) return undefined;
  const verdict = verdicts[(await graphicsHardware()) ?? ''];
  return verdict?.use === 'yes' ? verdict : undefined;
}
