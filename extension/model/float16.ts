let halves: Float32Array | undefined;

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

/** Every float16, by its bits. */
export function halfValues(): Float32Array {
  return (halves ??= Float32Array.from({ length: 1 << 16 }, (_, bits) => halfValue(bits)));
}

/** The bits of twice a float16. The largest ones give infinity. */
export function doubledHalf(bits: number): number {
  const size = bits & 0x7fff;
  return (bits & 0x8000) | (size < 0x400 ? 2 * size : Math.min(0x7c00, size + 0x400));
}
