#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <stdexcept>
#include <string>

#include "../kernels/kernels.h"

namespace foredraft {

inline void require(bool isMet, const char* requirement) {
  if (!isMet) throw std::invalid_argument(requirement);
}

/** Asks for floats that another core may have, well before they are read or written. */
template <bool IS_WRITTEN = false>
void fetchAhead(const float* values, size_t count) {
  for (size_t i = 0; i < count; i += LANES) __builtin_prefetch(values + i, IS_WRITTEN, 2);
}

/** What an operator runs on. */
struct Workers {
  const Kernels& kernels;
  size_t threads;
  /** Once it is set, operators leave the rest of their work undone. */
  const std::atomic<bool>& cancelled;
  /** Calls `work` with each number below `count`, on as many threads. */
  std::function<void(size_t count, const std::function<void(size_t)>& work)> fork;

  /**
   * Calls `task(index, worker)` for each index below `count`. A worker takes a run of indices, and shorter runs as the
   * end nears: long ones keep its prefetching ahead, and short ones let a slow or busy core finish with the others.
   */
  template <typename Task>
  void share(size_t count, size_t leastRun, const Task& task) const {
    const size_t workers = std::min(threads, count / std::max<size_t>(1, leastRun));
    std::atomic<size_t> next = 0;
    const auto work = [&](size_t worker) {
      for (size_t start = next; start < count; start = next) {
        const size_t run = workers > 1 ? std::max({(count - start) / (2 * workers), leastRun, size_t{1}}) : count;
        const size_t end = std::min(count, start + run);
        if (!next.compare_exchange_weak(start, end)) continue;
        for (size_t index = start; index < end && !cancelled.load(std::memory_order_relaxed); index++)
          task(index, worker);
      }
    };
    if (workers > 1) fork(workers, work);
    else work(0);
  }
};

}  // namespace foredraft
