// The launches that the CUDA backend makes. This needs no GPU.

#include <algorithm>

#include "cuda/catalogue.h"
#include "cuda/convert/rgb_to_yuv.h"
#include "cuda/detect/launch.h"
#include "cuda/resize/float64.h"
#include "cuda/resize/launch.h"
#include "cuda/warp/launch.h"
#include "tests/kernels/pins.h"

namespace twincv::test {
namespace {

using namespace internal;        // NOLINT(google-build-using-namespace)
using namespace internal::cuda;  // NOLINT(google-build-using-namespace)

class DryCuda final : public DryBackend, Queue {
 public:
  DryCuda() : Queue(chooser_, 132) {}

  std::vector<const char*> KernelNames() const override { return cuda::KernelNames(chooser_); }

  Status Resize(const ResizeCall& call) override { return StatusOf(LaunchResize(call, *this)); }
  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    return StatusOf(LaunchResizeInFloat64(jobs, *this));
  }
  Status ConvertToYuv(const ToYuvCall& call) override {
    return StatusOf(LaunchRgbToYuv(call, *this));
  }
  Status Warp(const WarpCall& call) override { return StatusOf(LaunchWarp(call, *this)); }
  Status Crop(const CropCall& call) override {
    return StatusOf((call.by_matrix ? LaunchAffineCrops : LaunchBoxCrops)(call, *this));
  }
  Status Detect(const DetectCall& call) override { return StatusOf(LaunchDetect(call, *this)); }

 private:
  static Status StatusOf(cudaError_t error) {
    return error == cudaSuccess ? Status() : Status(StatusCode::kBackendError, "failed");
  }

  cudaError_t Run(const Launch& launch) override {
    kernel_log_.Add(launch.kernel);
    EXPECT_EQ(std::ranges::count(KernelFunctions(chooser_), launch.function), 1)
        << launch.kernel << " is not preloaded";
    return cudaSuccess;
  }
  cudaError_t Clear(void* /*data*/, size_t /*bytes*/) override { return cudaSuccess; }
  cudaError_t WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) override {
    return use(Allocate(bytes)->get());
  }
};

TEST(PinsTest, Hopper) { ExpectPins(std::make_unique<DryCuda>(), &Pin::cuda); }

}  // namespace
}  // namespace twincv::test
