#include "cpu/detect/kernels.h"

namespace twincv::internal::cpu {

extern const CandidateKernel kCandidatesAcrossRows, kCandidatesWithinRows, kSoftmaxCandidates,
    kGeneralCandidates;

namespace {

constexpr const CandidateKernel* kTable[] = {
    &kCandidatesAcrossRows,
    &kCandidatesWithinRows,
    &kSoftmaxCandidates,
    &kGeneralCandidates,
};

}  // namespace

Span<const CandidateKernel* const> CandidateKernels() { return kTable; }

const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const CandidateCase& which) {
  return chooser.Choose(kTable, which);
}

}  // namespace twincv::internal::cpu
