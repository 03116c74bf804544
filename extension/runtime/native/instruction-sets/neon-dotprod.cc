#include "neon.h"

namespace foredraft {

const Kernels NEON_DOTPROD = kernelsOver<NeonDot, 4>("NEON dotprod");

}  // namespace foredraft
