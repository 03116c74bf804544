#include "x86.h"

namespace foredraft {
namespace {

struct Bytes {
  using Register = __m256i;
  static INLINE Shorts pairProducts(Quads weights, Quads values) {
    return inRegisters<Shorts, __m256i>([](__m256i a, __m256i b) { return _mm256_maddubs_epi16(a, b); }, weights,
                                        values);
  }
  static INLINE Ints widen(Shorts sums, Shorts factors) {
    return inRegisters<Ints, __m256i>([](__m256i a, __m256i b) { return _mm256_madd_epi16(a, b); }, sums, factors);
  }
};

template <int BITS>
using Dot = WideningDot<Bytes, BITS>;

}  // namespace

const Kernels AVX2 = kernelsOver<Dot, WideningPairs<Bytes, 4>>("AVX2");

}  // namespace foredraft
