// The kernels in plain loops. They define the result that every instruction set must give, to the bit.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <vector>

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
    const float inverse = peak > TINY ? 127 / peak : 0;
    target.scale = peak / 127;
    target.sum = 0;
    for (size_t i = 0; i < BLOCK; i++) {
      target.values[i] = static_cast<int8_t>(std::bit_cast<int32_t>(row[i] * inverse + ROUNDER));
      target.sum += static_cast<float>(target.values[i]);
      if (i < BLOCK / 2) target.halfSum = target.sum;
    }
  }
}

/** One output's weights for 32 inputs. */
struct BlockLane {
  Format format;
  const uint8_t* block;
  /** Its column's, before its super-block. */
  const uint8_t* factors;
  size_t lane;

  int byteAt(size_t vector, size_t input) const { return block[(vector * LANES + lane) * 4 + input % 4]; }

  /** A level less its zero point. */
  int weightAt(size_t input) const {
    const size_t group = input / 4;
    if (format.bits == 8) return byteAt(group, input) - 128;
    const int low = byteAt(group / 2, input) >> (group % 2 * 4) & 15;
    if (format.bits == 6) return low + 16 * (byteAt(4 + group / 4, input) >> (group % 4 * 2) & 3) - SIX_BIT_ZERO;
    if (format.bits == 5) return low + 16 * (byteAt(4, input) >> group & 1);
    if (format.superBlock > 0) return low;
    return low - (block[valueBytes(4) + LANES * sizeof(uint16_t) + lane % 8] >> (lane / 8 * 4) & 15);
  }

  float factor(size_t index) const {
    const uint8_t* rest = block + valueBytes(format.bits);
    if (format.superBlock == 0) return read<uint16_t>(rest, lane);
    const auto shared = static_cast<float>(read<_Float16>(factors, index * LANES + lane));
    return format.superBlock == 1 ? shared : shared * static_cast<float>(read<int8_t>(rest, index * LANES + lane));
  }
};

float addBlock(float sum, const BlockLane& weights, const RoundedBlock& inputs) {
  const bool hasHalves = weights.format.bits == 6;
  int dots[2] = {};
  for (size_t i = 0; i < BLOCK; i++) dots[hasHalves ? 2 * i / BLOCK : 0] += weights.weightAt(i) * inputs.values[i];
  float scaled = static_cast<float>(dots[0]) * weights.factor(0);
  if (weights.format.superBlock > 0)
    scaled = std::fma(hasHalves ? static_cast<float>(dots[1]) : inputs.sum, weights.factor(1), scaled);
  return std::fma(scaled, inputs.scale, sum);
}

float addBlock(float sum, const uint8_t* block, size_t output, const ExactBlock& inputs) {
  float parts[4] = {};
  for (size_t i = 0; i < BLOCK; i++)
    parts[i % 4] = std::fma(read<float>(block, i * LANES + output), inputs.values[i], parts[i % 4]);
  return sum + ((parts[0] + parts[1]) + (parts[2] + parts[3]));
}

void multiply(const TileProduct& product) {
  const auto& [tile, format, blocks, inputs, rows, outputs] = product;
  const auto header = read<TileHeader>(tile, 0);
  for (size_t row = 0; row < rows; row++) {
    for (size_t output = 0; output < TILE; output++) {
      float sum = 0;
      for (size_t index = 0; index < blocks; index++) {
        const size_t column = output / LANES;
        const size_t within = format.superBlock > 0 ? index % format.superBlock : 0;
        const uint8_t* start = tile + tileBytes(format, index - within);
        const uint8_t* block = start + (format.superBlock > 0 ? TILE_COLUMNS * FACTOR_BYTES : 0) +
                               (within * TILE_COLUMNS + column) * blockBytes(format);
        const BlockLane weights = {format, block, start + column * FACTOR_BYTES, output % LANES};
        sum = format.bits == 32 ? addBlock(sum, block, weights.lane, read<ExactBlock>(inputs, index * rows + row))
                                : addBlock(sum, weights, read<RoundedBlock>(inputs, index * rows + row));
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

  float key(size_t channel) const { return element(keyIndex(channel, lane, pairOf(cache.elementBytes))); }
  float value(size_t channel) const {
    return element(valueIndex(channel, lane, pairOf(cache.elementBytes), cache.width));
  }
  float keyScale() const { return cache.scales[page * LANES + lane]; }
  float valueScale() const { return cache.scales[(page + 1) * LANES + lane]; }

 private:
  float element(size_t inPage) const {
    const size_t index = page * LANES * cache.width + inPage;
    if (cache.elementBytes == 1) return read<int8_t>(cache.pages, index);
    if (cache.elementBytes == 2) return read<int16_t>(cache.pages, index);
    return read<float>(cache.pages, index);
  }

  const CacheHead& cache;
  size_t page;
  size_t lane;
};

float scoreOf(const Attending& attending, size_t index, const Slot& slot) {
  const size_t width = attending.cache.width;
  float dot = 0;
  if (pairOf(attending.cache.elementBytes) == 1) {
    for (size_t i = 0; i < width; i++) dot = std::fma(slot.key(i), attending.vectors[index * width + i], dot);
  } else {
    int64_t exact = 0;
    for (size_t i = 0; i < width; i++) exact += static_cast<int64_t>(slot.key(i)) * attending.levels[index * width + i];
    dot = static_cast<float>(exact);
  }
  return dot * slot.keyScale() * attending.queries[index].scale;
}

void attendOne(const Attending& attending, size_t index) {
  const Query& query = attending.queries[index];
  std::vector<Slot> slots;
  for (size_t slot = 0; slot < query.end; slot++)
    if (slot < query.prefix || query.mask[slot - query.prefix] != 0) slots.emplace_back(attending, slot);
  const std::span weights(attending.scores, slots.size());
  for (size_t i = 0; i < slots.size(); i++) weights[i] = scoreOf(attending, index, slots[i]);
  const float highest = *std::ranges::max_element(weights);
  int64_t total = 0;
  for (size_t i = 0; i < slots.size(); i++) {
    const float weight = exponent(weights[i] - highest);
    total += static_cast<int32_t>(weight * WEIGHT_UNITS);
    weights[i] = weight * slots[i].valueScale();
  }
  const float factor = WEIGHT_UNITS / static_cast<float>(total);
  const float peak = *std::ranges::max_element(weights);
  const float inverse = peak > TINY ? MOST_LEVEL / peak : 0;
  for (size_t channel = 0; channel < attending.cache.width; channel++) {
    float sum = 0;
    double exact = 0;
    for (size_t i = 0; i < slots.size(); i++) {
      sum = std::fma(slots[i].value(channel), weights[i], sum);
      exact += static_cast<double>(slots[i].value(channel)) *
               static_cast<double>((weights[i] * inverse + ROUNDER) - ROUNDER);
    }
    attending.vectors[index * attending.cache.width + channel] =
        pairOf(attending.cache.elementBytes) == 1 ? sum * factor
                                                  : static_cast<float>(exact) * (factor * (peak / MOST_LEVEL));
  }
}

void attend(const Attending& attending) {
  for (size_t index = 0; index < attending.count; index++) attendOne(attending, index);
}

int64_t softmaxTotal(const float* logits, size_t count, float highest) {
  int64_t total = 0;
  for (size_t i = 0; i < count; i++) total += static_cast<int32_t>(exponent(logits[i] - highest) * WEIGHT_UNITS);
  return total;
}

}  // namespace

const Kernels SCALAR = {"scalar", sumOfSquares, round, multiply, gate, attend, softmaxTotal, nullptr, nullptr};

}  // namespace foredraft
