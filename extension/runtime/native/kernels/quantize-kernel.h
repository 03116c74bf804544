// The arithmetic of `quantize.ts`, in doubles as it is there, so that a model is stored the same by either.
#pragma once

#include "vectors.h"

namespace foredraft {
namespace {

using Doubles = Vector<double>;

constexpr double STEP_SHARES[] = {1.02, 0.985, 0.95, 0.915, 0.87};

INLINE Doubles levelOf(Doubles values, Doubles inverseStep, Doubles zeroAndHalf) {
  return __builtin_elementwise_trunc(smaller(larger(values * inverseStep + zeroAndHalf, Doubles(0)), Doubles(15)));
}

/** The step and zero point of one block of each lane's row. */
struct Grid {
  Doubles inverseStep = 0;
  Doubles zero = 0;
  Doubles scale = 0;
};

INLINE Grid bestGrid(const Doubles* weights, const float* variance, size_t length) {
  Doubles least = 0;
  Doubles greatest = 0;
  for (size_t i = 0; i < length; i++) {
    least = smaller(least, weights[i]);
    greatest = larger(greatest, weights[i]);
  }
  Grid best;
  Doubles bestFit = -1;
  for (const double share : STEP_SHARES) {
    const Doubles inverse = greatest > least ? 15 / (share * (greatest - least)) : Doubles(0);
    const Doubles zero = levelOf(-(least + greatest) / 2, inverse, 8);
    Doubles cross = 0;
    Doubles square = 0;
    for (size_t i = 0; i < length; i++) {
      const Doubles steps = levelOf(weights[i], inverse, zero + 0.5) - zero;
      const Doubles weighted = static_cast<double>(variance[i]) * steps;
      cross += weighted * weights[i];
      square += weighted * steps;
    }
    const Doubles fit = square > 0 ? cross * cross / square : Doubles(0);
    const auto isBetter = fit > bestFit && greatest > least;
    bestFit = isBetter ? fit : bestFit;
    best.inverseStep = isBetter ? inverse : best.inverseStep;
    best.zero = isBetter ? zero : best.zero;
    best.scale = isBetter ? (square > 0 ? cross / square : 1 / inverse) : best.scale;
  }
  return best;
}

/** Each row takes a lane. Blocks are of 32. */
inline void quantize4(const Quantizing& job) {
  const size_t blocks = divideUp(job.inputs, BLOCK);
  Floats lostMean = 0;
  for (size_t block = 0; block < blocks; block++) {
    const size_t column = block * BLOCK;
    const size_t length = smaller(BLOCK, job.inputs - column);
    float transposed[BLOCK][LANES] = {};
    for (size_t row = 0; row < job.rows; row++)
      for (size_t i = 0; i < length; i++) transposed[i][row] = job.weights[row * job.inputs + column + i];
    Doubles weights[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) weights[i] = convert<double>(load<Floats>(transposed[i]));

    const Grid grid = bestGrid(weights, job.variance + column, length);
    Vector<uint32_t> words[BLOCK / 8] = {};
    Doubles lost = 0;
    for (size_t i = 0; i < length; i++) {
      const Doubles levels = levelOf(weights[i], grid.inverseStep, grid.zero + 0.5);
      words[i / 8] |= convert<uint32_t>(convert<int32_t>(levels)) << static_cast<uint32_t>(i % 8 * 4);
      lost += (weights[i] - (levels - grid.zero) * grid.scale) * static_cast<double>(job.mean[column + i]);
    }
    lostMean = convert<float>(convert<double>(lostMean) + lost);
    for (size_t row = 0; row < job.rows; row++) {
      const size_t index = row * blocks + block;
      for (size_t word = 0; word < BLOCK / 8; word++)
        store<uint32_t>(job.values + index * BLOCK / 2 + word * sizeof(uint32_t), words[word][row]);
      job.scales[index] = static_cast<float>(grid.scale[row]);
      job.zeros[row * divideUp(blocks, 2) + block / 2] |= static_cast<int>(grid.zero[row]) << (block % 2 * 4);
    }
  }
  for (size_t row = 0; row < job.rows; row++) job.lostMean[row] = lostMean[row];
}

/** Blocks are of whole vectors. */
inline void quantize8(const Quantizing& job) {
  const size_t blocks = divideUp(job.inputs, job.block);
  for (size_t index = 0; index < job.rows * blocks; index++) {
    const float* row = job.weights + index / blocks * job.inputs;
    const size_t column = index % blocks * job.block;
    const auto vectorAt = [&](size_t start) __attribute__((always_inline)) {
      if (start + LANES <= job.inputs) return load<Floats>(row + start);
      Floats padded = 0;
      for (size_t i = start; i < job.inputs; i++) padded[i - start] = row[i];
      return padded;
    };
    Floats sizes = 0;
    for (size_t i = 0; i < job.block; i += LANES)
      sizes = larger(sizes, __builtin_elementwise_abs(vectorAt(column + i)));
    const double largest = largestOf(sizes);
    const double inverse = largest > 0 ? 127 / largest : 0;
    job.scales[index] = static_cast<float>(largest / 127);
    for (size_t i = 0; i < job.block; i += LANES) {
      const Ints levels = convert<int32_t>(convert<double>(vectorAt(column + i)) * inverse + 128.5);
      store(job.values + index * job.block + i, convert<uint8_t>(levels));
    }
  }
}

}  // namespace
}  // namespace foredraft
