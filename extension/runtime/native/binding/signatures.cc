// Each operator's inputs, attributes and outputs, as `graph.ts` writes them.
#include <array>

#include "../operators/linear.h"
#include "../operators/paged-attention.h"
#include "../operators/top-tokens.h"
#include "custom-op.h"

namespace foredraft {
namespace {

using namespace ort;

size_t rowsOf(const Input& input) {
  require(input.width > 0, "A row must not be empty.");
  return input.count / input.width;
}

/** Inputs: rows, norm weights?, residual?, and up to three matrices. Without rows it gives the residual unchanged. */
Node createLinear(const Attributes& attributes) {
  const auto bits = attributes.integers("bits");
  const auto outputs = attributes.integers("outputs");
  const auto superBlocks = attributes.integers("superBlocks");
  require(bits.size() == outputs.size() && bits.size() == superBlocks.size(),
          "Linear needs the format and the outputs of each matrix.");
  for (const int64_t count : outputs) require(count > 0, "A matrix needs outputs.");
  return [=, epsilon = attributes.real("epsilon"), isGated = attributes.size("gated") != 0](const Call& call) {
    const Input input = call.input(0);
    const Input norm = call.input(1);
    const Input residual = call.input(2);
    std::vector<PackedMatrix> matrices;
    for (size_t i = 0; i < bits.size(); i++) {
      const Input tiles = call.input(3 + i);
      const Format format = {static_cast<int>(bits[i]), static_cast<size_t>(superBlocks[i])};
      matrices.push_back({{tiles.as<uint8_t>(), tiles.count}, format, static_cast<size_t>(outputs[i])});
    }
    Linear linear = {input.as<float>(), rowsOf(input), input.width,          norm.as<float>(), epsilon,
                     matrices,          isGated,       residual.as<float>(), nullptr};
    require(norm.data == nullptr || norm.count == input.width, "The norm's weights do not fit the input.");
    if (linear.rows == 0 && residual.count > 0) {
      std::copy_n(linear.residual, residual.count,
                  static_cast<float*>(call.output(0, rowsOf(residual), residual.width)));
      return;
    }
    require(residual.data == nullptr || residual.count == linear.rows * linear.outputs(),
            "The residual does not fit the output.");
    linear.output = static_cast<float*>(call.output(0, linear.rows, linear.outputs()));
    linear.run(call.workers);
  };
}

/** Inputs: rows, places, rotations, mask, page tables, pages, scales, key steps?, value steps?, query norm?, key norm?.
 * It writes into the cache. */
Node createPagedAttention(const Attributes& attributes) {
  const size_t heads = attributes.size("heads");
  const size_t kvHeads = attributes.size("kvHeads");
  const size_t headWidth = attributes.size("headWidth");
  require(heads * kvHeads * headWidth > 0, "Attention needs heads.");
  return [=, epsilon = attributes.real("epsilon")](const Call& call) {
    const auto [input, places, rotations, mask, tables, pages, scales, keySteps, valueSteps, queryNorm, keyNorm] =
        std::array{call.input(0), call.input(1), call.input(2), call.input(3), call.input(4), call.input(5),
                   call.input(6), call.input(7), call.input(8), call.input(9), call.input(10)};
    const size_t rows = rowsOf(input);
    auto* output = static_cast<float*>(call.output(0, rows, heads * headWidth));
    if (rows == 0) return;
    const size_t pageScales = kvHeads * 2 * LANES;
    const PagedAttention attention = {
        .heads = heads,
        .kvHeads = kvHeads,
        .headWidth = headWidth,
        .input = input.as<float>(),
        .rows = {places.as<RowPlace>(), rows},
        .rotations = rotations.as<float>(),
        .mask = mask.as<uint8_t>(),
        .maskWidth = mask.width,
        .pageTables = {tables.as<int32_t>(), tables.count},
        .pages = pages.data,
        .scales = scales.as<float>(),
        .pageCount = scales.count / pageScales,
        .elementBytes = pages.type == INT8    ? 1U
                        : pages.type == INT16 ? 2U
                                              : 4U,
        .keySteps = keySteps.as<float>(),
        .valueSteps = valueSteps.as<float>(),
        .queryNorm = queryNorm.as<float>(),
        .keyNorm = keyNorm.as<float>(),
        .epsilon = epsilon,
        .output = output,
    };
    require(input.width == (heads + 2 * kvHeads) * headWidth, "A row must hold its queries, keys and values.");
    require(places.count == rows * 3 && rotations.count == rows * headWidth && mask.count == rows * mask.width,
            "Each row needs a place, rotations and a mask.");
    require(pages.type == INT8 || pages.type == INT16 || pages.type == FLOAT,
            "The cache must be int8, int16 or float.");
    require(pages.count == scales.count * attention.paddedWidth(), "The cache's pages and scales do not agree.");
    for (const Input& steps : {keySteps, valueSteps})
      require(steps.data == nullptr || steps.count == kvHeads * headWidth, "The cache's steps do not fit its heads.");
    for (const Input& norm : {queryNorm, keyNorm})
      require(norm.data == nullptr || norm.count == headWidth, "A head's norm does not fit its width.");
    attention.run(call.workers);
  };
}

/** Input: logits. Outputs: tokens, probabilities. */
Node createTopTokens(const Attributes& attributes) {
  return [count = attributes.size("count")](const Call& call) {
    const Input logits = call.input(0);
    const size_t rows = rowsOf(logits);
    TopTokens{logits.as<float>(),
              rows,
              logits.width,
              count,
              static_cast<int32_t*>(call.output(0, rows, count)),
              static_cast<float*>(call.output(1, rows, 1))}
        .run(call.workers);
  };
}

}  // namespace

std::span<const Signature> signatures() {
  static const Signature all[] = {
      {"Linear", {FLOAT, FLOAT, FLOAT, UINT8, UINT8, UINT8}, 1, {FLOAT}, createLinear},
      {"PagedAttention",
       {FLOAT, INT32, FLOAT, UINT8, INT32, ANY, FLOAT, FLOAT, FLOAT, FLOAT, FLOAT},
       7,
       {FLOAT},
       createPagedAttention},
      {"TopTokens", {FLOAT}, 1, {INT32, FLOAT}, createTopTokens},
  };
  return all;
}

}  // namespace foredraft
