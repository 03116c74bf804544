// Attention over a paged cache. Scores have a page's 16 slots in their lanes, and results 16 channels. A slot that a
// query does not see adds an exact zero, which is why a branch of a tree gets the bits that a chain would.
//
// `Set::addPairs(sums, stored, pair)` adds to each lane the products of its two integers with those at `pair`.
#pragma once

#include "vectors.h"

namespace foredraft {
namespace {

/** How a cache's elements are multiplied. A `Factor` is a query's channel or a slot's weight. */
template <typename Set, typename Element>
struct Arithmetic {
  using Factor = int16_t;
  using Sums = Ints;
  using Totals = Vector<double>;
  static INLINE Pairs widen(const Element* stored) {
    return __builtin_convertvector(load<Vector<Element, 2 * LANES>>(stored), Pairs);
  }
  static INLINE Ints add(Ints sums, Pairs stored, const int16_t* pair) { return Set::addPairs(sums, stored, pair); }
};

template <typename Set>
struct Arithmetic<Set, float> {
  using Factor = float;
  using Sums = Floats;
  using Totals = Floats;
  static INLINE Floats widen(const float* stored) { return load<Floats>(stored); }
  static INLINE Floats add(Floats sums, Floats stored, const float* factor) {
    return multiplyAdd(stored, Floats(*factor), sums);
  }
};

/** `COLUMNS` vectors of keys or values are taken at once, for `QUERIES` queries: the sums must fit in the registers. */
template <typename Set, typename Element, size_t QUERIES, size_t COLUMNS>
class Attention {
  using Math = Arithmetic<Set, Element>;
  using Factor = Math::Factor;
  static constexpr size_t PAIR = pairOf(sizeof(Element));
  static constexpr bool IS_INTEGER = PAIR == 2;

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
  /** They take the place of the scores. */
  Factor* weightsOf(size_t query) const { return reinterpret_cast<Factor*>(scoresOf(query)); }
  const Factor* queries() const {
    if constexpr (IS_INTEGER) return attending.levels;
    else return attending.vectors;
  }

  void score(size_t firstPage) const {
    const Element* keys[COLUMNS];
    const Element* nextKeys[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
      keys[column] = keysOf(firstPage + column);
      nextKeys[column] = keysOf(firstPage + COLUMNS + column);
      prefetch<2 * sizeof(Floats)>(scalesOf(firstPage + COLUMNS + column));
    }
    typename Math::Sums sums[QUERIES][COLUMNS] = {};
    const size_t width = this->width;
    const Factor* factors = queries();
    // A cache line holds this many channels of a page's keys.
    constexpr size_t STEP = CACHE_LINE / LANES / sizeof(Element);
    for (size_t line = 0; line < width; line += STEP) {
#pragma unroll
      for (size_t column = 0; column < COLUMNS; column++) {
        prefetch<CACHE_LINE>(nextKeys[column] + line * LANES);
        prefetch<CACHE_LINE>(keys[column] + (width + line) * LANES);  // the values, for `mix`
      }
#pragma unroll
      for (size_t step = 0; step < STEP; step += PAIR) {
#pragma unroll
        for (size_t column = 0; column < COLUMNS; column++) {
          const auto key = Math::widen(keys[column] + (line + step) * LANES);
#pragma unroll
          for (size_t query = 0; query < QUERIES; query++)
            sums[query][column] = Math::add(sums[query][column], key, factors + query * width + line + step);
        }
      }
    }
#pragma unroll
    for (size_t column = 0; column < COLUMNS; column++) {
      const size_t page = firstPage + column;
      if (page >= pages) break;
#pragma unroll
      for (size_t query = 0; query < QUERIES; query++)
        store(scoresOf(query) + page * LANES,
              convert<float>(sums[query][column]) * load<Floats>(scalesOf(page)) * attending.queries[query].scale);
    }
  }

  /** Turns a query's scores into the weights of the stored values, and gives what their sum must be multiplied by. */
  float weigh(size_t query) const {
    const auto& [prefix, end, mask, scale] = attending.queries[query];
    // A store may change any member, as far as the compiler knows.
    const size_t pages = this->pages;
    float* scores = scoresOf(query);
    Factor* levels = weightsOf(query);
    for (size_t slot = prefix; slot < pages * LANES; slot++)
      if (slot >= end || mask[slot - prefix] == 0) scores[slot] = LOWEST;
    Floats peaks = LOWEST;
    for (size_t page = 0; page < pages; page++) peaks = larger(peaks, load<Floats>(scores + page * LANES));
    const float highest = largestOf(peaks);
    Vector<int64_t> totals = 0;
    peaks = 0;
    for (size_t page = 0; page < pages; page++) {
      const Floats weights = exponent(load<Floats>(scores + page * LANES) - highest);
      const Floats scaled = weights * load<Floats>(scalesOf(page) + LANES);
      totals += inWeightUnits(weights);
      peaks = larger(peaks, scaled);
      store(scores + page * LANES, scaled);
    }
    const float factor = WEIGHT_UNITS / static_cast<float>(__builtin_reduce_add(totals));
    if constexpr (!IS_INTEGER) return factor;
    const float peak = largestOf(peaks);
    const float inverse = peak > TINY ? MOST_LEVEL / peak : 0;
    for (size_t slot = 0; slot < pages * LANES; slot += LANES)
      store(levels + slot, convert<int16_t>(__builtin_bit_cast(Ints, load<Floats>(scores + slot) * inverse + ROUNDER)));
    return factor * (peak / MOST_LEVEL);
  }

  template <size_t VECTORS>
  void mix(size_t firstChannel, const float* factors) const {
    typename Math::Totals totals[QUERIES][VECTORS] = {};
    const size_t run = IS_INTEGER ? MIXED_PAGES : pages;
    const size_t stride = width * PAIR;
    for (size_t first = 0; first < pages; first += run) {
      typename Math::Sums sums[QUERIES][VECTORS] = {};
      for (size_t page = first; page < smaller(pages, first + run); page++) {
        const Element* values = valuesOf(page) + firstChannel * PAIR;
        const size_t end = IS_INTEGER ? LANES : smaller(LANES, attending.slots - page * LANES);
        const Factor* weights[QUERIES];
        for (size_t query = 0; query < QUERIES; query++) weights[query] = weightsOf(query) + page * LANES;
#pragma unroll 8
        for (size_t lane = 0; lane < end; lane += PAIR, values += stride) {
#pragma unroll
          for (size_t column = 0; column < VECTORS; column++) {
            const auto value = Math::widen(values + column * LANES * PAIR);
#pragma unroll
            for (size_t query = 0; query < QUERIES; query++)
              sums[query][column] = Math::add(sums[query][column], value, weights[query] + lane);
          }
        }
      }
#pragma unroll
      for (size_t i = 0; i < QUERIES * VECTORS; i++)
        totals[i / VECTORS][i % VECTORS] +=
            __builtin_convertvector(sums[i / VECTORS][i % VECTORS], typename Math::Totals);
    }
    for (size_t query = 0; query < QUERIES; query++)
      for (size_t column = 0; column < VECTORS; column++)
        store(attending.vectors + query * width + firstChannel + column * LANES,
              convert<float>(totals[query][column]) * factors[query]);
  }

  const Attending attending;
  const size_t width;
  const size_t pages;
};

/** `Set::SUMS` is how many vectors of sums stay in registers, with room left for what is added to them. */
template <typename Set, typename Element, size_t QUERIES = MOST_QUERIES>
void attendWith(const Attending& attending) {
  if constexpr (QUERIES > 1)
    if (attending.count < QUERIES) return attendWith<Set, Element, QUERIES - 1>(attending);
  Attention<Set, Element, QUERIES, (Set::SUMS / QUERIES < MOST_COLUMNS ? Set::SUMS / QUERIES : MOST_COLUMNS)>(attending)
      .run();
}

template <typename Set>
void attend(const Attending& attending) {
  if (attending.cache.elementBytes == 1) attendWith<Set, int8_t>(attending);
  else if (attending.cache.elementBytes == 2) attendWith<Set, int16_t>(attending);
  else attendWith<Set, float>(attending);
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
