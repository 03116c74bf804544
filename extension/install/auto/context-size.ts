// The context size that `auto` stands for. It follows from the machine's recorded speed, so it is the same at every load.
import type { Manifest } from '../../model/manifest';
import { type Machine, machineSpeed } from './record';

const CONTEXT_SIZES = [512, 1024, 2048, 4096];
const READ_AHEAD_MS = 10_000;
/** What a product costs, in those with a 4-bit weight. These are AVX2's figures, and with VNNI they are lower. */
const COST = { 4: 1, 5: 1.1, 6: 1.4, 8: 1.8, 32: 4, attention: 2.5 };

/** In billions of 4-bit products. Prefill leaves out the head. */
function prefillCost({ architecture, matrices }: Manifest, tokens: number): number {
  const { layers, heads, headWidth } = architecture;
  const linear = Object.entries(matrices)
    .filter(([name]) => /^\d/.test(name))
    .reduce((sum, [, { outputs, inputs, bits }]) => sum + outputs * inputs * COST[bits], 0);
  return (tokens * (linear + COST.attention * layers * heads * headWidth * tokens)) / 1e9;
}

/** The largest that is read ahead in time and `fits` the memory. */
export async function autoContextSize(
  manifest: Manifest,
  machine: Machine,
  fits: (size: number) => boolean,
): Promise<number> {
  const { prefillMsPerBillion } = await machineSpeed(machine);
  const isQuick = (size: number): boolean => prefillMsPerBillion * prefillCost(manifest, size) <= READ_AHEAD_MS;
  return CONTEXT_SIZES.findLast((size) => isQuick(size) && fits(size)) ?? CONTEXT_SIZES[0];
}
