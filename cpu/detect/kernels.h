// The table of kernels that find the candidates in a detector's head.

#ifndef TWINCV_CPU_DETECT_KERNELS_H_
#define TWINCV_CPU_DETECT_KERNELS_H_

#include <cstdint>

#include "common/math/head.h"
#include "cpu/kernel.h"

namespace twincv::internal::cpu {

struct CandidateCase {
  const Head& head;
  const Simd& simd;
};

// A kernel lists one image's keys, in any order, and returns their end.
using CandidateKernel = Kernel<CandidateCase, Key*(const CandidateCase&, int64_t image, Key* keys)>;

Span<const CandidateKernel* const> CandidateKernels();
const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const CandidateCase& which);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_DETECT_KERNELS_H_
