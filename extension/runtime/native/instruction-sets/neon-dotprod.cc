#include "neon.h"

namespace foredraft {

const Kernels NEON_DOTPROD = kernelsOver<NeonDot, NeonPairs>("NEON dotprod");

}  // namespace foredraft
