#include "x86.h"

namespace foredraft {
namespace {

struct Bytes {
  static INLINE Ints addProducts(Ints sums, Quads weights, Quads values) {
    return inRegisters<Ints, __m512i>([](__m512i s, __m512i a, __m512i b) { return _mm512_dpbusd_epi32(s, a, b); },
                                      sums, weights, values);
  }
};

template <int BITS>
using Dot = FusedDot<Bytes, BITS>;

}  // namespace

const Kernels AVX512_VNNI = kernelsOver<Dot, 16>("AVX-512 VNNI");

}  // namespace foredraft
