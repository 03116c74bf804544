#include "x86.h"

namespace foredraft {
namespace {

struct Bytes {
  static constexpr size_t COLUMNS = 1;
  static constexpr size_t ROWS = 4;
  static constexpr size_t SUMS = 4;
  static INLINE Ints addPairs(Ints sums, Pairs stored, const int16_t* pair) {
    return inRegisters<Ints, __m256i>([](__m256i s, __m256i a, __m256i b) { return _mm256_dpwssd_avx_epi32(s, a, b); },
                                      sums, stored, broadcastPair(pair));
  }
  static INLINE Ints addProducts(Ints sums, Quads weights, Quads values) {
    return inRegisters<Ints, __m256i>([](__m256i s, __m256i a, __m256i b) { return _mm256_dpbusd_avx_epi32(s, a, b); },
                                      sums, weights, values);
  }
};

template <int BITS>
using Dot = FusedDot<Bytes, BITS>;

}  // namespace

const Kernels AVX_VNNI = kernelsOver<Dot, Bytes>("AVX-VNNI");

}  // namespace foredraft
