#include "gpu-session.h"

namespace foredraft {

using ort::api;
using ort::check;

GpuSession::GpuSession(std::span<const std::span<const uint8_t>> graphs, const std::string& folder)
    : memory(nullptr, api().ReleaseMemoryInfo), allocator(nullptr, api().ReleaseAllocator) {
  require(!graphs.empty(), "A session needs a graph.");
  const auto options = sessionOptions(folder, 1);
  check(api().SessionOptionsAppendExecutionProvider(options.get(), "WebGPU", nullptr, nullptr, 0));
  for (const auto graph : graphs) sessions.push_back(openSession(graph, options.get()));

  ort::MemoryInfo* newMemory = nullptr;
  check(api().CreateMemoryInfo("WebGPU_Buf", ort::DEVICE_ALLOCATOR, 0, ort::DEFAULT_MEMORY, &newMemory));
  memory.reset(newMemory);
  ort::Allocator* newAllocator = nullptr;
  check(api().CreateAllocator(sessions[0].get(), newMemory, &newAllocator));
  allocator.reset(newAllocator);
}

uint32_t GpuSession::allocate(std::span<const int64_t> dimensions) {
  ort::Value* value = nullptr;
  check(api().CreateTensorAsOrtValue(allocator.get(), dimensions.data(), dimensions.size(), ort::FLOAT, &value));
  buffers.emplace(++lastBuffer, ort::Owned<ort::Value>(value, api().ReleaseValue));
  return lastBuffer;
}

void GpuSession::free(uint32_t buffer) { buffers.erase(buffer); }

ort::Value* GpuSession::valueOf(uint32_t buffer) const {
  require(buffers.contains(buffer), "The GPU has no buffer of that number.");
  return buffers.at(buffer).get();
}

void GpuSession::run(size_t graph, const Tensors& inputs, const Tensors& outputs) {
  require(graph < sessions.size(), "The session has no graph of that number.");
  runSession(sessions[graph].get(), inputs, outputs);
}

}  // namespace foredraft
