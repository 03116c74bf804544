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
  Groups groups;

  INLINE Ints operator()(const int8_t* values) const {
    Ints sums = 0;
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++)
      sums = Bytes::addProducts(sums, groups.at[group], broadcastGroup(values, group));
    return sums;
  }
};

/**
 * Without it, products are added in 16 bits. Those hold a whole block of 4-bit weights (16 x 15 x 127), so an 8-bit
 * weight is taken as two halves.
 */
template <typename Bytes, int BITS>
struct WideningDot {
  static constexpr int OFFSET = 0;
  static constexpr size_t HALVES = BITS / 4;
  Groups halves[HALVES];

  INLINE explicit WideningDot(const Groups& groups) {
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++) {
      halves[0].at[group] = groups.at[group] & 15;
      if constexpr (HALVES == 2) halves[1].at[group] = groups.at[group] >> 4;
    }
  }

  INLINE Ints operator()(const int8_t* values) const {
    Shorts sums[HALVES] = {};
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++) {
#pragma unroll
      for (size_t half = 0; half < HALVES; half++)
        sums[half] += Bytes::pairProducts(halves[half].at[group], broadcastGroup(values, group));
    }
    if constexpr (HALVES == 1) return Bytes::widen(sums[0], 1);
    else return Bytes::widen(sums[0], 1) + Bytes::widen(sums[1], 16);
  }
};

}  // namespace
}  // namespace foredraft
