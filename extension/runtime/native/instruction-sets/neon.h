#pragma once

#include <arm_neon.h>

#include "../kernels/generic.h"

namespace foredraft {
namespace {

/** Registers that 16 lanes take. */
constexpr size_t QUARTERS = 4;

struct Quarters {
  int32x4_t at[QUARTERS];
};

/** `sdot` takes signed weights, so 8-bit ones are moved down by 128. */
template <int BITS>
struct NeonDot {
  static constexpr int OFFSET = BITS == 8 ? 128 : 0;
  static constexpr bool TAKES_WHOLE_BYTES = false;
  static constexpr size_t COLUMNS = 1;
  /** The best of 2 to 5 in llvm-mca's models of Apple's and Neoverse cores. */
  static constexpr size_t ROWS = 3;
  int8x16x4_t weights[GROUPS];

  NeonDot() = default;
  INLINE explicit NeonDot(const Groups& groups) {
#pragma unroll
    for (size_t group = 0; group < GROUPS; group++)
      weights[group] = __builtin_bit_cast(int8x16x4_t, groups.at[group] ^ static_cast<uint8_t>(OFFSET));
  }

  template <size_t FIRST, size_t END, size_t COUNT>
  static INLINE void add(const NeonDot* dot, Ints (&sums)[COUNT][1], const RoundedBlock* rows) {
#pragma unroll
    for (size_t row = 0; row < COUNT; row++)
      sums[row][0] = dot->template addRow<FIRST, END>(sums[row][0], rows[row].values);
  }

  template <size_t FIRST, size_t END>
  INLINE Ints addRow(Ints start, const int8_t* values) const {
    auto sums = __builtin_bit_cast(Quarters, start);
#pragma unroll
    for (size_t group = FIRST; group < END; group += 4) {
      const int8x16_t inputs = vld1q_s8(values + 4 * group);
#pragma unroll
      for (size_t i = 0; i < QUARTERS; i++) {
        sums.at[i] = vdotq_laneq_s32(sums.at[i], weights[group].val[i], inputs, 0);
        sums.at[i] = vdotq_laneq_s32(sums.at[i], weights[group + 1].val[i], inputs, 1);
        sums.at[i] = vdotq_laneq_s32(sums.at[i], weights[group + 2].val[i], inputs, 2);
        sums.at[i] = vdotq_laneq_s32(sums.at[i], weights[group + 3].val[i], inputs, 3);
      }
    }
    return __builtin_bit_cast(Ints, sums);
  }
};

struct NeonPairs {
  static constexpr size_t SUMS = 4;
  /** It compiles to `smlal`. */
  static INLINE Ints addPairs(Ints sums, Pairs stored, const int16_t* pair) {
    return sums + convert<int32_t>(stored.even) * Ints(load<int16_t>(pair)) +
           convert<int32_t>(stored.odd) * Ints(load<int16_t>(pair + 1));
  }
};

}  // namespace
}  // namespace foredraft
