#include "top-tokens.h"

namespace foredraft {

void TopTokens::run(const Workers& workers) const {
  require(count > 0 && count <= vocabulary, "TopTokens takes between one token and the whole vocabulary.");
  workers.share(rows, 1, [&](size_t row, size_t) {
    const float* scores = logits + row * vocabulary;
    int32_t* top = tokens + row * count;
    float lowest = 0;
    for (size_t token = 0; token < vocabulary; token++) {
      if (token >= count && !(scores[token] > lowest)) continue;
      size_t place = std::min(token, count - 1);
      for (; place > 0 && scores[token] > scores[top[place - 1]]; place--) top[place] = top[place - 1];
      top[place] = static_cast<int32_t>(token);
      lowest = scores[top[std::min(token, count - 1)]];
    }
    probabilities[row] =
        WEIGHT_UNITS / static_cast<float>(workers.kernels.softmaxTotal(scores, vocabulary, scores[top[0]]));
  });
}

}  // namespace foredraft
