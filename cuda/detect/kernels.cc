#include "cuda/detect/kernels.h"

namespace twincv::internal::cuda {

extern const CandidateKernel kCandidatesWithinRows, kGeneralCandidates;

namespace {

constexpr const CandidateKernel* kTable[] = {
    &kCandidatesWithinRows,
    &kGeneralCandidates,
};

}  // namespace

Span<const CandidateKernel* const> CandidateKernels() { return kTable; }

const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const Head& which) {
  return chooser.Choose(kTable, which);
}

}  // namespace twincv::internal::cuda
