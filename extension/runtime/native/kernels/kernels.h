// The inner loops of the operators, and the memory layouts that they read.
//
// Each instruction set gives one `Kernels`. All give the same bits as the scalar one, because no sum depends on how
// many rows, lanes or threads there are: an output is always added up in the order of its inputs, or in exact integers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foredraft {

/** Outputs in a column of weights, tokens in a page of the cache, and lanes in a vector. */
constexpr size_t LANES = 16;
/** Inputs that share a scale. */
constexpr size_t BLOCK = 32;

/** Columns, and outputs, in a tile of weights. */
constexpr size_t TILE_COLUMNS = 2;
constexpr size_t TILE = TILE_COLUMNS * LANES;

// A packed matrix is a run of tiles. A tile holds 32 outputs in two columns, and is read once from start to end. Each
// column has a block for each 32 inputs:
//
//   tile     | TileHeader | column 0, block 0 | column 1, block 0 | column 0, block 1 | ...
//
// A block starts with its levels, in vectors of [16 outputs x 4 bytes]. Its inputs come in 8 groups of 4:
//
//   4 bits   4 vectors. Vector v has group 2v in the low halves of its bytes, and group 2v + 1 in the high halves.
//   5 bits   Those, and one more: bit g of a byte is the fifth bit of group g.
//   6 bits   Those, and two more: vector 4 + g / 4 has the two high bits of group g, from bit 2 (g % 4).
//   8 bits   8 vectors, one a group. The zero point is 128.
//   32 bits  32 inputs x [16 outputs x float], and nothing else.
//
// Our own formats go on with 16 scales, each a uint16 that counts its output's `unit`. With 4 bits, 8 bytes of zero
// points follow: outputs 0 to 7 in the low halves, and 8 to 15 in the high halves.
//
// ggml's formats have two factors a block instead. A weight is level x first + second, or with 6 bits (level - 32) x
// first in the block's first half and x second in the other. Before each super-block, each column has float16
// [2 factors, 16 outputs]. In a super-block of several blocks, a block ends with int8 [2, 16], which multiply those.
struct TileHeader {
  float unit[TILE];
  float bias[TILE];
};

struct Format {
  int bits;
  /** The blocks in a super-block, or 0 for our own formats. */
  size_t superBlock;

  constexpr bool operator==(const Format&) const = default;
};

/** After our own come Q4_1, Q5_1, Q4_K, Q5_K and Q6_K. */
constexpr Format FORMATS[] = {{32, 0}, {4, 0}, {8, 0}, {4, 1}, {5, 1}, {4, 8}, {5, 8}, {6, 8}};
constexpr size_t FACTOR_BYTES = 2 * LANES * sizeof(_Float16);
constexpr int SIX_BIT_ZERO = 32;
/** The zero point of 8-bit weights. */
constexpr int CENTRE = 128;

constexpr size_t valueBytes(int bits) { return LANES * BLOCK * bits / 8; }
constexpr size_t blockBytes(Format format) {
  const auto [bits, superBlock] = format;
  if (superBlock > 0) return valueBytes(bits) + (superBlock > 1 ? 2 * LANES : 0);
  return valueBytes(bits) + (bits < 32 ? LANES * sizeof(uint16_t) : 0) + (bits == 4 ? LANES / 2 : 0);
}
/** `blocks` are whole super-blocks. */
constexpr size_t tileBytes(Format format, size_t blocks) {
  const size_t factorBytes = format.superBlock > 0 ? blocks / format.superBlock * FACTOR_BYTES : 0;
  return sizeof(TileHeader) + TILE_COLUMNS * (blocks * blockBytes(format) + factorBytes);
}
constexpr size_t divideUp(size_t count, size_t size) { return (count + size - 1) / size; }

/** 32 inputs of one row, rounded to 8 bits. */
struct RoundedBlock {
  int8_t values[BLOCK];
  float scale;
  /** Of `values`, and of their first half. */
  float sum;
  float halfSum;
  /** ROUNDER - CENTRE x sum. The scalar kernels do without it. */
  float centredStart;
};

/** The same for float32 weights, which take their inputs as they are. */
struct ExactBlock {
  float values[BLOCK];
};

/** One tile times some rows. */
struct TileProduct {
  const uint8_t* tile;
  Format format;
  size_t blocks;
  /** [blocks, rows] of RoundedBlock, or of ExactBlock for 32 bits. */
  const void* inputs;
  size_t rows;
  /** [rows, 32] */
  float* outputs;
};

// A layer's KV cache is a pool of pages. A page holds 16 tokens, each in a slot, for every key head:
//
//   pages   [page, kvHead] | keys [width / P, 16 slots, P] | values [16 slots / P, width, P] |    int8, int16 or float
//   scales  [page, kvHead] | keys [16 slots]               | values [16 slots]               |    float
//
// Integers are multiplied in pairs, so P is 2 for them and 1 for floats. `width` is the head's, padded to whole
// vectors. Slot s of a sequence is in the page `pageTable[s / 16]`.
constexpr size_t pairOf(size_t elementBytes) { return elementBytes == sizeof(float) ? 1 : 2; }
constexpr size_t keyIndex(size_t channel, size_t lane, size_t pair) {
  return (channel / pair * LANES + lane) * pair + channel % pair;
}
constexpr size_t valueIndex(size_t channel, size_t lane, size_t pair, size_t width) {
  return (LANES + lane / pair * pair) * width + channel * pair + lane % pair;
}

// Products of integers are added in 32 bits. The sizes of a query's levels add up to so little that no key overflows
// them. Softmax weights have 15 bits and values at most 10, so their products are moved on after every 64 slots.
constexpr float MOST_LEVEL = 32767;
constexpr float MOST_QUERY_TOTAL = 65000;
constexpr float MOST_VALUE_LEVEL = 1023;
constexpr size_t MIXED_PAGES = 4;

struct CacheHead {
  /** This head's part of page 0. */
  const void* pages;
  const float* scales;
  /** Key heads in a page. */
  size_t kvHeads;
  size_t width;
  size_t elementBytes;
};

/** Queries that attend together, so that each key is loaded once for them all. */
constexpr size_t MOST_QUERIES = 4;
/** The most vectors of keys or values that a kernel takes at once. */
constexpr size_t MOST_COLUMNS = 4;

struct Query {
  /** It sees the slots before `prefix`, and slot `prefix + i` where `mask[i]` is set, up to `end`. */
  size_t prefix;
  size_t end;
  const uint8_t* mask;
  /** What a level of it stands for. */
  float scale;
};

/** Some queries of one sequence, and one key head. */
struct Attending {
  CacheHead cache;
  const int32_t* pageTable;
  /** The greatest `end` of the queries. */
  size_t slots;
  size_t count;
  Query queries[MOST_QUERIES];
  /** [count, width]: the queries, rotated and scaled, and then what they found. */
  float* vectors;
  /** [count, width]: the queries rounded, for a cache of integers. */
  const int16_t* levels;
  /** Room for [count, slots], with the slots padded to whole pages. */
  float* scores;
};

/** Softmax weights are added up as integers of this unit, so that the sum does not depend on their slots. */
constexpr float WEIGHT_UNITS = 0x1p30F;

// e^x = 2^n e^r, where r = x - n ln 2 is small enough for six terms of the series. The error is under 3e-7.
namespace exponential {
/** Below this the result is 0, which keeps slow denormal numbers out of the sums. */
constexpr float LEAST = -40;
constexpr float MOST = 80;
constexpr float LOG2_E = 1.44269504F;
constexpr float LN2_HIGH = 0.693359375F;
constexpr float LN2_LOW = -2.12194440e-4F;
constexpr float SERIES[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1, 1};
}  // namespace exponential

/** Values that are all smaller than this are rounded to zero. */
constexpr float TINY = 1e-30F;

/** Adding this and taking it away again rounds a float to the nearest integer. */
constexpr float ROUNDER = 0x1.8p23F;

/** Up to 16 rows of a checkpoint's matrix, to be stored as `quantize.ts` defines. */
struct Quantizing {
  const float* weights;
  size_t rows;
  size_t inputs;
  size_t block;
  uint8_t* values;
  float* scales;
  // The rest serves 4 bits only.
  const float* mean;
  const float* variance;
  uint8_t* zeros;
  float* lostMean;
};

struct Kernels {
  const char* name;
  /** `count` is a multiple of 16. */
  float (*sumOfSquares)(const float* values, size_t count);
  /** Rounds `blocks` blocks of one row, and writes them `stride` apart. */
  void (*round)(const float* row, size_t blocks, RoundedBlock* rounded, size_t stride);
  void (*multiply)(const TileProduct& product);
  /** gates = silu(gates) * ups. `count` is a multiple of 16. */
  void (*gate)(float* gates, const float* ups, size_t count);
  void (*attend)(const Attending& attending);
  /** The sum of e^(logit - highest), in WEIGHT_UNITS. */
  int64_t (*softmaxTotal)(const float* logits, size_t count, float highest);
  /** The scalar set has neither of these: `quantize.ts` defines their results. */
  void (*quantize4)(const Quantizing& quantizing);
  void (*quantize8)(const Quantizing& quantizing);
};

}  // namespace foredraft
