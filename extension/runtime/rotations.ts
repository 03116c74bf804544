import type { Architecture } from '../model/architecture';

/** The cosines and the sines of a position's rotary angles: [headWidth / 2] each. */
export function rotationAt({ ropeFrequencies }: Architecture, position: number): { cos: number[]; sin: number[] } {
  const angles = ropeFrequencies.map((frequency) => Math.fround(position * frequency)); // as transformers rounds them
  return { cos: angles.map(Math.cos), sin: angles.map(Math.sin) };
}
