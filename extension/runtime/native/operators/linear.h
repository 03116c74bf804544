#pragma once

#include <span>

#include "workers.h"

namespace foredraft {

struct PackedMatrix {
  std::span<const uint8_t> tiles;
  Format format;
  size_t outputs;
};

/** output = norm(input) x matrices + bias + residual. The matrices' outputs lie side by side, unless it is gated. */
struct Linear {
  /** [rows, inputs] */
  const float* input;
  size_t rows;
  size_t inputs;
  /** The weights of an RMS norm, [inputs], or none. */
  const float* norm;
  float epsilon;
  std::span<const PackedMatrix> matrices;
  /** There are two matrices, and the output is silu(first) * second. */
  bool isGated;
  /** As the output, or none. */
  const float* residual;
  float* output;

  size_t outputs() const;
  void run(const Workers& workers) const;
};

}  // namespace foredraft
