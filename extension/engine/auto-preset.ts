import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../errors';
import { catalogModel, type Preset, PRESETS } from '../hub/catalog';
import { HubRefusal } from '../hub/http';
import { probeStepMsPerBillion } from '../runtime/probe';
import { defaultWeights } from '../runtime/recipe';
import { readVersioned, writeVersioned } from '../store/files';
import { storeHome } from '../store/home';
import { modelBytes, plannableBytes } from './memory';
import { listModels } from './model-store';
import type { Options } from './options';

const FORMAT = 1;
const LINE_MS = 500;
/** A line is about 13 tokens, and speculation gives it in about this many plain steps. */
const STEPS_A_LINE = 9;

const recordSchema = z.object({
  /** Kept, so that a busy moment does not change the choice. */
  stepMsPerBillion: z.number().positive().optional(),
  /** The preset that was chosen while none was installed. */
  awaited: z.string().optional(),
  qwenRefused: z.boolean().default(false),
});
type AutoRecord = z.infer<typeof recordSchema>;

function recordPath(): string {
  return join(storeHome(), 'auto.json');
}

function readRecord(): AutoRecord {
  try {
    if (existsSync(recordPath())) return readVersioned(recordPath(), FORMAT, recordSchema);
  } catch (error) {
    if (!(error instanceof InputError)) throw error; // a damaged record is measured again
  }
  return { qwenRefused: false };
}

function bytesOf(id: string | undefined): number {
  const count = id ? catalogModel(id)!.weightCount : 0;
  return modelBytes(count, defaultWeights(count));
}

/** An estimate. A step's time goes into fetching weights, so it follows their bytes. */
export function lineMs({ target }: Preset, stepMsPerBillion: number): number {
  return (STEPS_A_LINE * stepMsPerBillion * bytesOf(target)) / modelBytes(1e9, 'int4');
}

/** The largest of `presets` that fits the memory and should write a line in time, else the smallest. */
export function choosePreset(presets: readonly Preset[], stepMsPerBillion: number, memoryBytes: number): Preset {
  const suits = (preset: Preset): boolean =>
    lineMs(preset, stepMsPerBillion) <= LINE_MS && bytesOf(preset.target) + bytesOf(preset.draft) <= memoryBytes;
  return presets.findLast(suits) ?? presets[0];
}

/** This machine's time for a step over a billion 4-bit weights, measured once. */
export async function machineSpeed(threads: number): Promise<number> {
  const record = readRecord();
  if (record.stepMsPerBillion) return record.stepMsPerBillion;
  const stepMsPerBillion = await probeStepMsPerBillion(threads);
  writeVersioned(recordPath(), FORMAT, { ...record, stepMsPerBillion });
  return stepMsPerBillion;
}

/** The preset that `auto` stands for. It never asks the network, and prefers what is installed to a download. */
export async function autoPreset(options: Pick<Options, 'memoryLimitMB'>, threads: number): Promise<Preset> {
  const stepMsPerBillion = await machineSpeed(threads);
  const stored = readRecord();
  const sources = new Set(listModels().map(({ source }) => source));
  const installed = PRESETS.filter(({ target }) => sources.has(target));
  // Qwen's smallest target is also the draft of the larger ones, and installs first. It must not end their download.
  const awaited = PRESETS.find(({ name }) => name === stored.awaited);
  const isAwaiting = installed.every(({ target }) => target === awaited?.draft);
  const family = installed[0]?.family ?? (stored.qwenRefused ? 'smollm2' : 'qwen');
  const candidates = (isAwaiting ? PRESETS : installed).filter((preset) => preset.family === family);
  const preset = choosePreset(candidates, stepMsPerBillion, plannableBytes(options));
  const record = { ...stored, awaited: isAwaiting ? preset.name : undefined };
  if (record.awaited !== stored.awaited) writeVersioned(recordPath(), FORMAT, record);
  return preset;
}

/**
 * Where `error` is the hub refusing the Qwen model that `auto` chose, makes `auto` choose among SmolLM2 from now on and
 * gives the words that say so. Any other error is thrown again: a model that the user named is never replaced.
 */
export function fallBackFromQwen(options: Pick<Options, 'model' | 'draftModel'>, error: unknown): string {
  const isQwen =
    error instanceof HubRefusal && error.what.startsWith('Qwen/') && !error.what.startsWith(`${options.draftModel}/`);
  const record = readRecord();
  if (!isQwen || options.model !== 'auto' || record.qwenRefused) throw error;
  writeVersioned(recordPath(), FORMAT, { ...record, qwenRefused: true });
  return 'The hub refuses Qwen2.5-Coder, so Foredraft takes SmolLM2, which does not read the code after the cursor.';
}
