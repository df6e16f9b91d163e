// The rows that the CPU backend chooses, also for targets that this processor lacks.

#include "cpu/convert/rgb_to_yuv.h"
#include "cpu/detect/nms.h"
#include "cpu/resize/float64.h"
#include "cpu/resize/kernels.h"
#include "cpu/warp/kernels.h"
#include "cpu/write/patches.h"
#include "tests/kernels/pins.h"

namespace twincv::test {
namespace {

using namespace internal;       // NOLINT(google-build-using-namespace)
using namespace internal::cpu;  // NOLINT(google-build-using-namespace)

class DryCpu final : public DryBackend {
 public:
  explicit DryCpu(const Simd& simd) : simd_(simd) { chooser_.features = simd.features; }

  std::vector<const char*> KernelNames() const override {
    std::vector<const char*> names;
    chooser_.AppendNames(ResizeKernels(), names);
    chooser_.AppendNames(WarpKernels(), names);
    chooser_.AppendNames(CandidateKernels(), names);
    return names;
  }

  Status Resize(const ResizeCall& call) override {
    return Log(ChooseKernel(chooser_, ResizeCase{call.jobs.list[0], call.writer, simd_}).name);
  }
  Status ResizeInFloat64(const Jobs<Float64Job>& /*jobs*/) override { return Log(kFloat64Name); }
  Status ConvertToYuv(const ToYuvCall& /*call*/) override { return Log(kRgbToYuvName); }
  Status WritePatches(const PatchCall& /*call*/) override { return Log(kPatchesName); }
  Status WriteMasks(const Jobs<MaskJob>& /*jobs*/) override { return Log(kPatchesName); }
  Status Warp(const WarpCall& call) override {
    return Log(ChooseKernel(chooser_, WarpCase{call.stages, call.jobs.list[0]}).name);
  }
  Status Crop(const CropCall& /*call*/) override {
    return {StatusCode::kUnavailable, "the CPU reads a crop's box"};
  }
  Status Detect(const DetectCall& call) override {
    kernel_log_.Add(ChooseKernel(chooser_, CandidateCase{call.head, simd_}).name);
    return Log(kNmsName);
  }

 private:
  Status Log(const char* name) {
    kernel_log_.Add(name);
    return {};
  }

  const Simd simd_;
};

TEST(PinsTest, Avx2) {
  ExpectPins(std::make_unique<DryCpu>(Simd{"avx2", InstructionSet::kAvx2, 8, kFusedMultiplyAdd}),
             &Pin::avx2);
}

TEST(PinsTest, Avx512) {
  ExpectPins(std::make_unique<DryCpu>(Simd{"avx512", InstructionSet::kAvx512, 16,
                                           kFusedMultiplyAdd | kWidePermutes | kDotProducts}),
             &Pin::avx512, "cpu/resize/antialiased/multiply_add");
}

}  // namespace
}  // namespace twincv::test
