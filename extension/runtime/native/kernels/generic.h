// All the generic kernels, for a file in `instruction-sets/` to compile.
#pragma once

#include "../instruction-sets/instruction-sets.h"
#include "attention-kernel.h"
#include "linear-kernel.h"
#include "quantize-kernel.h"

namespace foredraft {
namespace {

/** `linear-kernel.h` says what `Dot` must have, and `attention-kernel.h` the same of `Set`. */
template <template <int> typename Dot, typename Set>
constexpr Kernels kernelsOver(const char* name) noexcept {
  return {name, sumOfSquares, round, multiply<Dot>, gate, attend<Set>, softmaxTotal, quantize4, quantize8};
}

}  // namespace
}  // namespace foredraft
