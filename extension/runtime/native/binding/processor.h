// What only Windows' own API tells of the processor, or asks of it. Elsewhere these do nothing.
#pragma once

#include <cstddef>

namespace foredraft {

// 0 if it is not known.
size_t physicalCores();

// Windows may slow down a process that has no window, and keep it on the efficiency cores. This opts out.
void refuseThrottling();

}  // namespace foredraft
