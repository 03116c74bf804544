// The instructions that our layers take from AVX-512 and VNNI, in plain loops, after Intel's Intrinsics Guide. With
// these, every x86 set compiles for AVX2.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#define EMULATED

template <typename T, typename Register>
inline auto lanesOf(const Register& value) {
  return std::bit_cast<std::array<T, sizeof(Register) / sizeof(T)>>(value);
}

/** Adds to each 32-bit lane the products of the integers that lie in it. */
template <typename Left, typename Right, typename Register>
inline Register dotProducts(const Register& start, const Register& a, const Register& b) {
  auto sums = lanesOf<uint32_t>(start);
  const auto [left, right] = std::pair(lanesOf<Left>(a), lanesOf<Right>(b));
  for (size_t i = 0; i < left.size(); i++) sums[i * sizeof(Left) / sizeof(uint32_t)] += left[i] * right[i];
  return std::bit_cast<Register>(sums);
}

inline __m512i maddubs(const __m512i& a, const __m512i& b) {
  std::array<int16_t, 32> sums;
  const auto [left, right] = std::pair(lanesOf<uint8_t>(a), lanesOf<int8_t>(b));
  for (size_t i = 0; i < left.size(); i += 2)
    sums[i / 2] = static_cast<int16_t>(std::clamp(left[i] * right[i] + left[i + 1] * right[i + 1], -32768, 32767));
  return std::bit_cast<__m512i>(sums);
}

inline __m512i madd(const __m512i& a, const __m512i& b) { return dotProducts<int16_t, int16_t>(__m512i{}, a, b); }

#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 dotProducts<uint8_t, int8_t, __m256i>
#define _mm512_dpbusd_epi32 dotProducts<uint8_t, int8_t, __m512i>
#define _mm512_maddubs_epi16 maddubs
#define _mm512_madd_epi16 madd
#undef _mm256_dpwssd_avx_epi32
#define _mm256_dpwssd_avx_epi32 dotProducts<int16_t, int16_t, __m256i>
#define _mm512_dpwssd_epi32 dotProducts<int16_t, int16_t, __m512i>
