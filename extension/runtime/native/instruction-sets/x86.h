// The two ways to a dot product on x86, over a layer `Bytes` that gives the instructions for its register width.
#pragma once

#include <immintrin.h>

#include "../kernels/generic.h"

namespace foredraft {
namespace {

using Shorts = Vector<uint16_t, 2 * LANES>;

/** A group's four inputs, in every lane. */
INLINE Quads broadcastGroup(const int8_t* values, size_t group) {
  return __builtin_bit_cast(Quads, Ints(load<int32_t>(values + 4 * group)));
}

/** Applies an instruction to as many registers as 16 lanes take. */
template <typename Result, typename Register, typename Instruction, typename... Operands>
INLINE Result inRegisters(Instruction instruction, Operands... operands) {
  constexpr size_t COUNT = sizeof(Result) / sizeof(Register);
  struct Registers {
    Register at[COUNT];
  };
  Registers result;
#pragma unroll
  for (size_t i = 0; i < COUNT; i++) result.at[i] = instruction(__builtin_bit_cast(Registers, operands).at[i]...);
  return __builtin_bit_cast(Result, result);
}

/** With VNNI, one instruction adds four products to each lane. */
template <typename Bytes, int BITS>
struct FusedDot {
  static constexpr int OFFSET = 0;
  static constexpr size_t COLUMNS = Bytes::COLUMNS;
  static constexpr size_t ROWS = Bytes::ROWS;
  Groups groups;

  template <size_t COUNT>
  static INLINE void add(const FusedDot* dots, Ints (&sums)[COUNT][COLUMNS], const RoundedBlock* rows) {
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++) {
#pragma unroll
      for (size_t row = 0; row < COUNT; row++) {
        const Quads values = broadcastGroup(rows[row].values, group);
#pragma unroll
        for (size_t column = 0; column < COLUMNS; column++)
          sums[row][column] = Bytes::addProducts(sums[row][column], dots[column].groups.at[group], values);
      }
    }
  }
};

/**
 * Without it, products are added in 16 bits. Those hold a whole block of 4-bit weights (16 x 15 x 127), so an 8-bit
 * weight is taken as two halves.
 */
template <typename Bytes, int BITS>
struct WideningDot {
  static constexpr int OFFSET = 0;
  static constexpr size_t COLUMNS = 1;
  static constexpr size_t ROWS = 2;
  static constexpr size_t HALVES = BITS / 4;
  Groups halves[HALVES];

  WideningDot() = default;
  INLINE explicit WideningDot(const Groups& groups) {
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++) {
      halves[0].at[group] = groups.at[group] & 15;
      if constexpr (HALVES == 2) halves[1].at[group] = groups.at[group] >> 4;
    }
  }

  template <size_t COUNT>
  static INLINE void add(const WideningDot* dot, Ints (&sums)[COUNT][1], const RoundedBlock* rows) {
#pragma unroll
    for (size_t row = 0; row < COUNT; row++) {
      Shorts pairs[HALVES] = {};
#pragma unroll
      for (size_t group = 0; group < GROUPS; group++) {
#pragma unroll
        for (size_t half = 0; half < HALVES; half++)
          pairs[half] += Bytes::pairProducts(dot->halves[half].at[group], broadcastGroup(rows[row].values, group));
      }
      sums[row][0] += Bytes::widen(pairs[0], 1);
      if constexpr (HALVES == 2) sums[row][0] += Bytes::widen(pairs[1], 16);
    }
  }
};

}  // namespace
}  // namespace foredraft
