// Prints each instruction set's name and its fingerprint of each case, a line for each set.
#include <cinttypes>
#include <cstdio>
#include <string>

#include "../../../extension/runtime/native/instruction-sets/instruction-sets.h"
#include "../../../extension/runtime/native/operators/self-test.h"

int main(int /*count*/, char** arguments) {
  using namespace foredraft;
#if defined(EMULATED)
  const std::vector<const Kernels*> sets = {&SCALAR, &AVX512_VNNI, &AVX_VNNI, &AVX512, &AVX2};
#else
  const std::vector<const Kernels*> sets = usableInstructionSets();
#endif
  for (const Kernels* kernels : sets) {
    std::printf("%s", kernels->name);
    for (int seed = 0; seed < std::stoi(arguments[1]); seed++) std::printf(",%" PRIu64, fingerprint(*kernels, seed));
    std::printf("\n");
  }
}
