import { messageOf } from '../errors';
import { chainPass, extend, range } from '../speculation/model';
import { graphicsHardware } from './gpu/adapters';
import { earlierCrashes, markGpuUse } from './gpu/crashes';
import { StandIn } from './gpu/stand-in';
import { takenGpu } from './gpu/verdicts';
import { type ModelOptions, OnnxModel } from './model';

export type Device = 'auto' | 'cpu' | 'webgpu';

/** What the user is told of a GPU that was wanted. It changes if that fails. */
export interface GpuState {
  note: string;
  isFailure: boolean;
}

/** The CPU rounds activations to 8 bits and a GPU does not, so their logits agree only this closely. */
const LEAST_CORRELATION = 0.99;
const TIMED_PASSES = 3;
const WARM_SIZES = [1, 2, 3, 4, 16, 33];

/** Logits for a tree after a cached prompt, which shows a wrong mask, position or cache update, and the time of that pass. */
async function trial(model: OnnxModel): Promise<{ rows: Float32Array[]; ms: number }> {
  const tokens = range(0, 28).map((i) => 40 + ((i * 37) % 200));
  const sequence = model.createSequence();
  await extend(model, sequence, tokens.slice(4), 0);
  let ms = Infinity;
  let rows: Float32Array[] = [];
  for (let pass = 0; pass < TIMED_PASSES; pass++) {
    const startMs = performance.now();
    rows = await model.pass(sequence, { tokens: tokens.slice(0, 4), parents: [-1, 0, 0, 2], wanted: range(0, 4) });
    ms = Math.min(ms, performance.now() - startMs);
  }
  return { rows, ms };
}

function correlation(a: Float32Array, b: Float32Array): number {
  const [meanA, meanB] = [a, b].map((row) => row.reduce((sum, value) => sum + value) / row.length);
  let [both, squaresA, squaresB] = [0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    both += (a[i] - meanA) * (b[i] - meanB);
    squaresA += (a[i] - meanA) ** 2;
    squaresB += (b[i] - meanB) ** 2;
  }
  return both / Math.sqrt(squaresA * squaresB);
}

/** Why `gpu` should not take over from `cpu`, if it should not. */
export async function objectionTo(gpu: OnnxModel, cpu: OnnxModel): Promise<string | undefined> {
  const [found, expected] = [await trial(gpu), await trial(cpu)];
  if (!found.rows.every((row, i) => correlation(row, expected.rows[i]) >= LEAST_CORRELATION))
    return "its results differ from the CPU's";
  return found.ms > expected.ms
    ? `it is right but slower (${found.ms.toFixed(0)} ms a pass against ${expected.ms.toFixed(0)})`
    : undefined;
}

export function failureOf(error: unknown): string {
  return `it does not run here (${messageOf(error).split('\n')[0].slice(-160)})`;
}

export function loadOnWebGpu(folder: string, options: ModelOptions): Promise<OnnxModel> {
  return OnnxModel.load(folder, { ...options, isOnGpu: true });
}

/** Has the GPU compile every shader that a pass can need, so that no keystroke waits for one. */
export async function warmShaders(model: OnnxModel): Promise<void> {
  const sequence = model.createSequence(WARM_SIZES[0]);
  for (const size of WARM_SIZES) {
    // Shaders differ by whether a length divides by 2 or 4, and by whether the cache is empty.
    for (const past of range(0, 5)) {
      sequence.truncate(past);
      if (sequence.tokens.length < past) await extend(model, sequence, [0], 0);
      for (const wanted of new Set([0, 1, size]))
        await model.pass(sequence, chainPass(new Array<number>(size).fill(0), wanted));
      if (size > 1) sequence.keep(range(1, size));
    }
  }
}

/** The model on `device` if it passes a self-test against the CPU, and otherwise on the CPU. `gpu` is present where one was wanted. */
export async function loadOnDevice(
  folder: string,
  device: Device,
  options: ModelOptions,
): Promise<{ model: OnnxModel; gpu?: () => GpuState }> {
  const cpu = await OnnxModel.load(folder, options);
  if (device === 'cpu' || (device === 'auto' && !(await takenGpu()))) return { model: cpu };
  let gpu: OnnxModel | undefined;
  const start = async (): Promise<string | undefined> => {
    gpu = await loadOnWebGpu(folder, options);
    return (await objectionTo(gpu, cpu)) ?? (await warmShaders(gpu).then(() => undefined));
  };
  const crashes = earlierCrashes();
  if (crashes) return { model: cpu, gpu: () => fallenBack(crashes) };
  const unmark = markGpuUse();
  const objection = await start().catch(failureOf);
  await (objection ? gpu : cpu)?.release();
  if (objection) unmark();
  if (objection) return { model: cpu, gpu: () => fallenBack(objection) };
  const standIn = (gpu!.standIn = new StandIn(() => OnnxModel.load(folder, options), unmark));
  const running = { note: `It runs on ${(await graphicsHardware()) ?? 'the GPU'}, through WebGPU.`, isFailure: false };
  return {
    model: gpu!,
    gpu: () => (standIn.cause === undefined ? running : fallenBack(`it failed (${standIn.cause})`)),
  };
}

function fallenBack(objection: string): GpuState {
  return { note: `The CPU is used instead of WebGPU: ${objection}.`, isFailure: true };
}
