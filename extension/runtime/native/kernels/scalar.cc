// The kernels in plain loops. They define the result that every instruction set must give, to the bit.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "../instruction-sets/instruction-sets.h"

namespace foredraft {
namespace {

template <typename T>
T read(const void* start, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const uint8_t*>(start) + index * sizeof(T), sizeof(T));
  return value;
}

float exponent(float x) {
  using namespace exponential;
  if (!(x >= LEAST)) return 0;
  x = std::min(x, MOST);
  const float n = (x * LOG2_E + ROUNDER) - ROUNDER;
  const float r = std::fma(n, -LN2_LOW, std::fma(n, -LN2_HIGH, x));
  float series = 0;
  for (const float term : SERIES) series = std::fma(series, r, term);
  return series * std::bit_cast<float>((static_cast<int32_t>(n) + 127) << 23);
}

float sumOfSquares(const float* values, size_t count) {
  float sums[LANES] = {};
  for (size_t i = 0; i < count; i++) sums[i % LANES] = std::fma(values[i], values[i], sums[i % LANES]);
  float total = 0;
  for (const float sum : sums) total += sum;
  return total;
}

void round(const float* row, size_t blocks, RoundedBlock* rounded, size_t stride) {
  for (size_t block = 0; block < blocks; block++, row += BLOCK) {
    RoundedBlock& target = rounded[block * stride];
    float peak = 0;
    for (size_t i = 0; i < BLOCK; i++) peak = std::max(peak, std::abs(row[i]));
    const float inverse = peak > 1e-30F ? 127 / peak : 0;
    target.scale = peak / 127;
    target.sum = 0;
    for (size_t i = 0; i < BLOCK; i++) {
      target.values[i] = static_cast<int8_t>(std::bit_cast<int32_t>(row[i] * inverse + ROUNDER));
      target.sum += static_cast<float>(target.values[i]);
    }
  }
}

/** A weight less its zero point. */
int weightAt(const uint8_t* block, int bits, size_t output, size_t input) {
  if (bits == 8) return block[(input / 4 * LANES + output) * 4 + input % 4] - 128;
  const int value = block[(input / 8 * LANES + output) * 4 + input % 4] >> (input % 8 / 4 * 4);
  const int zero = block[valueBytes(4) + LANES * sizeof(uint16_t) + output % 8] >> (output / 8 * 4);
  return (value & 15) - (zero & 15);
}

float addBlock(float sum, const uint8_t* block, int bits, size_t output, const RoundedBlock& inputs) {
  int dot = 0;
  for (size_t i = 0; i < BLOCK; i++) dot += weightAt(block, bits, output, i) * inputs.values[i];
  const auto scale = static_cast<float>(read<uint16_t>(block + valueBytes(bits), output));
  return std::fma(static_cast<float>(dot) * scale, inputs.scale, sum);
}

float addBlock(float sum, const uint8_t* block, size_t output, const ExactBlock& inputs) {
  float parts[4] = {};
  for (size_t i = 0; i < BLOCK; i++)
    parts[i % 4] = std::fma(read<float>(block, i * LANES + output), inputs.values[i], parts[i % 4]);
  return sum + ((parts[0] + parts[1]) + (parts[2] + parts[3]));
}

void multiply(const TileProduct& product) {
  const auto& [tile, bits, blocks, inputs, rows, outputs] = product;
  const auto header = read<TileHeader>(tile, 0);
  for (size_t row = 0; row < rows; row++) {
    for (size_t output = 0; output < TILE; output++) {
      float sum = 0;
      for (size_t index = 0; index < blocks; index++) {
        const uint8_t* block = tile + tileBytes(bits, index) + output / LANES * blockBytes(bits);
        const size_t lane = output % LANES;
        sum = bits == 32 ? addBlock(sum, block, lane, read<ExactBlock>(inputs, index * rows + row))
                         : addBlock(sum, block, bits, lane, read<RoundedBlock>(inputs, index * rows + row));
      }
      outputs[row * TILE + output] = std::fma(sum, header.unit[output], header.bias[output]);
    }
  }
}

void gate(float* gates, const float* ups, size_t count) {
  for (size_t i = 0; i < count; i++) gates[i] = gates[i] / (1 + exponent(-gates[i])) * ups[i];
}

/** A cached token's key and value, for one head. */
class Slot {
 public:
  Slot(const Attending& attending, size_t slot)
      : cache(attending.cache), page(attending.pageTable[slot / LANES] * cache.kvHeads * 2), lane(slot % LANES) {}

  float key(size_t channel) const { return element((page * cache.width + channel) * LANES + lane); }
  float value(size_t channel) const { return element(((page + 1) * LANES + lane) * cache.width + channel); }
  float keyScale() const { return cache.scales[page * LANES + lane]; }
  float valueScale() const { return cache.scales[(page + 1) * LANES + lane]; }

 private:
  float element(size_t index) const {
    if (cache.elementBytes == 1) return read<int8_t>(cache.pages, index);
    if (cache.elementBytes == 2) return read<int16_t>(cache.pages, index);
    return read<float>(cache.pages, index);
  }

  const CacheHead& cache;
  size_t page;
  size_t lane;
};

void attend(const Attending& attending) {
  const size_t width = attending.cache.width;
  float* scores = attending.scores;
  for (size_t index = 0; index < attending.count; index++) {
    const Query& query = attending.queries[index];
    float* vector = attending.vectors + index * width;
    const auto isSeen = [&](size_t slot) { return slot < query.prefix || query.mask[slot - query.prefix] != 0; };
    float highest = -INFINITY;
    for (size_t slot = 0; slot < query.end; slot++) {
      if (!isSeen(slot)) continue;
      const Slot cached(attending, slot);
      float dot = 0;
      for (size_t i = 0; i < width; i++) dot = std::fma(cached.key(i), vector[i], dot);
      scores[slot] = dot * cached.keyScale();
      highest = std::max(highest, scores[slot]);
    }
    std::fill_n(vector, width, 0.0F);
    int64_t total = 0;
    for (size_t slot = 0; slot < query.end; slot++) {
      if (!isSeen(slot)) continue;
      const Slot cached(attending, slot);
      const float weight = exponent(scores[slot] - highest);
      total += static_cast<int32_t>(weight * WEIGHT_UNITS);
      for (size_t i = 0; i < width; i++) vector[i] = std::fma(cached.value(i), weight * cached.valueScale(), vector[i]);
    }
    for (size_t i = 0; i < width; i++) vector[i] *= WEIGHT_UNITS / static_cast<float>(total);
  }
}

int64_t softmaxTotal(const float* logits, size_t count, float highest) {
  int64_t total = 0;
  for (size_t i = 0; i < count; i++) total += static_cast<int32_t>(exponent(logits[i] - highest) * WEIGHT_UNITS);
  return total;
}

}  // namespace

const Kernels SCALAR = {"scalar", sumOfSquares, round, multiply, gate, attend, softmaxTotal, nullptr, nullptr};

}  // namespace foredraft
