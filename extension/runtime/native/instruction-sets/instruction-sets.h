#pragma once

#include <vector>

#include "../kernels/kernels.h"

namespace foredraft {

extern const Kernels SCALAR;
#if defined(__x86_64__)
extern const Kernels AVX2;
extern const Kernels AVX_VNNI;
extern const Kernels AVX512;
extern const Kernels AVX512_VNNI;
#else
extern const Kernels NEON_DOTPROD;
extern const Kernels NEON_I8MM;
#endif

/** Those that this processor and its operating system can run, the fastest first. */
std::vector<const Kernels*> usableInstructionSets();

}  // namespace foredraft
