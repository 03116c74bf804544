#include "self-test.h"

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "linear.h"
#include "paged-attention.h"
#include "top-tokens.h"

namespace foredraft {
namespace {

class Case {
 public:
  Case(const Kernels& kernels, uint32_t seed) : workers{kernels, 1, cancelled, nullptr}, random(seed + 1) {}

  uint64_t run() {
    for (const Format format : FORMATS) linear(format);
    attention<int8_t>();
    attention<int16_t>();
    attention<float>();
    topTokens();
    return hash;
  }

 private:
  /** The standard fixes what an engine draws, but not what a distribution makes of it. */
  size_t upTo(size_t most) { return 1 + random() % most; }

  std::vector<float> floats(size_t count, float size = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = (static_cast<float>(random() % 2001) / 1000 - 1) * size;
    return values;
  }

  /** FNV-1a. */
  template <typename T>
  void record(const std::vector<T>& values) {
    for (const std::byte byte : std::as_bytes(std::span(values)))
      hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }

  /** With `isExtreme`, every byte is at its greatest: a sum that can overflow then does. */
  std::vector<uint8_t> matrix(Format format, size_t outputs, size_t blocks, bool isExtreme) {
    const auto [bits, superBlock] = format;
    std::vector<uint8_t> bytes;
    const auto append = [&](const std::vector<float>& values) {
      for (const std::byte byte : std::as_bytes(std::span(values))) bytes.push_back(static_cast<uint8_t>(byte));
    };
    for (size_t tile = 0; tile < divideUp(outputs, TILE); tile++) {
      append(floats(TILE, bits == 32 ? 1 : 1e-6F));
      append(floats(TILE));
      if (bits == 32) append(floats(blocks * BLOCK * TILE));
      for (size_t block = 0; bits != 32 && block < blocks; block++) {
        // Without the highest bit of its exponent, a float16 is finite.
        for (size_t i = 0; superBlock > 0 && block % superBlock == 0 && i < TILE_COLUMNS * FACTOR_BYTES; i++)
          bytes.push_back(random() & 0xbf);
        for (size_t i = 0; i < TILE_COLUMNS * blockBytes(format); i++)
          bytes.push_back(isExtreme && i % blockBytes(format) < valueBytes(bits) ? 255 : random());
      }
    }
    return bytes;
  }

  void linear(Format format) {
    const size_t rows = upTo(upTo(4) == 1 ? 70 : 5);
    const size_t inputs = format.superBlock > 0 ? upTo(2) * format.superBlock * BLOCK : upTo(150);
    const size_t outputs = upTo(70);
    const bool isGated = upTo(2) == 1;
    const bool isExtreme = upTo(4) == 1;
    const size_t otherOutputs = isGated ? outputs : upTo(20);
    const auto first = matrix(format, outputs, divideUp(inputs, BLOCK), isExtreme);
    const auto second = matrix({8, 0}, otherOutputs, divideUp(inputs, BLOCK), isExtreme);
    const PackedMatrix matrices[] = {{first, format, outputs}, {second, {8, 0}, otherOutputs}};
    const auto input = isExtreme ? std::vector<float>(rows * inputs, -3) : floats(rows * inputs, 3);
    const auto norm = floats(inputs);
    const auto residual = floats(rows * (isGated ? outputs : outputs + otherOutputs));
    std::vector<float> output(residual.size());
    Linear{input.data(),    rows,         inputs, isExtreme ? nullptr : norm.data(), 1e-5F, matrices, isGated,
           residual.data(), output.data()}
        .run(workers);
    record(output);
  }

  /** Two sequences with their pages in no order. Each row sees a prefix, and some of the slots after it. */
  template <typename Element>
  void attention() {
    constexpr size_t TABLE = 7;
    constexpr size_t MASK = 24;
    const size_t kvHeads = upTo(2);
    const size_t heads = kvHeads * upTo(3);
    const size_t headWidth = 8 * upTo(17);
    std::vector<int32_t> tables(2 * TABLE);
    std::iota(tables.begin(), tables.end(), 0);
    for (int32_t& page : tables) std::swap(page, tables[upTo(tables.size()) - 1]);
    std::vector<RowPlace> rows;
    std::vector<uint8_t> mask;
    for (const int32_t table : {0, static_cast<int32_t>(TABLE)}) {
      const auto prefix = static_cast<int32_t>(upTo(TABLE * LANES - MASK) - 1);
      for (size_t row = 0, count = upTo(upTo(4) == 1 ? MASK : 4); row < count; row++) {
        rows.push_back({table, prefix + static_cast<int32_t>(row), prefix});
        for (size_t slot = 0; slot < MASK; slot++) mask.push_back(static_cast<uint8_t>(slot == row || upTo(2) == 1));
      }
    }
    const auto input = floats(rows.size() * (heads + 2 * kvHeads) * headWidth, 4);
    const auto rotations = floats(rows.size() * headWidth);
    const std::vector<float> steps(kvHeads * headWidth, 0.3F);
    auto scales = floats(tables.size() * kvHeads * 2 * LANES, 0.05F);
    for (float& scale : scales) scale = std::abs(scale);
    std::vector<Element> pages(scales.size() * divideUp(headWidth, LANES) * LANES);
    for (Element& element : pages) element = static_cast<Element>(static_cast<int>(random() % 255) - 127);
    std::vector<float> output(rows.size() * heads * headWidth);
    const float* someSteps = sizeof(Element) == 1 ? steps.data() : nullptr;
    const auto norm = floats(headWidth);
    const float* someNorm = upTo(2) == 1 ? norm.data() : nullptr;
    PagedAttention{heads,     kvHeads,  headWidth,    input.data(),  rows,          rotations.data(), mask.data(),
                   MASK,      tables,   pages.data(), scales.data(), tables.size(), sizeof(Element),  someSteps,
                   someSteps, someNorm, someNorm,     1e-6F,         output.data()}
        .run(workers);
    record(output);
  }

  void topTokens() {
    const size_t rows = upTo(3);
    const size_t vocabulary = upTo(300);
    const size_t count = upTo(std::min<size_t>(8, vocabulary));
    const auto logits = floats(rows * vocabulary, 30);
    std::vector<int32_t> tokens(rows * count);
    std::vector<float> probabilities(rows);
    TopTokens{logits.data(), rows, vocabulary, count, tokens.data(), probabilities.data()}.run(workers);
    record(tokens);
    record(probabilities);
  }

  const std::atomic<bool> cancelled = false;
  const Workers workers;
  std::minstd_rand random;
  uint64_t hash = 0xcbf29ce484222325;
};

}  // namespace

uint64_t fingerprint(const Kernels& kernels, uint32_t seed) { return Case(kernels, seed).run(); }

}  // namespace foredraft
