// Attention over a paged cache. Scores have a page's 16 slots in their lanes, and results 16 channels. A slot that a
// query does not see adds an exact zero, which is why a branch of a tree gets the bits that a chain would.
#pragma once

#include "vectors.h"

namespace foredraft {
namespace {

/** `COLUMNS` vectors of keys or values are taken at once, for `QUERIES` queries: the sums must fit in the registers. */
template <typename Element, size_t QUERIES, size_t COLUMNS>
class Attention {
 public:
  explicit Attention(const Attending& attending)
      : attending(attending), width(attending.cache.width), pages(divideUp(attending.slots, LANES)) {}

  void run() const {
    for (size_t page = 0; page < pages; page += COLUMNS) score(page);
    float factors[QUERIES];
    for (size_t query = 0; query < QUERIES; query++) factors[query] = weigh(query);
    size_t channel = 0;
    for (; channel + COLUMNS * LANES <= width; channel += COLUMNS * LANES) mix<COLUMNS>(channel, factors);
    for (; channel < width; channel += LANES) mix<1>(channel, factors);
  }

 private:
  /** Past the sequence's end it repeats the last page, so that callers need no case for it. */
  size_t placeOf(size_t page) const {
    return attending.pageTable[smaller(page, pages - 1)] * attending.cache.kvHeads * 2 * LANES;
  }
  const Element* keysOf(size_t page) const {
    return static_cast<const Element*>(attending.cache.pages) + placeOf(page) * width;
  }
  const Element* valuesOf(size_t page) const { return keysOf(page) + LANES * width; }
  const float* scalesOf(size_t page) const { return attending.cache.scales + placeOf(page); }
  float* scoresOf(size_t query) const { return attending.scores + query * pages * LANES; }

  static INLINE Floats widen(const Element* elements) {
    const auto stored = load<Vector<Element>>(elements);
    if constexpr (sizeof(Element) == sizeof(float)) return stored;
    else return convert<float>(convert<int32_t>(stored));
  }

  void score(size_t firstPage) const {
    const Element* keys[COLUMNS];
    const Element* nextKeys[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
      keys[column] = keysOf(firstPage + column);
      nextKeys[column] = keysOf(firstPage + COLUMNS + column);
      prefetch<2 * sizeof(Floats)>(scalesOf(firstPage + COLUMNS + column));
    }
    Floats sums[QUERIES][COLUMNS] = {};
    // A cache line holds this many channels of a page's keys.
    constexpr size_t STEP = CACHE_LINE / LANES / sizeof(Element);
    for (size_t line = 0; line < width; line += STEP) {
#pragma unroll
      for (size_t column = 0; column < COLUMNS; column++) {
        prefetch<CACHE_LINE>(nextKeys[column] + line * LANES);
        prefetch<CACHE_LINE>(keys[column] + (width + line) * LANES);  // the values, for `mix`
      }
#pragma unroll 1
      for (size_t channel = line; channel < line + STEP; channel++) {
#pragma unroll
        for (size_t column = 0; column < COLUMNS; column++) {
          const Floats key = widen(keys[column] + channel * LANES);
#pragma unroll
          for (size_t query = 0; query < QUERIES; query++)
            sums[query][column] =
                multiplyAdd(key, Floats(attending.vectors[query * width + channel]), sums[query][column]);
        }
      }
    }
#pragma unroll
    for (size_t column = 0; column < COLUMNS; column++) {
      const size_t page = firstPage + column;
      if (page >= pages) break;
#pragma unroll
      for (size_t query = 0; query < QUERIES; query++)
        store(scoresOf(query) + page * LANES, sums[query][column] * load<Floats>(scalesOf(page)));
    }
  }

  /** Turns a query's scores into the weights of the stored values, and gives what their sum must be multiplied by. */
  float weigh(size_t query) const {
    const auto& [prefix, end, mask] = attending.queries[query];
    float* scores = scoresOf(query);
    for (size_t slot = prefix; slot < pages * LANES; slot++)
      if (slot >= end || mask[slot - prefix] == 0) scores[slot] = LOWEST;
    Floats peaks = LOWEST;
    for (size_t page = 0; page < pages; page++) peaks = larger(peaks, load<Floats>(scores + page * LANES));
    const float highest = largestOf(peaks);
    Vector<int64_t> totals = 0;
    for (size_t page = 0; page < pages; page++) {
      const Floats weights = exponent(load<Floats>(scores + page * LANES) - highest);
      totals += inWeightUnits(weights);
      store(scores + page * LANES, weights * load<Floats>(scalesOf(page) + LANES));
    }
    return WEIGHT_UNITS / static_cast<float>(__builtin_reduce_add(totals));
  }

  template <size_t VECTORS>
  void mix(size_t firstChannel, const float* factors) const {
    Floats sums[QUERIES][VECTORS] = {};
    for (size_t page = 0; page < pages; page++) {
      const Element* values = valuesOf(page) + firstChannel;
      const size_t end = smaller(attending.slots, (page + 1) * LANES);
      for (size_t slot = page * LANES; slot < end; slot++, values += width) {
#pragma unroll
        for (size_t column = 0; column < VECTORS; column++) {
          const Floats value = widen(values + column * LANES);
#pragma unroll
          for (size_t query = 0; query < QUERIES; query++)
            sums[query][column] = multiplyAdd(value, Floats(scoresOf(query)[slot]), sums[query][column]);
        }
      }
    }
#pragma unroll
    for (size_t query = 0; query < QUERIES; query++) {
#pragma unroll
      for (size_t column = 0; column < VECTORS; column++)
        store(attending.vectors + query * width + firstChannel + column * LANES, sums[query][column] * factors[query]);
    }
  }

  const Attending attending;
  const size_t width;
  const size_t pages;
};

/** `SUMS` is how many vectors of sums the instruction set's registers hold. */
template <size_t SUMS, typename Element, size_t QUERIES = MOST_QUERIES>
void attendWith(const Attending& attending) {
  if constexpr (QUERIES > 1)
    if (attending.count < QUERIES) return attendWith<SUMS, Element, QUERIES - 1>(attending);
  Attention<Element, QUERIES, (SUMS / QUERIES < MOST_COLUMNS ? SUMS / QUERIES : MOST_COLUMNS)>(attending).run();
}

template <size_t SUMS>
void attend(const Attending& attending) {
  if (attending.cache.elementBytes == 1) attendWith<SUMS, int8_t>(attending);
  else if (attending.cache.elementBytes == 2) attendWith<SUMS, int16_t>(attending);
  else attendWith<SUMS, float>(attending);
}

inline int64_t softmaxTotal(const float* logits, size_t count, float highest) {
  Vector<int64_t> totals = 0;
  size_t start = 0;
  for (; start + LANES <= count; start += LANES)
    totals += inWeightUnits(exponent(load<Floats>(logits + start) - highest));
  Floats rest = LOWEST;
  for (size_t lane = 0; start + lane < count; lane++) rest[lane] = logits[start + lane];
  return __builtin_reduce_add(totals + inWeightUnits(exponent(rest - highest)));
}

}  // namespace
}  // namespace foredraft
