import type { Options } from '../../protocol/options';
import { catalogModel, isOnlyForDrafts, type Preset, PRESETS } from '../catalog';
import { isServed } from '../download';
import { modelBytes, plannableBytes } from '../footprint';
import { HubRefusal } from '../hub/http';
import { listModels } from '../model-store';
import { defaultWeights } from '../quantization/recipe';
import { changeRecord, type Machine, type MachineSpeed, machineSpeed, measureSpeed, readRecord } from './record';

const LINE_MS = 500;
/** A line is about 13 tokens, and speculation gives it in about this many plain passes. */
const PLAIN_PASSES_A_LINE = { own: 7, stock: 9 };
/** A file that was just opened is prefilled within this time, at the least context size that its model is worth having with. */
const PREFILL_MS = 4000;
const LEAST_CONTEXT_SIZE = 512;
const RECONSIDER_MS = 7 * 24 * 3600_000;

/** A model's weights: how many, and their bytes in memory. */
interface Size {
  count: number;
  bytes: number;
}

function sizeOf(id: string | undefined): Size {
  const count = id ? catalogModel(id)!.weightCount : 0;
  return { count, bytes: modelBytes(count, defaultWeights(count)) };
}

/** A plain pass's time goes into fetching weights, so it follows their bytes. */
function lineMsOf({ bytes }: Size, { stepMsPerBillion, backend }: MachineSpeed): number {
  const passes = PLAIN_PASSES_A_LINE[backend === 'stock' ? 'stock' : 'own'];
  return (passes * stepMsPerBillion * bytes) / modelBytes(1e9, 'int4');
}

/** An estimate. */
export function lineMs({ target }: Preset, speed: MachineSpeed): number {
  return lineMsOf(sizeOf(target), speed);
}

/** Whether a model should prefill a file and write a line in time. Prefill's time goes into arithmetic, so it follows the weights' number. */
export function isQuick(size: Size, speed: MachineSpeed, contextSize = LEAST_CONTEXT_SIZE): boolean {
  return lineMsOf(size, speed) <= LINE_MS && (contextSize * speed.prefillMsPerBillion * size.count) / 1e9 <= PREFILL_MS;
}

/** The largest of `presets` that fits the memory and is quick; else the smallest. */
export function choosePreset(presets: readonly Preset[], speed: MachineSpeed, memoryBytes: number): Preset {
  const suits = ({ target, draft, leastContextSize }: Preset): boolean =>
    isQuick(sizeOf(target), speed, leastContextSize) && sizeOf(target).bytes + sizeOf(draft).bytes <= memoryBytes;
  return presets.findLast(suits) ?? presets[0];
}

function servedPresets(): Preset[] {
  const served = readRecord().qwenRefused ? 'smollm2' : 'qwen';
  return PRESETS.filter(({ family }) => family === served);
}

/** The preset that `auto` stands for. It never asks the network, and prefers what is installed to a download. */
export async function autoPreset(machine: Machine & Partial<Pick<Options, 'weights'>>): Promise<Preset> {
  const speed = await machineSpeed(machine);
  const stored = readRecord();
  const sources = new Set(
    listModels()
      .filter((model) => machine.weights === 'int4' || !isOnlyForDrafts(model))
      .map(({ source }) => source),
  );
  const installed = PRESETS.filter(({ target }) => sources.has(target));
  // Qwen's smallest target is also the draft of the larger ones, and installs first. It must not end their download.
  const earlier = PRESETS.find(({ name }) => name === stored.awaited);
  const isAwaiting = installed.every(({ target }) => target === earlier?.draft);
  const family = (installed[0] ?? servedPresets()[0]).family;
  const candidates = (isAwaiting ? PRESETS : installed).filter((preset) => preset.family === family);
  const preset = choosePreset(candidates, speed, plannableBytes(machine));
  const awaited = isAwaiting ? preset.name : undefined;
  if (awaited !== stored.awaited) changeRecord({ awaited });
  return preset;
}

/** Measures again, and gives a better preset than that of `auto` where one suits: Qwen for SmolLM2, or a larger one. */
export async function bestPreset(machine: Machine): Promise<Preset> {
  const best = choosePreset(servedPresets(), await measureSpeed(machine), plannableBytes(machine));
  const current = await autoPreset(machine);
  const isBetter =
    best.family === current.family ? PRESETS.indexOf(best) > PRESETS.indexOf(current) : best.family === 'qwen';
  return isBetter ? best : current;
}

/** Once a week, gives the preset that would now be better than the one in use. If Qwen was refused, it asks the hub. */
export async function reconsider(machine: Machine, signal?: AbortSignal): Promise<Preset | undefined> {
  const { qwenRefused, reconsideredAtMs = 0 } = readRecord();
  if (Math.abs(Date.now() - reconsideredAtMs) < RECONSIDER_MS) return undefined;
  const current = await autoPreset(machine);
  changeRecord({ reconsideredAtMs: Date.now() });
  if (qwenRefused && (await isServed(PRESETS[0].target, { signal }))) changeRecord({ qwenRefused: false });
  const best = await bestPreset(machine);
  return best === current ? undefined : best;
}

/**
 * Where `error` is the hub refusing the Qwen model that `auto` chose, makes `auto` choose among SmolLM2 until the hub is
 * asked again, and gives the words that say so. Any other error is thrown again: a model that the user named is never
 * replaced.
 */
export function fallBackFromQwen(options: Pick<Options, 'model' | 'draftModel'>, error: unknown): string {
  const isQwen =
    error instanceof HubRefusal && error.what.startsWith('Qwen/') && !error.what.startsWith(`${options.draftModel}/`);
  if (!isQwen || options.model !== 'auto' || readRecord().qwenRefused) throw error;
  changeRecord({ qwenRefused: true });
  return 'The hub refuses Qwen2.5-Coder, so Foredraft takes SmolLM2, which does not read the code after the cursor.';
}
