#pragma once

#include "workers.h"

namespace foredraft {

/** What drafters and the verifier ask of a row of logits, found while the row is still in the processor's cache. */
struct TopTokens {
  /** [rows, vocabulary] */
  const float* logits;
  size_t rows;
  size_t vocabulary;
  size_t count;
  /** [rows, count]: the likeliest first, and of equals the lowest. */
  int32_t* tokens;
  /** [rows]: the softmax probability of the first. */
  float* probabilities;

  void run(const Workers& workers) const;
};

}  // namespace foredraft
