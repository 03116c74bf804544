// The linear layer's kernels, over an instruction set's `Dot<BITS>`:
//
//   Dot(groups)       takes a block's weights as 8 groups, each with 4 unsigned inputs of all 16 outputs
//   dot(values)       for each output, the sum of (weight - Dot::OFFSET) * value over the block's 32 signed inputs
//   dot.pair(a, b)    optional: the same for two rows, where that is faster than one after the other
#pragma once

#include "vectors.h"

namespace foredraft {
namespace {

constexpr size_t GROUPS = BLOCK / 4;
/** Far enough ahead to hide the memory's latency and the next page's address translation. */
constexpr size_t PREFETCH_BYTES = 4096;

struct Groups {
  Quads at[GROUPS];
};

struct DotPair {
  Ints first;
  Ints second;
};

inline float sumOfSquares(const float* values, size_t count) {
  Floats sums = 0;
  for (size_t i = 0; i < count; i += LANES)
    sums = multiplyAdd(load<Floats>(values + i), load<Floats>(values + i), sums);
  float total = 0;
  for (size_t lane = 0; lane < LANES; lane++) total += sums[lane];
  return total;
}

inline void round(const float* row, size_t blocks, RoundedBlock* rounded, size_t stride) {
  for (size_t block = 0; block < blocks; block++, row += BLOCK) {
    RoundedBlock& target = rounded[block * stride];
    const auto values = load<Vector<float, BLOCK>>(row);
    const auto sizes = __builtin_elementwise_abs(values);
    const float peak = largestOf(larger(sizes.lo, sizes.hi));
    const float inverse = peak > 1e-30F ? 127 / peak : 0;
    const auto levels =
        __builtin_bit_cast(Vector<uint32_t, BLOCK>, values * inverse + ROUNDER) - __builtin_bit_cast(uint32_t, ROUNDER);
    store(target.values, __builtin_convertvector(levels, Vector<uint8_t, BLOCK>));
    target.scale = peak / 127;
    target.sum = static_cast<float>(static_cast<int32_t>(__builtin_reduce_add(levels)));
  }
}

template <int BITS>
INLINE Groups unpack(const uint8_t* block) {
  Groups groups;
#pragma unroll
  for (size_t group = 0; group < GROUPS; group++) {
    const auto bytes = load<Quads>(block + group * BITS / 8 * sizeof(Quads));
    groups.at[group] = BITS == 8 ? bytes : group % 2 == 0 ? bytes & 15 : bytes >> 4;
  }
  return groups;
}

template <int BITS>
INLINE Floats zeroPoints(const uint8_t* block) {
  if constexpr (BITS == 8) return 128;
  const auto bytes = load<Vector<uint8_t, LANES / 2>>(block + valueBytes(BITS) + LANES * sizeof(uint16_t));
  Vector<uint8_t> zeros;
  zeros.lo = bytes & 15;
  zeros.hi = bytes >> 4;
  return convert<float>(convert<int32_t>(zeros));
}

/** Unpacks each block once, for all the rows. Their sums stay in the first-level cache, so any number of rows will do.
 */
template <template <int> typename Dot, int BITS>
INLINE void addRoundedBlocks(const TileProduct& product, size_t rows) {
  const auto* inputs = static_cast<const RoundedBlock*>(product.inputs);
  const uint8_t* block = product.tile + sizeof(TileHeader);
  float* const outputs = product.outputs;
  for (size_t left = product.blocks; left > 0; left--, block += blockBytes(BITS), inputs += rows) {
    prefetch<blockBytes(BITS)>(block, PREFETCH_BYTES);
    const Dot<BITS> dot(unpack<BITS>(block));
    const Floats scales = convert<float>(convert<int32_t>(load<Vector<uint16_t>>(block + valueBytes(BITS))));
    const Floats offsets = static_cast<float>(Dot<BITS>::OFFSET) - zeroPoints<BITS>(block);
    const auto add = [&](size_t row, Ints products) __attribute__((always_inline)) {
      // These are integers below 2^24, so taking the zero point off in floats is exact.
      const Floats centred = multiplyAdd(offsets, Floats(inputs[row].sum), convert<float>(products));
      float* sums = outputs + row * LANES;
      store(sums, multiplyAdd(centred, scales * inputs[row].scale, load<Floats>(sums)));
    };
    size_t row = 0;
    if constexpr (requires { dot.pair(nullptr, nullptr); }) {
      for (; row + 2 <= rows; row += 2) {
        const DotPair pair = dot.pair(inputs[row].values, inputs[row + 1].values);
        add(row, pair.first);
        add(row + 1, pair.second);
      }
    }
#pragma unroll 2
    for (; row < rows; row++) add(row, dot(inputs[row].values));
  }
}

inline void addExactBlocks(const TileProduct& product) {
  const auto* inputs = static_cast<const ExactBlock*>(product.inputs);
  const uint8_t* block = product.tile + sizeof(TileHeader);
  for (size_t left = product.blocks; left > 0; left--, block += blockBytes(32)) {
    prefetch<blockBytes(32)>(block, PREFETCH_BYTES);
    for (size_t row = 0; row < product.rows; row++, inputs++) {
      Floats parts[4] = {};
#pragma unroll
      for (size_t i = 0; i < BLOCK; i++)
        parts[i % 4] = multiplyAdd(load<Floats>(block + i * sizeof(Floats)), Floats(inputs->values[i]), parts[i % 4]);
      float* sums = product.outputs + row * LANES;
      store(sums, load<Floats>(sums) + ((parts[0] + parts[1]) + (parts[2] + parts[3])));
    }
  }
}

template <template <int> typename Dot, int BITS>
void addBlocks(const TileProduct& product) {
  // With one row known at compile time, nothing is prepared for a second.
  if (product.rows == 1) addRoundedBlocks<Dot, BITS>(product, 1);
  else addRoundedBlocks<Dot, BITS>(product, product.rows);
}

template <template <int> typename Dot>
void multiply(const TileProduct& product) {
  for (size_t row = 0; row < product.rows; row++) store(product.outputs + row * LANES, Floats(0));
  if (product.bits == 4) addBlocks<Dot, 4>(product);
  else if (product.bits == 8) addBlocks<Dot, 8>(product);
  else addExactBlocks(product);
  const auto unit = load<Floats>(product.tile + offsetof(TileHeader, unit));
  const auto bias = load<Floats>(product.tile + offsetof(TileHeader, bias));
  for (size_t row = 0; row < product.rows; row++) {
    float* sums = product.outputs + row * LANES;
    store(sums, multiplyAdd(load<Floats>(sums), unit, bias));
  }
}

inline void gate(float* gates, const float* ups, size_t count) {
  for (size_t i = 0; i < count; i += LANES) {
    const auto values = load<Floats>(gates + i);
    store(gates + i, values / (1 + exponent(-values)) * load<Floats>(ups + i));
  }
}

}  // namespace
}  // namespace foredraft
