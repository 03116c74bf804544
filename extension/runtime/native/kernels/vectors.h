// Vectors of 16 lanes, which the compiler maps onto as many registers as the instruction set needs.
//
// The generic kernels are compiled once for each instruction set. They are in unnamed namespaces and use no library
// templates, so that the linker cannot give one set's code to another.
#pragma once

#include "kernels.h"

#define INLINE inline __attribute__((always_inline))

namespace foredraft {
namespace {

template <typename T, size_t N = LANES>
using Vector = T __attribute__((ext_vector_type(N)));
using Floats = Vector<float>;
using Ints = Vector<int32_t>;
/** Two integers, or four bytes, for each lane. */
using Pairs = Vector<int16_t, 2 * LANES>;
using Quads = Vector<uint8_t, 4 * LANES>;

constexpr size_t CACHE_LINE = 64;
constexpr float LOWEST = -__builtin_inff();

template <typename T>
INLINE T load(const void* source) {
  T value;
  __builtin_memcpy(&value, source, sizeof(T));
  return value;
}

template <typename T>
INLINE void store(void* target, T value) {
  __builtin_memcpy(target, &value, sizeof(T));
}

template <typename To, typename From>
INLINE Vector<To> convert(From values) {
  return __builtin_convertvector(values, Vector<To>);
}

template <typename T>
INLINE T multiplyAdd(T a, T b, T c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <typename T>
INLINE T larger(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
INLINE T smaller(T a, T b) {
  return b < a ? b : a;
}

INLINE float largestOf(Floats values) {
  const auto eight = larger(values.lo, values.hi);
  const auto four = larger(eight.lo, eight.hi);
  const auto two = larger(four.lo, four.hi);
  return larger<float>(two.x, two.y);
}

/** Asks for `bytes` to be brought near. The address need not be valid. */
template <size_t BYTES>
INLINE void prefetch(const void* start, size_t offset = 0) {
#pragma unroll
  for (size_t line = 0; line < BYTES; line += CACHE_LINE)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(start) + offset + line));
}

INLINE Floats exponent(Floats x) {
  using namespace exponential;
  const Floats bounded = x >= LEAST ? smaller(x, Floats(MOST)) : Floats(LEAST);
  const Floats n = (bounded * LOG2_E + ROUNDER) - ROUNDER;
  const Floats r = multiplyAdd(n, Floats(-LN2_LOW), multiplyAdd(n, Floats(-LN2_HIGH), bounded));
  Floats series = 0;
  for (const float term : SERIES) series = multiplyAdd(series, r, Floats(term));
  return x >= LEAST ? series * __builtin_bit_cast(Floats, (convert<int32_t>(n) + 127) << 23) : Floats(0);
}

INLINE Vector<int64_t> inWeightUnits(Floats weights) {
  return convert<int64_t>(convert<int32_t>(weights * WEIGHT_UNITS));
}

}  // namespace
}  // namespace foredraft
