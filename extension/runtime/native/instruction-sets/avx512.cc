#include "x86.h"

namespace foredraft {
namespace {

struct Bytes {
  using Register = __m512i;
  static INLINE Shorts pairProducts(Quads weights, Quads values) {
    return inRegisters<Shorts, __m512i>([](__m512i a, __m512i b) { return _mm512_maddubs_epi16(a, b); }, weights,
                                        values);
  }
  static INLINE Ints widen(Shorts sums, Shorts factors) {
    return inRegisters<Ints, __m512i>([](__m512i a, __m512i b) { return _mm512_madd_epi16(a, b); }, sums, factors);
  }
};

template <int BITS>
using Dot = WideningDot<Bytes, BITS>;

}  // namespace

const Kernels AVX512 = kernelsOver<Dot, WideningPairs<Bytes, 16>>("AVX-512");

}  // namespace foredraft
