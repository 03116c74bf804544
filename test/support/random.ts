/** A seeded source of randomness, so that a failing property test can be run again. */
export function seeded(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(next() * limit);
  return {
    next,
    below,
    pick: <T>(items: ArrayLike<T>) => items[below(items.length)],
    tokens: (count: number, vocabulary: number) => Array.from({ length: count }, () => below(vocabulary)),
  };
}
