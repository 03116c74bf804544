// The linear layer's kernels, over an instruction set's `Dot<BITS>`:
//
//   Dot(groups)                  takes a block's weights as 8 groups, each with 4 unsigned inputs of all 16 outputs
//   Dot::add(dots, sums, rows)   adds (weight - Dot::OFFSET) * value over the block's 32 inputs to `sums[row][column]`
//   Dot::ROWS, Dot::COLUMNS      the most to add at once: enough to hide the instructions' latency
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

/** The blocks that some columns have for the same inputs, unpacked once for all the rows. */
template <typename Dot, int BITS>
class Blocks {
  static constexpr size_t COLUMNS = Dot::COLUMNS;

 public:
  INLINE explicit Blocks(const uint8_t* bytes) {
#pragma unroll
    for (size_t column = 0; column < COLUMNS; column++, bytes += blockBytes(BITS)) {
      dots[column] = Dot{unpack<BITS>(bytes)};
      scales[column] = convert<float>(convert<int32_t>(load<Vector<uint16_t>>(bytes + valueBytes(BITS))));
      offsets[column] = static_cast<float>(Dot::OFFSET) - zeroPoints<BITS>(bytes);
    }
  }

  /**
   * Integers that are added to the bits of ROUNDER add to its value. So a sum that starts from there is a float with no
   * conversion, and the product with its scale takes ROUNDER off again, exactly.
   */
  template <size_t ROWS>
  INLINE void add(const RoundedBlock* inputs, float* outputs) const {
    Ints sums[ROWS][COLUMNS];
#pragma unroll
    for (size_t i = 0; i < ROWS * COLUMNS; i++) {
      const Floats start = multiplyAdd(offsets[i % COLUMNS], Floats(inputs[i / COLUMNS].sum), Floats(ROUNDER));
      sums[i / COLUMNS][i % COLUMNS] = __builtin_bit_cast(Ints, start);
    }
    Dot::add(dots, sums, inputs);
#pragma unroll
    for (size_t row = 0; row < ROWS; row++) {
      const Floats inputScale = inputs[row].scale;
#pragma unroll
      for (size_t column = 0; column < COLUMNS; column++) {
        const Floats scale = scales[column];
        const Floats scaled = multiplyAdd(__builtin_bit_cast(Floats, sums[row][column]), scale, scale * -ROUNDER);
        float* totals = outputs + row * TILE + column * LANES;
        store(totals, multiplyAdd(scaled, inputScale, load<Floats>(totals)));
      }
    }
  }

 private:
  Dot dots[COLUMNS];
  Floats scales[COLUMNS];
  Floats offsets[COLUMNS];
};

/** The rows go in full runs, and then `REST` more. Their sums stay in the first-level cache, so any number will do. */
template <typename Dot, int BITS, size_t REST = Dot::ROWS>
void addRoundedBlocks(const TileProduct& product) {
  const size_t rows = product.rows;
  if constexpr (REST > 1)
    if (rows % Dot::ROWS != REST % Dot::ROWS) return addRoundedBlocks<Dot, BITS, REST - 1>(product);
  const auto* inputs = static_cast<const RoundedBlock*>(product.inputs);
  const uint8_t* bytes = product.tile + sizeof(TileHeader);
  float* const outputs = product.outputs;
  for (size_t left = product.blocks; left > 0; left--, inputs += rows) {
#pragma nounroll
    for (size_t column = 0; column < TILE_COLUMNS; column += Dot::COLUMNS, bytes += Dot::COLUMNS * blockBytes(BITS)) {
      prefetch<Dot::COLUMNS * blockBytes(BITS)>(bytes, PREFETCH_BYTES);
      const Blocks<Dot, BITS> blocks(bytes);
      const RoundedBlock* row = inputs;
      float* totals = outputs + column * LANES;
#pragma nounroll
      for (; row < inputs + rows - REST; row += Dot::ROWS, totals += Dot::ROWS * TILE)
        blocks.template add<Dot::ROWS>(row, totals);
      blocks.template add<REST>(row, totals);
    }
  }
}

inline void addExactBlocks(const TileProduct& product) {
  const uint8_t* block = product.tile + sizeof(TileHeader);
  for (size_t index = 0; index < product.blocks * TILE_COLUMNS; index++, block += blockBytes(32)) {
    prefetch<blockBytes(32)>(block, PREFETCH_BYTES);
    const auto* inputs = static_cast<const ExactBlock*>(product.inputs) + index / TILE_COLUMNS * product.rows;
    for (size_t row = 0; row < product.rows; row++) {
      Floats parts[4] = {};
#pragma unroll
      for (size_t i = 0; i < BLOCK; i++) {
        const auto weights = load<Floats>(block + i * sizeof(Floats));
        parts[i % 4] = multiplyAdd(weights, Floats(inputs[row].values[i]), parts[i % 4]);
      }
      float* totals = product.outputs + row * TILE + index % TILE_COLUMNS * LANES;
      store(totals, load<Floats>(totals) + ((parts[0] + parts[1]) + (parts[2] + parts[3])));
    }
  }
}

template <template <int> typename Dot>
void multiply(const TileProduct& product) {
  __builtin_memset(product.outputs, 0, product.rows * TILE * sizeof(float));
  if (product.bits == 4) addRoundedBlocks<Dot<4>, 4>(product);
  else if (product.bits == 8) addRoundedBlocks<Dot<8>, 8>(product);
  else addExactBlocks(product);
  for (size_t i = 0; i < product.rows * TILE; i += LANES) {
    const uint8_t* header = product.tile + i % TILE * sizeof(float);
    const auto unit = load<Floats>(header + offsetof(TileHeader, unit));
    const auto bias = load<Floats>(header + offsetof(TileHeader, bias));
    store(product.outputs + i, multiplyAdd(load<Floats>(product.outputs + i), unit, bias));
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
