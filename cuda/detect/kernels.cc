#include "cuda/detect/kernels.h"

namespace twincv::internal::cuda {

extern const CandidateKernel kCandidatesWithinRows, kGeneralCandidates;
extern const NmsKernel kNmsOfMany, kNms;

namespace {

constexpr const CandidateKernel* kTable[] = {
    &kCandidatesWithinRows,
    &kGeneralCandidates,
};

constexpr const NmsKernel* kNmsTable[] = {
    &kNmsOfMany,
    &kNms,
};

}  // namespace

Span<const NmsKernel* const> NmsKernels() { return kNmsTable; }

const NmsKernel& ChooseKernel(const KernelChooser& chooser, const DetectCall& which) {
  return chooser.Choose(kNmsTable, which);
}

Span<const CandidateKernel* const> CandidateKernels() { return kTable; }

const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const Head& which) {
  return chooser.Choose(kTable, which);
}

}  // namespace twincv::internal::cuda
