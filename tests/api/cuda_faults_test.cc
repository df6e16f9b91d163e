// Errors of CUDA itself.

#include <cuda_runtime_api.h>

#include <cstdlib>

#include "tests/support/heads.h"

namespace twincv::test {
namespace {

class CudaFaultTest : public DeviceTest {
 protected:
  void SetUp() override { Use(Context::Cuda()); }

  static void ExpectToWork(Device& on) {
    const TestImage row = TestImage::Dense({4, 1}, PixelFormat::kGray, {0, 100, 200, 240});
    EXPECT_EQ(Resized(on, row, {2, 1}, Interpolation::kLinear), Bytes({50, 220}));
  }
};

void FillTheDevice(Device& device) {
  Context& context = device.context();
  Random random(0);
  const TestHead head(random, HeadLayout::kYolov8, 2, 300000, 4, 0, DataType::kF32);
  const HeadView view = head.Upload(device);
  const DetectionBuffer results = DirtyResults(device, 2, 50);
  const Bytes before = BytesOf(device, results);

  std::vector<Buffer> ballast;
  for (size_t bytes = size_t{1} << 40; bytes >= size_t{1} << 20;) {
    ballast.push_back(*context.Allocate(bytes));
    if (ballast.back().size() == 0) bytes /= 2;
  }
  const Status status = Detect(context, view, results);
  ballast.clear();
  EXPECT_EQ(status.code(), StatusCode::kOutOfMemory) << status.message();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_TRUE(SameBytes(BytesOf(device, results), before));

  Device reference(Context::Reference());
  const DetectionBuffer expected = DirtyResults(reference, 2, 50);
  ASSERT_OK(Detect(reference.context(), head.Upload(reference), expected));
  ASSERT_OK(Detect(context, view, results));
  EXPECT_TRUE(SameBytes(BytesOf(device, results), BytesOf(reference, expected)));
}

// In a process of its own, which has no scratch memory from earlier calls.
TEST_F(CudaFaultTest, AFullDeviceIsAnErrorUntilThereIsRoom) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((FillTheDevice(device()), std::_Exit(HasFailure() ? 1 : 0)),
              testing::ExitedWithCode(0), "");
}

TEST_F(CudaFaultTest, ABrokenCaptureIsAnErrorUntilItEnds) {
  const MutableImageView from = TestImage::Blank({4, 4}, PixelFormat::kGray).Upload(device());
  const MutableImageView to = TestImage::Blank({2, 2}, PixelFormat::kGray).Upload(device());
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_OK(context().SetStream(stream));
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(context().Synchronize().code(), StatusCode::kBackendError);
  const Status status = Resize(context(), from, to);
  EXPECT_TRUE(status.message().starts_with("CUDA could not launch a resize")) << status.message();
  cudaGraph_t graph = nullptr;
  // This error is still the thread's last when the next calls are made.
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
  ExpectToWork(device());
  EXPECT_EQ(cudaGetLastError(), cudaErrorStreamCaptureInvalidated);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

// After a kernel has used a bad address, CUDA serves that process no more.
TEST_F(CudaFaultTest, ALostDeviceGivesErrorsAndLeavesTheCpu) {
  const auto lose_the_device = [&] {
    const MutableImageView to = TestImage::Blank({2, 2}, PixelFormat::kGray).Upload(device());
    MutableImageView freed = to;
    freed.planes[0].data = context().Allocate(size_t{1} << 26)->data();
    EXPECT_OK(Resize(context(), freed, to));
    EXPECT_EQ(context().Synchronize().code(), StatusCode::kBackendError);
    EXPECT_EQ(Resize(context(), freed, to).code(), StatusCode::kBackendError);
    device().FreeAll();
    Device best(Context::Best());
    EXPECT_EQ(best.context().backend(), BackendKind::kCpu);
    ExpectToWork(best);
    std::_Exit(HasFailure() ? 1 : 0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, rather than a fork.
  EXPECT_EXIT(lose_the_device(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace twincv::test
