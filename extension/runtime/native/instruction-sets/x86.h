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

INLINE Ints broadcastPair(const int16_t* pair) { return load<int32_t>(pair); }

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
  static constexpr bool TAKES_WHOLE_BYTES = true;
  static constexpr size_t COLUMNS = Bytes::COLUMNS;
  static constexpr size_t ROWS = Bytes::ROWS;
  Groups groups;

  template <size_t FIRST, size_t END, size_t COUNT>
  static INLINE void add(const FusedDot* dots, Ints (&sums)[COUNT][COLUMNS], const RoundedBlock* rows) {
#pragma unroll
    for (size_t group = FIRST; group < END; group++) {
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

/** Keeps the compiler from regrouping a chain of sums, which takes more registers than AVX2 has. */
template <typename Register, typename Sums>
INLINE Sums pinned(Sums sums) {
  if constexpr (sizeof(Register) > sizeof(__m256i)) return sums;
  else
    return inRegisters<Sums, Register>(
        [](Register part) __attribute__((always_inline)) {
          __asm__ volatile("" : "+v"(part));
          return part;
        },
        sums);
}

/**
 * Without it, products are added in 16 bits. Those hold a whole block of 4-bit weights (16 x 15 x 127), and half as
 * many groups for each further bit. An 8-bit weight is taken as two halves.
 */
template <typename Bytes, int BITS>
struct WideningDot {
  static constexpr int OFFSET = 0;
  static constexpr bool TAKES_WHOLE_BYTES = false;
  static constexpr size_t COLUMNS = 1;
  static constexpr size_t HALVES = BITS == 8 ? 2 : 1;
  /** They share each load of the weights, and their sums fill half of AVX2's registers. */
  static constexpr size_t ROWS = 4;
  static constexpr size_t RUN = BITS == 8 ? GROUPS : GROUPS >> (BITS - 4);
  Groups halves[HALVES];

  WideningDot() = default;
  INLINE explicit WideningDot(const Groups& groups) {
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++) {
      halves[0].at[group] = HALVES == 2 ? groups.at[group] & 15 : groups.at[group];
      if constexpr (HALVES == 2) halves[1].at[group] = groups.at[group] >> 4;
    }
  }

  template <size_t FIRST, size_t END, size_t COUNT>
  static INLINE void add(const WideningDot* dot, Ints (&sums)[COUNT][1], const RoundedBlock* rows) {
#pragma unroll
    for (size_t part = 0; part < HALVES * (END - FIRST) / RUN; part++) {
      const size_t half = part % HALVES;
      const size_t first = FIRST + part / HALVES * RUN;
      Shorts pairs[COUNT] = {};
#pragma unroll
      for (size_t group = first; group < first + RUN; group++) {
#pragma unroll
        for (size_t row = 0; row < COUNT; row++) {
          const Shorts products =
              Bytes::pairProducts(dot->halves[half].at[group], broadcastGroup(rows[row].values, group));
          pairs[row] = pinned<typename Bytes::Register>(pairs[row] + products);
        }
      }
#pragma unroll
      for (size_t row = 0; row < COUNT; row++) sums[row][0] += Bytes::widen(pairs[row], half == 0 ? 1 : 16);
    }
  }
};

/** Attention's products without VNNI. */
template <typename Bytes, size_t COUNT>
struct WideningPairs {
  static constexpr size_t SUMS = COUNT;
  static INLINE Ints addPairs(Ints sums, Pairs stored, const int16_t* pair) {
    return pinned<typename Bytes::Register>(
        sums + Bytes::widen(__builtin_bit_cast(Shorts, stored), __builtin_bit_cast(Shorts, broadcastPair(pair))));
  }
};

}  // namespace
}  // namespace foredraft
