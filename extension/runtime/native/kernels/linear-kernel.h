// The linear layer's kernels, over an instruction set's `Dot<BITS>`:
//
//   Dot(groups)                  takes a block's weights as 8 groups, each with 4 unsigned inputs of all 16 outputs
//   Dot::add<FIRST, END>(dots, sums, rows)
//                                adds (weight - Dot::OFFSET) * value over those groups to `sums[row][column]`
//   Dot::ROWS, Dot::COLUMNS      the most to add at once: enough to hide the instructions' latency
//   Dot::TAKES_WHOLE_BYTES       whether weights of any bits may be moved up to a zero point of 128
#pragma once

#include "vectors.h"

namespace foredraft {
namespace {

constexpr size_t GROUPS = BLOCK / 4;
/** Far enough ahead to hide the memory's latency and the next page's address translation. */
constexpr size_t PREFETCH_BYTES = 8192;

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
    const float inverse = peak > TINY ? 127 / peak : 0;
    const auto levels =
        __builtin_bit_cast(Vector<uint32_t, BLOCK>, values * inverse + ROUNDER) - __builtin_bit_cast(uint32_t, ROUNDER);
    store(target.values, __builtin_convertvector(levels, Vector<uint8_t, BLOCK>));
    target.scale = peak / 127;
    target.sum = static_cast<float>(static_cast<int32_t>(__builtin_reduce_add(levels)));
    target.halfSum = static_cast<float>(static_cast<int32_t>(__builtin_reduce_add(levels.lo)));
    target.centredStart = ROUNDER - CENTRE * target.sum;
  }
}

template <int BITS>
INLINE Groups unpack(const uint8_t* block) {
  const auto vectorAt = [&](size_t index)
                            __attribute__((always_inline)) { return load<Quads>(block + index * sizeof(Quads)); };
  Groups groups;
#pragma unroll
  for (size_t group = 0; group < GROUPS; group++) {
    groups.at[group] = BITS == 8        ? vectorAt(group)
                       : group % 2 == 0 ? vectorAt(group / 2) & 15
                                        : vectorAt(group / 2) >> 4;
    if constexpr (BITS == 5 || BITS == 6) {
      // Whole lanes are shifted, since x86 has no shift of bytes.
      const size_t first = group * (BITS - 4);
      const auto high = __builtin_bit_cast(Vector<uint32_t>, vectorAt(GROUPS / 2 + first / 8));
      const auto bit = static_cast<uint32_t>(first % 8);
      groups.at[group] |=
          __builtin_bit_cast(Quads, bit < 4 ? high << (4 - bit) : high >> (bit - 4)) & (BITS == 5 ? 16 : 48);
    }
  }
  return groups;
}

template <int BITS>
INLINE Ints zeroPoints(const uint8_t* block) {
  if constexpr (BITS == 8) return CENTRE;
  const auto bytes = load<Vector<uint8_t, LANES / 2>>(block + valueBytes(BITS) + LANES * sizeof(uint16_t));
  Vector<uint8_t> zeros;
  zeros.lo = bytes & 15;
  zeros.hi = bytes >> 4;
  return convert<int32_t>(zeros);
}

/** Gives every output the same zero point. That saves a product for each row, which would else take the outputs' own
 * off. */
INLINE Groups centred(Groups groups, Ints zeroPoints) {
  const auto rise = __builtin_bit_cast(Quads, __builtin_bit_cast(Vector<uint32_t>, CENTRE - zeroPoints) * 0x01010101U);
#pragma unroll
  for (size_t group = 0; group < GROUPS; group++) groups.at[group] += rise;
  return groups;
}

template <Format FORMAT>
INLINE Floats factorOf(const uint8_t* block, const uint8_t* factors, size_t index) {
  const Floats shared = convert<float>(load<Vector<_Float16>>(factors + index * FACTOR_BYTES / 2));
  if constexpr (FORMAT.superBlock == 1) return shared;
  return shared *
         convert<float>(convert<int32_t>(load<Vector<int8_t>>(block + valueBytes(FORMAT.bits) + index * LANES)));
}

/** The blocks that some columns have for the same inputs, unpacked once for all the rows. */
template <typename Dot, Format FORMAT>
class Blocks {
  static constexpr size_t COLUMNS = Dot::COLUMNS;
  static constexpr int BITS = FORMAT.bits;
  static constexpr bool HAS_ZERO_POINTS = FORMAT.superBlock == 0;
  static constexpr bool IS_CENTRED = HAS_ZERO_POINTS && Dot::TAKES_WHOLE_BYTES;
  static constexpr bool HAS_HALVES = BITS == 6;

 public:
  INLINE Blocks(const uint8_t* bytes, const uint8_t* factors) {
#pragma unroll
    for (size_t column = 0; column < COLUMNS; column++, bytes += blockBytes(FORMAT)) {
      const Groups groups = unpack<BITS>(bytes);
      dots[column] = Dot{IS_CENTRED ? centred(groups, zeroPoints<BITS>(bytes)) : groups};
      if constexpr (HAS_ZERO_POINTS) {
        scales[column] = convert<float>(convert<int32_t>(load<Vector<uint16_t>>(bytes + valueBytes(BITS))));
        seconds[column] = convert<float>(Dot::OFFSET - zeroPoints<BITS>(bytes));
      } else {
        scales[column] = factorOf<FORMAT>(bytes, factors + column * FACTOR_BYTES, 0);
        seconds[column] = factorOf<FORMAT>(bytes, factors + column * FACTOR_BYTES, 1);
      }
    }
  }

  /**
   * Integers that are added to the bits of ROUNDER add to its value. So a sum that starts from there is a float with no
   * conversion, and the product with its scale takes ROUNDER off again, exactly.
   */
  template <size_t ROWS>
  INLINE void add(const RoundedBlock* inputs, float* outputs) const {
    Ints sums[ROWS][COLUMNS];
    Ints laterSums[ROWS][COLUMNS];
#pragma unroll
    for (size_t i = 0; i < ROWS * COLUMNS; i++) {
      const RoundedBlock& input = inputs[i / COLUMNS];
      const Floats start = IS_CENTRED        ? Floats(input.centredStart)
                           : HAS_ZERO_POINTS ? multiplyAdd(seconds[i % COLUMNS], Floats(input.sum), Floats(ROUNDER))
                           : HAS_HALVES      ? Floats(ROUNDER - SIX_BIT_ZERO * input.halfSum)
                                             : Floats(ROUNDER);
      sums[i / COLUMNS][i % COLUMNS] = __builtin_bit_cast(Ints, start);
      laterSums[i / COLUMNS][i % COLUMNS] =
          __builtin_bit_cast(Ints, Floats(ROUNDER - SIX_BIT_ZERO * (input.sum - input.halfSum)));
    }
    Dot::template add<0, HAS_HALVES ? GROUPS / 2 : GROUPS>(dots, sums, inputs);
    if constexpr (HAS_HALVES) Dot::template add<GROUPS / 2, GROUPS>(dots, laterSums, inputs);
#pragma unroll
    for (size_t row = 0; row < ROWS; row++) {
      const Floats inputScale = inputs[row].scale;
      const Floats inputSum = inputs[row].sum;
#pragma unroll
      for (size_t column = 0; column < COLUMNS; column++) {
        const Floats scale = scales[column];
        Floats scaled = multiplyAdd(__builtin_bit_cast(Floats, sums[row][column]), scale, scale * -ROUNDER);
        if constexpr (!HAS_ZERO_POINTS) {
          const Floats second = HAS_HALVES ? __builtin_bit_cast(Floats, laterSums[row][column]) - ROUNDER : inputSum;
          scaled = multiplyAdd(second, seconds[column], scaled);
        }
        float* totals = outputs + row * TILE + column * LANES;
        store(totals, multiplyAdd(scaled, inputScale, load<Floats>(totals)));
      }
    }
  }

 private:
  Dot dots[COLUMNS];
  Floats scales[COLUMNS];
  /** The second factors, or what the zero points add to each level. */
  Floats seconds[COLUMNS];
};

/** The rows go in full runs, and then `REST` more. Their sums stay in the first-level cache, so any number will do. */
template <typename Dot, Format FORMAT, size_t REST = Dot::ROWS>
void addRoundedBlocks(const TileProduct& product) {
  const size_t rows = product.rows;
  if constexpr (REST > 1)
    if (rows % Dot::ROWS != REST % Dot::ROWS) return addRoundedBlocks<Dot, FORMAT, REST - 1>(product);
  constexpr size_t STEP = Dot::COLUMNS * blockBytes(FORMAT);
  const auto* inputs = static_cast<const RoundedBlock*>(product.inputs);
  const uint8_t* bytes = product.tile + sizeof(TileHeader);
  const uint8_t* factors = bytes;
  float* const outputs = product.outputs;
  for (size_t block = 0, count = product.blocks; block < count; block++, inputs += rows) {
    if constexpr (FORMAT.superBlock > 0) {
      if (block % FORMAT.superBlock == 0) {
        prefetch<TILE_COLUMNS * FACTOR_BYTES>(factors = bytes, PREFETCH_BYTES);
        bytes += TILE_COLUMNS * FACTOR_BYTES;
      }
    }
#pragma nounroll
    for (size_t column = 0; column < TILE_COLUMNS; column += Dot::COLUMNS, bytes += STEP) {
      prefetch<STEP>(bytes, PREFETCH_BYTES);
      const Blocks<Dot, FORMAT> blocks(bytes, factors + column * FACTOR_BYTES);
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
  for (size_t index = 0; index < product.blocks * TILE_COLUMNS; index++, block += valueBytes(32)) {
    prefetch<valueBytes(32)>(block, PREFETCH_BYTES);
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

template <template <int> typename Dot, size_t INDEX = sizeof(FORMATS) / sizeof(Format) - 1>
void addBlocks(const TileProduct& product) {
  constexpr Format FORMAT = FORMATS[INDEX];
  if constexpr (FORMAT.bits == 32) addExactBlocks(product);
  else if (product.format.bits == FORMAT.bits && product.format.superBlock == FORMAT.superBlock)
    addRoundedBlocks<Dot<FORMAT.bits>, FORMAT>(product);
  else addBlocks<Dot, INDEX - 1>(product);
}

template <template <int> typename Dot>
void multiply(const TileProduct& product) {
  __builtin_memset(product.outputs, 0, product.rows * TILE * sizeof(float));
  addBlocks<Dot>(product);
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
