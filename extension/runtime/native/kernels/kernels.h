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
//   4 bits   | 4 x [16 outputs x 4 bytes] | 16 scales | 16 zero points |    296 bytes
//              byte i of group g: input 8g + i in its low half, 8g + 4 + i in its high half
//   8 bits   | 8 x [16 outputs x 4 bytes] | 16 scales |                     544 bytes
//              byte i of group g: input 4g + i. The zero point is 128.
//   32 bits  | 32 inputs x [16 outputs x float] |                          2048 bytes
//
// A scale is a uint16 that counts its output's `unit`. Zero points take 4 bits: outputs 0 to 7 in the low halves of 8
// bytes, and 8 to 15 in the high halves.
struct TileHeader {
  float unit[TILE];
  float bias[TILE];
};

constexpr size_t valueBytes(int bits) { return LANES * BLOCK * bits / 8; }
constexpr size_t blockBytes(int bits) {
  return valueBytes(bits) + (bits < 32 ? LANES * sizeof(uint16_t) : 0) + (bits == 4 ? LANES / 2 : 0);
}
constexpr size_t tileBytes(int bits, size_t blocks) {
  return sizeof(TileHeader) + blocks * TILE_COLUMNS * blockBytes(bits);
}
constexpr size_t divideUp(size_t count, size_t size) { return (count + size - 1) / size; }

/** 32 inputs of one row, rounded to 8 bits. */
struct RoundedBlock {
  int8_t values[BLOCK];
  float scale;
  /** Of `values`. */
  float sum;
};

/** The same for float32 weights, which take their inputs as they are. */
struct ExactBlock {
  float values[BLOCK];
};

/** One tile times some rows. */
struct TileProduct {
  const uint8_t* tile;
  int bits;
  size_t blocks;
  /** [blocks, rows] of RoundedBlock, or of ExactBlock for 32 bits. */
  const void* inputs;
  size_t rows;
  /** [rows, 32] */
  float* outputs;
};

// A layer's KV cache is a pool of pages. A page holds 16 tokens, each in a slot, for every key head:
//
//   pages   [page, kvHead] | keys [width, 16 slots] | values [16 slots, width] |    int8, int16 or float
//   scales  [page, kvHead] | keys [16 slots]        | values [16 slots]        |    float
//
// `width` is the head's, padded to whole vectors. Slot s of a sequence is in the page `pageTable[s / 16]`.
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
