// All the generic kernels, for a file in `instruction-sets/` to compile.
#pragma once

#include "../instruction-sets/instruction-sets.h"
#include "attention-kernel.h"
#include "linear-kernel.h"
#include "quantize-kernel.h"

namespace foredraft {
namespace {

/** `SUMS` is how many vectors of 16 floats can stay in registers, with room left for what is added to them. */
template <template <int> typename Dot, size_t SUMS>
constexpr Kernels kernelsOver(const char* name) noexcept {
  return {name, sumOfSquares, round, multiply<Dot>, gate, attend<SUMS>, softmaxTotal, quantize4, quantize8};
}

}  // namespace
}  // namespace foredraft
