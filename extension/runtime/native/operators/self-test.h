#pragma once

#include "../kernels/kernels.h"

namespace foredraft {

/**
 * Runs the operators on random inputs of odd sizes, and gives a hash of every bit that they wrote. It is the same for
 * every instruction set that works, on every platform. Each seed is another case.
 */
uint64_t fingerprint(const Kernels& kernels, uint32_t seed);

}  // namespace foredraft
