#include "paged-attention.h"

#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>

namespace foredraft {
namespace {

constexpr size_t WIDEST_HEAD = 1024;
/** Fewer keys and values than this are not worth another thread. */
constexpr size_t LEAST_STORED = 16;
/** A head's rows lie too far apart for the processor to fetch them by itself. */
constexpr size_t ROWS_AHEAD = 4;

const float* headOf(const PagedAttention& attention, size_t row, size_t head) {
  return attention.input + (row * (attention.heads + 2 * attention.kvHeads) + head) * attention.headWidth;
}

void normalize(float* head, const float* weights, size_t width, float epsilon) {
  float squares = 0;
  for (size_t i = 0; i < width; i++) squares += head[i] * head[i];
  const float factor = 1 / std::sqrt(squares / static_cast<float>(width) + epsilon);
  for (size_t i = 0; i < width; i++) head[i] = head[i] * factor * weights[i];
}

/** Reads a query or a key, and turns each channel of its first half with its partner in the second. */
void rotate(const PagedAttention& attention, size_t row, size_t head, float* rotated) {
  std::copy_n(headOf(attention, row, head), attention.headWidth, rotated);
  const float* norm = head < attention.heads ? attention.queryNorm : attention.keyNorm;
  if (norm != nullptr) normalize(rotated, norm, attention.headWidth, attention.epsilon);
  const size_t half = attention.headWidth / 2;
  const float* cosines = attention.rotations + row * attention.headWidth;
  const float* sines = cosines + half;
  for (size_t i = 0; i < half; i++) {
    const float first = rotated[i];
    rotated[i] = first * cosines[i] - rotated[half + i] * sines[i];
    rotated[half + i] = rotated[half + i] * cosines[i] + first * sines[i];
  }
}

float peakOf(const float* values, size_t count) {
  // The bits of floats without their sign are in the order of their sizes, and integers are compared in vectors.
  int32_t bits = 0;
  for (size_t i = 0; i < count; i++) bits = std::max(bits, std::bit_cast<int32_t>(std::abs(values[i])));
  return std::bit_cast<float>(bits);
}

/** Gives the scale of the levels. `count` is a multiple of 16. */
float roundQuery(const float* query, size_t count, float mostTotal, int16_t* levels) {
  float totals[LANES] = {};
  for (size_t i = 0; i < count; i += LANES)
    for (size_t lane = 0; lane < LANES; lane++) totals[lane] += std::abs(query[i + lane]);
  const float scale =
      std::max(peakOf(query, count) / MOST_LEVEL, std::accumulate(totals, totals + LANES, 0.0F) / mostTotal);
  const float inverse = scale > TINY ? 1 / scale : 0;
  for (size_t i = 0; i < count; i++)
    levels[i] = static_cast<int16_t>(std::bit_cast<int32_t>(query[i] * inverse + ROUNDER));
  return scale;
}

/** Writes a key or a value to the places that `indexOf` gives its channels, and gives its scale. */
template <typename Element, typename IndexOf>
float storeAs(float* head, size_t width, const float* steps, float mostLevel, Element* page, IndexOf indexOf) {
  for (size_t i = 0; steps != nullptr && i < width; i++) head[i] /= steps[i];
  if constexpr (std::is_floating_point_v<Element>) {
    for (size_t i = 0; i < width; i++) page[indexOf(i)] = head[i];
    return 1;
  } else {
    const float peak = peakOf(head, width);
    const float levels = std::min<float>(mostLevel, std::numeric_limits<Element>::max());
    const float inverse = peak > TINY ? levels / peak : 0;
    for (size_t i = 0; i < width; i++)
      page[indexOf(i)] = static_cast<Element>(std::bit_cast<int32_t>(head[i] * inverse + ROUNDER));
    return peak / levels;
  }
}

const float* stepsOf(const PagedAttention& attention, const float* steps, size_t kvHead) {
  return steps == nullptr ? nullptr : steps + kvHead * attention.headWidth;
}

template <typename Element>
void storeToken(const PagedAttention& attention, size_t row, size_t kvHead) {
  const RowPlace& place = attention.rows[row];
  const size_t width = attention.paddedWidth();
  const size_t page = attention.pageTables[place.table + place.slot / LANES];
  const size_t start = (page * attention.kvHeads + kvHead) * 2 * LANES;
  const size_t lane = place.slot % LANES;
  constexpr size_t PAIR = pairOf(sizeof(Element));
  Element* elements = static_cast<Element*>(attention.pages) + start * width;
  if (const size_t later = row + ROWS_AHEAD; later < attention.rows.size())
    for (const size_t first : {attention.heads, attention.heads + attention.kvHeads})
      fetchAhead(headOf(attention, later, first + kvHead), attention.headWidth);
  float head[WIDEST_HEAD];
  rotate(attention, row, attention.heads + kvHead, head);
  attention.scales[start + lane] =
      storeAs(head, attention.headWidth, stepsOf(attention, attention.keySteps, kvHead), MOST_LEVEL, elements,
              [&](size_t channel) { return keyIndex(channel, lane, PAIR); });
  std::copy_n(headOf(attention, row, attention.heads + attention.kvHeads + kvHead), attention.headWidth, head);
  attention.scales[start + LANES + lane] =
      storeAs(head, attention.headWidth, stepsOf(attention, attention.valueSteps, kvHead), MOST_VALUE_LEVEL, elements,
              [&](size_t channel) { return valueIndex(channel, lane, PAIR, width); });
}

/** Queries of one key head that attend together. They are numbered by row, and within a row by head. */
struct QueryRun {
  size_t first;
  size_t count;
};

/** A long run loads each key less often, but a short pass needs short ones to have a task for each thread. */
std::vector<QueryRun> queryRuns(const PagedAttention& attention, size_t threads) {
  const size_t longest = std::clamp<size_t>(attention.rows.size() * attention.heads / threads, 1, MOST_QUERIES);
  const size_t sharing = attention.heads / attention.kvHeads;
  const auto tableOf = [&](size_t query) { return attention.rows[query / sharing].table; };
  std::vector<QueryRun> runs;
  for (size_t query = 0; query < attention.rows.size() * sharing; query++) {
    if (runs.empty() || runs.back().count == longest || tableOf(query) != tableOf(query - 1))
      runs.push_back({query, 0});
    runs.back().count++;
  }
  return runs;
}

void attend(const PagedAttention& attention, size_t kvHead, QueryRun run, float* scores, const Kernels& kernels) {
  const size_t sharing = attention.heads / attention.kvHeads;
  const size_t headWidth = attention.headWidth;
  const size_t width = attention.paddedWidth();
  const size_t start = kvHead * 2 * LANES;
  const void* pages = static_cast<const uint8_t*>(attention.pages) + start * width * attention.elementBytes;
  alignas(64) float vectors[MOST_QUERIES * WIDEST_HEAD];
  alignas(64) int16_t levels[MOST_QUERIES * WIDEST_HEAD];
  Attending attending = {
      .cache = {pages, attention.scales + start, attention.kvHeads, width, attention.elementBytes},
      .pageTable = &attention.pageTables[attention.rows[run.first / sharing].table],
      .slots = 0,
      .count = run.count,
      .queries = {},
      .vectors = vectors,
      .levels = levels,
      .scores = scores,
  };
  const float* keySteps = stepsOf(attention, attention.keySteps, kvHead);
  const float* valueSteps = stepsOf(attention, attention.valueSteps, kvHead);
  const float sharpness = 1 / std::sqrt(static_cast<float>(headWidth));
  for (size_t index = 0; index < run.count; index++) {
    const size_t row = (run.first + index) / sharing;
    const size_t end = attention.rows[row].slot + 1;
    attending.queries[index] = {static_cast<size_t>(attention.rows[row].prefix), end,
                                attention.mask + row * attention.maskWidth, 1};
    attending.slots = std::max(attending.slots, end);
    float* vector = vectors + index * width;
    const size_t head = kvHead * sharing + (run.first + index) % sharing;
    rotate(attention, row, head, vector);
    fetchAhead<true>(attention.output + (row * attention.heads + head) * headWidth, headWidth);
    if (row + ROWS_AHEAD < attention.rows.size()) fetchAhead(headOf(attention, row + ROWS_AHEAD, head), headWidth);
    for (size_t i = 0; i < headWidth; i++) vector[i] *= keySteps == nullptr ? sharpness : sharpness * keySteps[i];
    std::fill(vector + headWidth, vector + width, 0.0F);
    if (pairOf(attention.elementBytes) == 2)
      attending.queries[index].scale = roundQuery(
          vector, width, MOST_QUERY_TOTAL * (attention.elementBytes == 1 ? 256.0F : 1.0F), levels + index * width);
  }
  kernels.attend(attending);
  for (size_t index = 0; index < run.count; index++) {
    const size_t head =
        (run.first + index) / sharing * attention.heads + kvHead * sharing + (run.first + index) % sharing;
    const float* found = vectors + index * width;
    for (size_t i = 0; i < headWidth; i++)
      attention.output[head * headWidth + i] = valueSteps == nullptr ? found[i] : found[i] * valueSteps[i];
  }
}

/** Checks that every row stays inside its mask, its page table and the cache. Gives the most pages that one sees. */
size_t checkPlaces(const PagedAttention& attention) {
  for (const int32_t page : attention.pageTables)
    require(page >= 0 && static_cast<size_t>(page) < attention.pageCount,
            "A page table names a page outside the cache.");
  size_t mostPages = 0;
  for (const auto& [table, slot, prefix] : attention.rows) {
    require(prefix >= 0 && prefix <= slot && static_cast<size_t>(slot - prefix) < attention.maskWidth,
            "A row's slot lies outside its mask.");
    require(table >= 0 && table + slot / LANES < attention.pageTables.size(),
            "A row's slot lies outside its page table.");
    mostPages = std::max(mostPages, slot / LANES + 1);
  }
  return mostPages;
}

}  // namespace

void PagedAttention::run(const Workers& workers) const {
  require(kvHeads > 0 && heads % kvHeads == 0, "The heads must share the key heads evenly.");
  require(headWidth % 2 == 0 && headWidth <= WIDEST_HEAD, "A head's width must be even, and at most 1024.");
  const size_t scoreCount = MOST_QUERIES * checkPlaces(*this) * LANES;
  const auto store = elementBytes == 1   ? storeToken<int8_t>
                     : elementBytes == 2 ? storeToken<int16_t>
                                         : storeToken<float>;
  workers.share(kvHeads * rows.size(), LEAST_STORED,
                [&](size_t task, size_t) { store(*this, task % rows.size(), task / rows.size()); });

  const std::vector<QueryRun> runs = queryRuns(*this, workers.threads);
  const std::unique_ptr<float[]> scores(new float[workers.threads * scoreCount]);
  workers.share(kvHeads * runs.size(), 1, [&](size_t task, size_t worker) {
    attend(*this, task / runs.size(), runs[task % runs.size()], &scores[worker * scoreCount], workers.kernels);
  });
}

}  // namespace foredraft
