import { addon, type InputProfile, type QuantizedRows } from '../../runtime/native/addon';
import { Scratch } from '../../runtime/scratch';

/** Rows of a matrix, [count, inputs], and how to store them. 4 bits need a `profile`. */
export interface Quantizing {
  rows: Float32Array;
  inputs: number;
  bits: 4 | 8;
  block: number;
  profile?: InputProfile;
}

/** With an instruction set, the addon does the arithmetic of this file, several times faster. */
export function quantize(job: Quantizing, instructionSet?: string, scratch = new Scratch()): QuantizedRows {
  const { rows, inputs, bits, block, profile } = job;
  const count = rows.length / inputs;
  const blocks = Math.ceil(inputs / block);
  const quantized: QuantizedRows = {
    values: scratch.array('values', Uint8Array, (count * blocks * block * bits) / 8).fill(0),
    scales: scratch.array('scales', Float32Array, count * blocks),
    ...(bits === 4 && {
      zeros: scratch.array('zeros', Uint8Array, count * Math.ceil(blocks / 2)).fill(0),
      lostMean: new Float32Array(count),
    }),
  };
  if (instructionSet) addon().quantize(instructionSet, { ...job, ...profile, ...quantized });
  else if (bits === 8) quantize8(job, quantized);
  else quantize4(job, quantized as Required<QuantizedRows>);
  return quantized;
}

/** Symmetric 8-bit blocks. */
function quantize8({ rows, inputs, block }: Quantizing, { values, scales }: QuantizedRows): void {
  const blocks = Math.ceil(inputs / block);
  values.fill(128);
  for (let index = 0; index < scales.length; index++) {
    const column = (index % blocks) * block;
    const start = Math.floor(index / blocks) * inputs + column;
    const length = Math.min(block, inputs - column);
    let largest = 0;
    for (let i = 0; i < length; i++) {
      const size = Math.abs(rows[start + i]);
      if (size > largest) largest = size;
    }
    scales[index] = largest / 127;
    const inverse = largest > 0 ? 127 / largest : 0;
    for (let i = 0; i < length; i++) values[index * block + i] = (rows[start + i] * inverse + 128.5) | 0;
  }
}

/** The steps tried for a block, as shares of the step that spans it from least to greatest. Below 1 clips. */
const STEP_SHARES = [1.02, 0.985, 0.95, 0.915, 0.87];

function level(value: number, inverseStep: number, zeroAndHalf: number): number {
  const rounded = (value * inverseStep + zeroAndHalf) | 0;
  return rounded < 0 ? 0 : rounded > 15 ? 15 : rounded;
}

/**
 * 4-bit blocks with a zero point. Each block takes the step and zero point that change the row's output least,
 * judged by how much each input varies.
 */
function quantize4({ rows, inputs, block, profile }: Quantizing, quantized: Required<QuantizedRows>): void {
  const { mean, variance } = profile!;
  const { values, scales, zeros, lostMean } = quantized;
  const blocks = Math.ceil(inputs / block);
  const zeroBytes = Math.ceil(blocks / 2);
  for (let index = 0; index < scales.length; index++) {
    const row = Math.floor(index / blocks);
    const column = (index % blocks) * block;
    const start = row * inputs + column;
    const length = Math.min(block, inputs - column);
    let least = 0;
    let greatest = 0;
    for (let i = 0; i < length; i++) {
      const value = rows[start + i];
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
    let bestFit = -1;
    let inverseStep = 0;
    let zero = 0;
    let scale = 0;
    for (let trial = 0; trial < STEP_SHARES.length && greatest > least; trial++) {
      const inverse = 15 / (STEP_SHARES[trial] * (greatest - least));
      const trialZero = level(-(least + greatest) / 2, inverse, 8);
      let cross = 0;
      let square = 0;
      for (let i = 0; i < length; i++) {
        const value = rows[start + i];
        const steps = level(value, inverse, trialZero + 0.5) - trialZero;
        const weighted = variance[column + i] * steps;
        cross += weighted * value;
        square += weighted * steps;
      }
      // With the least-squares scale cross / square, the error is a constant less cross² / square.
      const fit = square > 0 ? (cross * cross) / square : 0;
      if (fit <= bestFit) continue;
      bestFit = fit;
      inverseStep = inverse;
      zero = trialZero;
      scale = square > 0 ? cross / square : 1 / inverse;
    }
    scales[index] = scale;
    zeros[row * zeroBytes + ((index % blocks) >> 1)] |= zero << (((index % blocks) & 1) * 4);
    const firstByte = (index * block) / 2;
    let lost = 0;
    for (let i = 0; i < length; i++) {
      const stored = level(rows[start + i], inverseStep, zero + 0.5);
      values[firstByte + (i >> 1)] |= stored << ((i & 1) * 4);
      lost += (rows[start + i] - (stored - zero) * scale) * mean[column + i];
    }
    lostMean[row] += lost;
  }
}
