#include "instruction-sets.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(_WIN32)
#include <windows.h>
#elif !defined(__APPLE__)
#include <sys/auxv.h>
#endif

namespace foredraft {

#if defined(__x86_64__)

namespace {

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

Leaf cpuid(unsigned number, unsigned part) {
  Leaf leaf;
  __get_cpuid_count(number, part, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
  return leaf;
}

bool hasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/** The registers that the operating system saves, as bits of XCR0. */
constexpr unsigned YMM_STATE = 0x06;
constexpr unsigned ZMM_STATE = 0xe6;

unsigned savedState() {
  unsigned low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

}  // namespace

std::vector<const Kernels*> usableInstructionSets() {
  const Leaf extended = cpuid(7, 0);
  if (!hasAll(cpuid(1, 0).ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) || !hasAll(savedState(), YMM_STATE) ||
      !hasAll(extended.ebx, bit_AVX2))
    return {};
  const bool hasAvx512 =
      hasAll(savedState(), ZMM_STATE) && hasAll(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  std::vector<const Kernels*> sets;
  if (hasAvx512 && hasAll(extended.ecx, bit_AVX512VNNI)) sets.push_back(&AVX512_VNNI);
  if (extended.eax >= 1 && hasAll(cpuid(7, 1).eax, bit_AVXVNNI)) sets.push_back(&AVX_VNNI);
  if (hasAvx512) sets.push_back(&AVX512);
  sets.push_back(&AVX2);
  return sets;
}

#else

namespace {

#if defined(__APPLE__)
bool hasDotProduct() { return true; }  // all Apple silicon has it
/** Later cores have i8mm, but llvm-mca finds it no faster there. */
bool hasMatrixProduct() { return false; }
#elif defined(_WIN32)
bool hasDotProduct() { return IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE) != 0; }
/** PF_ARM_V82_I8MM_INSTRUCTIONS_AVAILABLE, which older versions of Windows answer with no. */
bool hasMatrixProduct() { return IsProcessorFeaturePresent(66) != 0; }
#else
bool hasDotProduct() { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
/** HWCAP2_I8MM, which the headers of glibc 2.28 lack. */
bool hasMatrixProduct() { return (getauxval(AT_HWCAP2) & (1U << 13)) != 0; }
#endif

}  // namespace

std::vector<const Kernels*> usableInstructionSets() {
  if (!hasDotProduct()) return {};
  if (!hasMatrixProduct()) return {&NEON_DOTPROD};
  return {&NEON_I8MM, &NEON_DOTPROD};
}

#endif

}  // namespace foredraft
