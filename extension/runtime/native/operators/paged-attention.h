#pragma once

#include <span>

#include "workers.h"

namespace foredraft {

/** Where a row of the pass belongs. */
struct RowPlace {
  /** Where its sequence's page table starts in `pageTables`. */
  int32_t table;
  /** The slot of that sequence which takes its key and value. */
  int32_t slot;
  /** It sees every slot before this. Its mask covers the rest, up to its own. */
  int32_t prefix;
};

/** Rotates the rows' queries and keys, writes their keys and values into the cache, and attends. */
struct PagedAttention {
  size_t heads;
  size_t kvHeads;
  size_t headWidth;
  /** [rows, heads + kvHeads + kvHeads, headWidth]: queries, keys and values. */
  const float* input;
  std::span<const RowPlace> rows;
  /** [rows, headWidth]: the cosines of a row's angles, then their sines. */
  const float* rotations;
  /** [rows, maskWidth] */
  const uint8_t* mask;
  size_t maskWidth;
  std::span<const int32_t> pageTables;
  /** The cache, as `kernels.h` draws it. */
  void* pages;
  float* scales;
  size_t pageCount;
  size_t elementBytes;
  /** [kvHeads, headWidth] each, or none: what a channel is divided by before it is rounded. */
  const float* keySteps;
  const float* valueSteps;
  /** [headWidth] each, or none: the weights of an RMS norm over each head, before it is rotated. */
  const float* queryNorm;
  const float* keyNorm;
  float epsilon;
  /** [rows, heads, headWidth] */
  float* output;

  /** A head's width in the cache. */
  size_t paddedWidth() const { return divideUp(headWidth, LANES) * LANES; }
  void run(const Workers& workers) const;
};

}  // namespace foredraft
