#include "linear.h"

#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

namespace foredraft {
namespace {

/** Rows that meet a tile at once. Their rounded inputs stay in the second-level cache. */
constexpr size_t MOST_ROWS = 64;
/** Less work than this is not worth another thread: inputs to round, and bytes of weights. */
constexpr size_t LEAST_INPUTS = 8192;
constexpr size_t LEAST_BYTES = 32768;

/** The inputs of some rows as the kernels read them: [blocks, rows]. Only the kinds that a matrix needs are made. */
struct PreparedRows {
  size_t first;
  size_t count;
  std::unique_ptr<RoundedBlock[]> rounded;
  std::unique_ptr<ExactBlock[]> exact;
};

PreparedRows prepare(const Linear& linear, size_t first, size_t count, const Workers& workers) {
  const size_t blocks = divideUp(linear.inputs, BLOCK);
  PreparedRows rows = {first, count, nullptr, nullptr};
  for (const PackedMatrix& matrix : linear.matrices) {
    if (matrix.format.bits == 32 && !rows.exact) rows.exact.reset(new ExactBlock[blocks * count]);
    if (matrix.format.bits != 32 && !rows.rounded) rows.rounded.reset(new RoundedBlock[blocks * count]);
  }
  std::vector<float> scratch(std::min(count, workers.threads) * blocks * BLOCK);
  workers.share(count, LEAST_INPUTS / linear.inputs, [&](size_t row, size_t worker) {
    float* padded = &scratch[worker * blocks * BLOCK];
    std::copy_n(linear.input + (first + row) * linear.inputs, linear.inputs, padded);
    if (linear.norm != nullptr) {
      const float meanSquare = workers.kernels.sumOfSquares(padded, blocks * BLOCK) / static_cast<float>(linear.inputs);
      const float factor = 1 / std::sqrt(meanSquare + linear.epsilon);
      for (size_t i = 0; i < linear.inputs; i++) padded[i] = padded[i] * factor * linear.norm[i];
    }
    if (rows.rounded) workers.kernels.round(padded, blocks, &rows.rounded[row], count);
    for (size_t block = 0; rows.exact && block < blocks; block++)
      std::copy_n(padded + block * BLOCK, BLOCK, rows.exact[block * count + row].values);
  });
  return rows;
}

void multiplyTile(const Linear& linear, const PreparedRows& rows, size_t tile, size_t outputs, const Kernels& kernels) {
  const size_t blocks = divideUp(linear.inputs, BLOCK);
  const PackedMatrix* matrix = linear.matrices.data();
  size_t column = 0;
  for (; tile >= divideUp(matrix->outputs, TILE); matrix++) {
    tile -= divideUp(matrix->outputs, TILE);
    column += matrix->outputs;
  }
  const auto multiply = [&](const PackedMatrix& by, float* sums) {
    const void* inputs = by.format.bits == 32 ? static_cast<const void*>(rows.exact.get()) : rows.rounded.get();
    kernels.multiply({&by.tiles[tile * tileBytes(by.format, blocks)], by.format, blocks, inputs, rows.count, sums});
  };
  const size_t count = std::min(TILE, matrix->outputs - tile * TILE);
  const auto startOf = [&](size_t row) { return (rows.first + row) * outputs + column + tile * TILE; };
  for (size_t row = 0; row < rows.count; row++) {
    fetchAhead<true>(linear.output + startOf(row), count);
    if (linear.residual != nullptr) fetchAhead(linear.residual + startOf(row), count);
  }
  alignas(64) float sums[MOST_ROWS * TILE];
  multiply(*matrix, sums);
  if (linear.isGated) {
    alignas(64) float ups[MOST_ROWS * TILE];
    multiply(linear.matrices[1], ups);
    kernels.gate(sums, ups, rows.count * TILE);
  }
  for (size_t row = 0; row < rows.count; row++) {
    const size_t start = startOf(row);
    const float* found = sums + row * TILE;
    float* output = linear.output + start;
    if (linear.residual != nullptr) std::transform(found, found + count, linear.residual + start, output, std::plus());
    else if (count == TILE) std::memcpy(output, found, TILE * sizeof(float));  // a known size needs no call
    else std::copy_n(found, count, output);
  }
}

}  // namespace

size_t Linear::outputs() const {
  size_t total = 0;
  for (const PackedMatrix& matrix : matrices) total += matrix.outputs;
  return isGated ? total / 2 : total;
}

void Linear::run(const Workers& workers) const {
  require(inputs > 0 && !matrices.empty(), "Linear needs inputs and a matrix.");
  require(!isGated || (matrices.size() == 2 && matrices[0].outputs == matrices[1].outputs),
          "A gated Linear needs two matrices of one size.");
  const size_t blocks = divideUp(inputs, BLOCK);
  size_t tiles = 0;
  for (const auto& [bytes, format, count] : matrices) {
    require(std::ranges::count(FORMATS, format) > 0,
            "Linear has no kernel for weights of these bits and super-blocks.");
    require(format.superBlock == 0 || inputs % (format.superBlock * BLOCK) == 0,
            "Linear's inputs must fill whole super-blocks.");
    require(bytes.size() / tileBytes(format, blocks) >= divideUp(count, TILE),
            "Linear has too few weights for its shape.");
    tiles += divideUp(count, TILE);
  }
  const size_t width = outputs();
  const size_t groups = divideUp(rows, MOST_ROWS);
  for (size_t group = 0; group < groups; group++) {
    const size_t first = rows * group / groups;
    const PreparedRows prepared = prepare(*this, first, rows * (group + 1) / groups - first, workers);
    workers.share(isGated ? tiles / 2 : tiles, LEAST_BYTES / tileBytes(matrices[0].format, blocks),
                  [&](size_t tile, size_t) { multiplyTile(*this, prepared, tile, width, workers.kernels); });
  }
}

}  // namespace foredraft
