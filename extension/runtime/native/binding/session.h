#pragma once

#include <deque>

#include "custom-op.h"

namespace foredraft {

/** Named tensors over memory that the caller keeps alive. */
struct Tensors {
  std::vector<std::string> names;
  std::vector<ort::Owned<ort::Value>> values;

  void add(std::string name, std::span<uint8_t> bytes, ort::ElementType type, std::span<const int64_t> dimensions);
  /** Adds a tensor that has another owner. */
  void borrow(std::string name, ort::Value* value);
};

/** `folder` holds the graph's weights file. */
ort::Owned<ort::SessionOptions> sessionOptions(const std::string& folder, size_t threads);
ort::Owned<ort::Session> openSession(std::span<const uint8_t> graph, const ort::SessionOptions* options);
/** Writes into the outputs. */
void runSession(ort::Session* session, const Tensors& inputs, const Tensors& outputs);

/** An ONNX Runtime session that knows our operators. */
class Session {
 public:
  /** `folder` holds the graph's weights file. */
  Session(std::span<const uint8_t> graph, const std::string& folder, const Kernels& kernels, size_t threads);

  /** Writes into the outputs. */
  void run(const Tensors& inputs, const Tensors& outputs);

  Execution execution;

 private:
  std::deque<CustomOp> operators;
  ort::Owned<ort::Domain> domain;
  ort::Owned<ort::Session> session;
};

}  // namespace foredraft
