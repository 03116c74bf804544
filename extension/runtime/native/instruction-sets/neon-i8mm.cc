#include "neon.h"

namespace foredraft {
namespace {

/** `smmla` multiplies 8 inputs of two rows by 8 inputs of two outputs. A row left over goes to `sdot`. */
template <int BITS>
struct MatrixDot : NeonDot<BITS> {
  using NeonDot<BITS>::NeonDot;
  static constexpr size_t ROWS = 2;

  template <size_t FIRST, size_t END>
  static INLINE void add(const MatrixDot* dot, Ints (&sums)[1][1], const RoundedBlock* inputs) {
    NeonDot<BITS>::template add<FIRST, END>(dot, sums, inputs);
  }

  template <size_t FIRST, size_t END>
  static INLINE void add(const MatrixDot* dot, Ints (&sums)[2][1], const RoundedBlock* inputs) {
    Quarters firstSums;
    Quarters secondSums;
#pragma unroll
    for (size_t i = 0; i < QUARTERS; i++) {
      // Outputs 0 and 1 of this quarter, and 2 and 3. Each holds the first row's two sums, then the second's.
      int32x4_t low = vdupq_n_s32(0);
      int32x4_t high = vdupq_n_s32(0);
#pragma unroll
      for (size_t group = FIRST; group < END; group += 2) {
        const int8x16_t rows =
            vcombine_s8(vld1_s8(inputs[0].values + 4 * group), vld1_s8(inputs[1].values + 4 * group));
        const int32x4x2_t outputs = vzipq_s32(vreinterpretq_s32_s8(dot->weights[group].val[i]),
                                              vreinterpretq_s32_s8(dot->weights[group + 1].val[i]));
        low = vmmlaq_s32(low, rows, vreinterpretq_s8_s32(outputs.val[0]));
        high = vmmlaq_s32(high, rows, vreinterpretq_s8_s32(outputs.val[1]));
      }
      firstSums.at[i] = vcombine_s32(vget_low_s32(low), vget_low_s32(high));
      secondSums.at[i] = vcombine_s32(vget_high_s32(low), vget_high_s32(high));
    }
    sums[0][0] += __builtin_bit_cast(Ints, firstSums);
    sums[1][0] += __builtin_bit_cast(Ints, secondSums);
  }
};

}  // namespace

const Kernels NEON_I8MM = kernelsOver<MatrixDot, NeonPairs>("NEON i8mm");

}  // namespace foredraft
