// The launches that the CUDA backend makes. This needs no GPU.

#include <algorithm>

#include "cuda/catalogue.h"
#include "cuda/convert/rgb_to_yuv.h"
#include "cuda/detect/launch.h"
#include "cuda/fit/matrices.h"
#include "cuda/resize/float64.h"
#include "cuda/resize/launch.h"
#include "cuda/restore/launch.h"
#include "cuda/warp/launch.h"
#include "cuda/write/patches.h"
#include "cv/internal.h"
#include "tests/kernels/pins.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

using namespace internal;        // NOLINT(google-build-using-namespace)
using namespace internal::cuda;  // NOLINT(google-build-using-namespace)

class DryCuda final : public DryBackend, Queue {
 public:
  DryCuda(const Gpu& device, uint32_t features) : Queue(chooser_, device) {
    chooser_.features = features;
  }

  std::vector<const char*> KernelNames() const override { return cuda::KernelNames(chooser_); }

  Status Resize(const ResizeCall& call) override { return StatusOf(LaunchResize(call, *this)); }
  Status ResizeInFloat64(const Jobs<Float64Job>& jobs) override {
    return StatusOf(LaunchResizeInFloat64(jobs, *this));
  }
  Status ConvertToYuv(const ToYuvCall& call) override {
    return StatusOf(LaunchRgbToYuv(call, *this));
  }
  Status WritePatches(const PatchCall& call) override {
    return StatusOf(LaunchPatches(call, *this));
  }
  Status WriteMasks(const Jobs<MaskJob>& jobs) override {
    return StatusOf(LaunchMasks(jobs, *this));
  }
  Status Warp(const WarpCall& call) override { return StatusOf(LaunchWarp(call, *this)); }
  Status Crop(const CropCall& call) override {
    return StatusOf((call.by_matrix ? LaunchMatrixCrops : LaunchBoxCrops)(call, *this));
  }
  Status Detect(const DetectCall& call) override { return StatusOf(LaunchDetect(call, *this)); }
  Status Restore(const Jobs<RestoreJob>& jobs) override {
    return StatusOf(LaunchRestore(jobs, *this));
  }
  Status MakeMasks(Span<const InstanceJob> jobs) override {
    return StatusOf(LaunchInstances(jobs, *this));
  }
  Status FitMatrices(const FitCall& call) override { return StatusOf(LaunchFit(call, *this)); }

  int launches() const { return launches_; }

 private:
  static Status StatusOf(cudaError_t error) {
    return error == cudaSuccess ? Status() : Status(StatusCode::kBackendError, "failed");
  }

  cudaError_t Run(const Launch& launch) override {
    kernel_log_.Add(launch.kernel);
    ++launches_;
    EXPECT_EQ(std::ranges::count(KernelFunctions(chooser_), launch.function), 1)
        << launch.kernel << " is not preloaded";
    return cudaSuccess;
  }
  cudaError_t Clear(void* /*data*/, size_t /*bytes*/) override { return cudaSuccess; }
  cudaError_t WithScratch(size_t bytes, const std::function<cudaError_t(void*)>& use) override {
    return use(Allocate(bytes)->get());
  }

  int launches_ = 0;
};

constexpr Gpu kHopper = {132, 227 << 10};
constexpr Gpu kTuring = {40, 64 << 10};

TEST(PinsTest, Hopper) {
  ExpectPins(std::make_unique<DryCuda>(kHopper, kByteMatrices), &Pin::cuda);
}

TEST(PinsTest, TuringNeverGetsTheTensorCores) {
  Context context = ContextWith(BackendKind::kCuda, std::make_unique<DryCuda>(kTuring, 0));
  for (const Pin& pin : Pins()) {
    ASSERT_OK(pin.call(context)) << pin.what;
    for (const std::string_view name : context.last_kernels())
      EXPECT_FALSE(name.ends_with("tensor_cores_u8")) << pin.what;
  }
}

TEST(LaunchesTest, PhotosOfAnySizesAndFormatsTakeAFew) {
  auto owned = std::make_unique<DryCuda>(kHopper, kByteMatrices);
  const DryCuda& backend = *owned;
  Context context = ContextWith(BackendKind::kCuda, std::move(owned));
  const Buffer pixels = *context.Allocate(8 << 20);
  Random random(0);
  std::vector<ImageView> images;
  for (int i = 0; i < 256; ++i) {
    const Size size = random.OneIn(9)
                          ? Size{256, 300}
                          : Size{2 * random.Between(100, 600), 2 * random.Between(100, 600)};
    const PixelFormat format =
        size.width == 256
            ? PixelFormat::kRgb
            : random.Pick({PixelFormat::kRgb, PixelFormat::kRgbPlanar, PixelFormat::kNv12});
    images.push_back(ImageView::Dense(pixels.data(), size, format, context.memory()));
  }
  const Preprocess plan = *Preprocess::Create(*presets::Torchvision());
  const TensorShape shape = *plan.OutputShape(images);
  const Buffer output = *context.Allocate(shape.bytes());
  ASSERT_OK(plan.Run(context, images, {output.data(), shape, context.memory()}));
  // Three write weights, one resizes, and the others crop what already has its size.
  EXPECT_LE(backend.launches(), 6);
}

}  // namespace
}  // namespace twincv::test
