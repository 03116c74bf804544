// The race between the GPU and the CPU that `device: auto` goes by.
import { chainPass, extend, range } from '../../speculation/model';
import { failureOf, loadOnWebGpu, objectionTo } from '../device';
import { type ModelOptions, OnnxModel } from '../model';
import { markGpuUse } from './crashes';
import type { GpuVerdict } from './verdicts';

/** A usual suggestion prefills so many tokens, and then verifies drafts in so many passes of so many rows. */
const USUAL = { prefillTokens: 64, passes: 4, rows: 8 };
/** A GPU costs memory and power, so a narrow win is none. */
const CLEAR_WIN = 1.5;
const ROUNDS = 3;

const TOKENS = range(0, USUAL.prefillTokens).map((i) => 40 + ((i * 37) % 200));

/** The best of some rounds, since the first compiles shaders and other programs can only slow one. */
async function timesOf(model: OnnxModel, signal?: AbortSignal): Promise<{ prefillMs: number; stepMs: number }> {
  const best = { prefillMs: Infinity, stepMs: Infinity };
  const sequence = model.createSequence(2 * TOKENS.length);
  for (let round = 0; round < ROUNDS; round++) {
    sequence.truncate(0);
    const startMs = performance.now();
    await extend(model, sequence, TOKENS, 1, signal);
    const prefilledMs = performance.now();
    await model.pass(sequence, { ...chainPass(TOKENS.slice(0, USUAL.rows), USUAL.rows), isTopEnough: true }, signal);
    best.prefillMs = Math.min(best.prefillMs, prefilledMs - startMs);
    best.stepMs = Math.min(best.stepMs, performance.now() - prefilledMs);
  }
  return best;
}

/** The most by which a token's logits differ between a pass of its own and a side branch of a draft. */
export async function draftGap(model: OnnxModel): Promise<number> {
  const sequence = model.createSequence(2 * TOKENS.length);
  await extend(model, sequence, TOKENS.slice(0, 21), 0);
  const alone = (await model.pass(sequence, chainPass([TOKENS[0]], 1)))[0].slice();
  let gap = 0;
  for (const size of [3, USUAL.rows, 20]) {
    const tokens = TOKENS.slice(0, size).reverse();
    const [drafted] = await model.pass(sequence, { tokens, parents: tokens.map(() => -1), wanted: [size - 1] });
    gap = alone.reduce((most, logit, token) => Math.max(most, Math.abs(logit - drafted[token])), gap);
  }
  return gap;
}

async function race(gpu: OnnxModel, cpu: OnnxModel, signal?: AbortSignal): Promise<GpuVerdict> {
  const reason = await objectionTo(gpu, cpu);
  if (reason) return { use: 'no', reason };
  const [onGpu, onCpu] = [await timesOf(gpu, signal), await timesOf(cpu, signal)];
  const [gpuMs, cpuMs] = [onGpu, onCpu].map(({ prefillMs, stepMs }) => prefillMs + USUAL.passes * stepMs);
  const speedUp = { step: onCpu.stepMs / onGpu.stepMs, prefill: onCpu.prefillMs / onGpu.prefillMs };
  if (cpuMs < CLEAR_WIN * gpuMs || speedUp.step < 1)
    return {
      use: 'no',
      reason: `it is not clearly faster (${gpuMs.toFixed(0)} ms a suggestion against ${cpuMs.toFixed(0)})`,
    };
  return { use: (await draftGap(gpu)) > 0 ? 'ask' : 'yes', speedUp };
}

/** Runs an installed model on both. A driver may end the process, so it is one that serves no suggestions. */
export async function tryGpu(folder: string, options: ModelOptions, signal?: AbortSignal): Promise<GpuVerdict> {
  const cpu = await OnnxModel.load(folder, options);
  let gpu: OnnxModel | undefined;
  const unmark = markGpuUse();
  try {
    return await race((gpu = await loadOnWebGpu(folder, options)), cpu, signal);
  } catch (error) {
    signal?.throwIfAborted();
    return { use: 'no', reason: failureOf(error) };
  } finally {
    await Promise.all([cpu.release(), gpu?.release()]);
    unmark();
  }
}
