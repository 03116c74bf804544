import type { Architecture } from '../../model/architecture';
import type { InputProfile } from '../../runtime/native/addon';
import type { LayerProfile } from './calibrate';

/** Inputs divided by `scales` and weights multiplied by them give the same product. `profile` is of the divided inputs. */
export interface Balance {
  scales: Float32Array;
  profile: InputProfile;
}
export type LayerBalance = Record<'attentionInput' | 'attended' | 'mlpInput' | 'gated', Balance>;

/** The power of a channel's spread that moves into the weights. */
const STRENGTH = 0.5;
/** Calibration text is short, so no channel counts as quieter than this share of the median variance. */
const QUIETEST = 0.3;
/** Room in an int8 cache for values larger than calibration saw. */
const CACHE_HEADROOM = 1.25;

/**
 * Activation-aware scaling, as in AWQ: weights that meet large inputs are enlarged, so that rounding
 * costs them less, and the inputs, which are rounded to 8 bits at run time, lose their outliers.
 * Channels of the same `group` get one scale.
 */
function balance({ mean, variance }: InputProfile, group = (channel: number): number => channel): Balance {
  const floor = QUIETEST * variance.toSorted()[variance.length >> 1] || 1;
  const floored = variance.map((value) => value + floor);
  const grouped = new Float32Array(variance.length);
  floored.forEach((value, channel) => (grouped[group(channel)] += value / floor));
  const scales = variance.map((_, channel) => grouped[group(channel)] ** (STRENGTH / 2));
  return {
    scales,
    profile: {
      mean: mean.map((value, i) => value / scales[i]),
      variance: floored.map((value, i) => value / scales[i] ** 2),
    },
  };
}

/** The channel of v that an attention output channel is mixed from. */
function valueChannel({ heads, kvHeads, headWidth }: Architecture, channel: number): number {
  return Math.floor(channel / headWidth / (heads / kvHeads)) * headWidth + (channel % headWidth);
}

export function balanceLayer(architecture: Architecture, profile: LayerProfile): LayerBalance {
  return {
    attentionInput: balance(profile.attentionInput),
    attended: balance(profile.attended, (channel) => valueChannel(architecture, channel)),
    mlpInput: balance(profile.mlpInput),
    gated: balance(profile.gated),
  };
}

/** What the rows of v are divided by, so that attention's output is divided by its scales. */
export function valueScales(architecture: Architecture, attended: Balance): Float32Array {
  const scales = new Float32Array(architecture.kvHeads * architecture.headWidth);
  attended.scales.forEach((scale, channel) => (scales[valueChannel(architecture, channel)] = scale));
  return scales;
}

/** The step of each channel in an int8 cache. Rotation mixes a key's channel with the one half a head away. */
export function cacheScales(
  { headWidth }: Architecture,
  { keyPeaks, valuePeaks }: LayerProfile,
  valueRowScales: Float32Array,
): Record<'keys' | 'values', Float32Array> {
  const step = (peak: number): number => (peak * CACHE_HEADROOM) / 127 || 1;
  const partner = (channel: number): number =>
    channel + (channel % headWidth < headWidth / 2 ? 1 : -1) * (headWidth / 2);
  return {
    keys: keyPeaks.map((peak, channel) => step(Math.hypot(peak, keyPeaks[partner(channel)]))),
    values: valuePeaks.map((peak, channel) => step(peak / valueRowScales[channel])),
  };
}
