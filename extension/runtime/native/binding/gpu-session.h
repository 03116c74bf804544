#pragma once

#include <map>

#include "session.h"

namespace foredraft {

/** Graphs on WebGPU, and the buffers there that they share. Its calls must not overlap, since the device takes one
 * thread at a time. */
class GpuSession {
 public:
  /** `folder` holds the graphs' weights file. */
  GpuSession(std::span<const std::span<const uint8_t>> graphs, const std::string& folder);

  /** Gives the number of a new tensor of float32. */
  uint32_t allocate(std::span<const int64_t> dimensions);
  void free(uint32_t buffer);
  ort::Value* valueOf(uint32_t buffer) const;

  void run(size_t graph, const Tensors& inputs, const Tensors& outputs);

 private:
  // They are released from the last to the first.
  std::vector<ort::Owned<ort::Session>> sessions;
  ort::Owned<ort::MemoryInfo> memory;
  ort::Owned<ort::Allocator> allocator;
  std::map<uint32_t, ort::Owned<ort::Value>> buffers;
  uint32_t lastBuffer = 0;
};

}  // namespace foredraft
