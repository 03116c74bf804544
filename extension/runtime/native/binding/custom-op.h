// Presents an operator to ONNX Runtime.
#pragma once

#include <span>
#include <vector>

#include "../operators/workers.h"
#include "library.h"

namespace foredraft {

/** What the operators of one session share. */
struct Execution {
  const Kernels& kernels;
  size_t threads;
  std::atomic<bool> cancelled = false;
};

/** A node's input. An optional one that is absent has no elements. */
struct Input {
  void* data = nullptr;
  ort::ElementType type = ort::ANY;
  size_t count = 0;
  /** Its last dimension. */
  size_t width = 0;

  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

/** One run of a node. */
struct Call {
  ort::KernelContext* context;
  Workers workers;

  Input input(size_t index) const;
  /** Outputs are [1, rows, width]. */
  void* output(size_t index, size_t rows, size_t width) const;
};

/** A node's attributes. */
struct Attributes {
  const ort::KernelInfo* info;

  float real(const char* name) const;
  size_t size(const char* name) const;
  std::vector<int64_t> integers(const char* name) const;
};

using Node = std::function<void(const Call&)>;

struct Signature {
  const char* name;
  std::vector<ort::ElementType> inputs;
  /** The inputs after these are optional. */
  size_t requiredInputs;
  std::vector<ort::ElementType> outputs;
  Node (*create)(const Attributes&);
};

/** It must outlive its session. */
struct CustomOp : ort::CustomOp {
  CustomOp(const Signature& signature, Execution& execution);

  const Signature& signature;
  Execution& execution;
};

/** The operators of the domain `foredraft`. */
std::span<const Signature> signatures();

}  // namespace foredraft
