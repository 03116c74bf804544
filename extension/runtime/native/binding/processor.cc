#include "processor.h"

#if defined(_WIN32)
#include <windows.h>

#include <vector>
#endif

namespace foredraft {

size_t physicalCores() {
  size_t cores = 0;
#if defined(_WIN32)
  DWORD bytes = 0;
  GetLogicalProcessorInformationEx(RelationProcessorCore, nullptr, &bytes);
  std::vector<char> records(bytes);
  const auto recordAt = [&](DWORD offset) {
    return reinterpret_cast<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX*>(records.data() + offset);
  };
  if (GetLogicalProcessorInformationEx(RelationProcessorCore, recordAt(0), &bytes) == 0) return 0;
  for (DWORD offset = 0; offset < bytes; offset += recordAt(offset)->Size) cores++;
#endif
  return cores;
}

void refuseThrottling() {
#if defined(_WIN32)
  PROCESS_POWER_THROTTLING_STATE state = {.Version = PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                          .ControlMask = PROCESS_POWER_THROTTLING_EXECUTION_SPEED,
                                          .StateMask = 0};
  SetProcessInformation(GetCurrentProcess(), ProcessPowerThrottling, &state, sizeof state);
#endif
}

}  // namespace foredraft
