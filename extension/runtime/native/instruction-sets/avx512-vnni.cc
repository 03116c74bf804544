#include "x86.h"

namespace foredraft {
namespace {

struct Bytes {
  /** Ice Lake multiplies two vectors in the time that it broadcasts one, so both columns share each broadcast. */
  static constexpr size_t COLUMNS = 2;
  /** With more, the weights no longer stay in registers. */
  static constexpr size_t ROWS = 4;
  static constexpr size_t SUMS = 16;
  static INLINE Ints addPairs(Ints sums, Pairs stored, const int16_t* pair) {
    return inRegisters<Ints, __m512i>([](__m512i s, __m512i a, __m512i b) { return _mm512_dpwssd_epi32(s, a, b); },
                                      sums, stored, broadcastPair(pair));
  }
  static INLINE Ints addProducts(Ints sums, Quads weights, Quads values) {
    return inRegisters<Ints, __m512i>([](__m512i s, __m512i a, __m512i b) { return _mm512_dpbusd_epi32(s, a, b); },
                                      sums, weights, values);
  }
};

template <int BITS>
using Dot = FusedDot<Bytes, BITS>;

}  // namespace

const Kernels AVX512_VNNI = kernelsOver<Dot, Bytes>("AVX-512 VNNI");

}  // namespace foredraft
