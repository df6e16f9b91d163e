// The choice of backend, allocation, and the caller's threads and floating-point mode.

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <cfenv>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "tests/support/allocations.h"
#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

TEST(ChoiceTest, BestFallsBackAndSaysWhy) {
  const Status cuda = Context::Cuda().status();
  const Context best = Context::Best();
  EXPECT_OK(best.status());
  EXPECT_EQ(best.backend(), cuda.ok() ? BackendKind::kCuda : BackendKind::kCpu);
  EXPECT_EQ(best.fallback_reason(), cuda.message());
}

TEST(ChoiceTest, TheProbeAgreesWithAContext) {
  EXPECT_EQ(ProbeCuda().ok(), Context::Cuda().status().ok()) << ProbeCuda().message();
  EXPECT_EQ(CurrentCudaDevice().ok(), CudaHasStarted());
}

TEST(ChoiceTest, BestReachesTheData) {
  EXPECT_EQ(Context::Best(Memory::Host()).backend(), BackendKind::kCpu);
  const Context missing = Context::Best(Memory::Cuda(4096));
  EXPECT_EQ(missing.backend(), BackendKind::kCuda);
  EXPECT_FALSE(missing.status().ok());
}

#ifdef __x86_64__
TEST(ChoiceTest, TheWidestTargetComesFirst) {
  const std::string first = SimdTargets()[0];
  if (__builtin_cpu_supports("avx512vl")) {
    EXPECT_EQ(first, "avx512");
  } else {
    EXPECT_EQ(first == "avx2", __builtin_cpu_supports("avx2") != 0);
  }
  EXPECT_EQ(Context::Cpu(1).Description(), "cpu (" + first + ", 1 thread)");
}
#endif

TEST(ArenaTest, TheCallersArenaLimitsTheThreads) {
  const Context context = Context::Cpu(kArenaThreads);
  const std::string description = tbb::task_arena(3).execute([&] { return context.Description(); });
  EXPECT_TRUE(description.ends_with("3 threads)")) << description;
}

TEST(ArenaTest, TasksShareAPlanAndNest) {
  Random random(0);
  const PreprocessCase test = MakeCase(presets::Ultralytics(320),
                                       {TestImage::Noise(random, {500, 375}, PixelFormat::kNv12)});
  const Bytes expected = RunOnReference(test).block;
  tbb::parallel_for(0, 32, [&](int) {
    Device cpu(Context::Cpu());
    EXPECT_TRUE(test.tensor.Same(RunOn(cpu, test).block, expected));
  });
}

using ContextTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(ContextTest, AllBackends());

TEST_P(ContextTest, AfterReserveNothingIsAllocated) {
  Random random(0);
  const Result<Preprocess> plan = Preprocess::Create(presets::Ultralytics(160));
  std::vector<ImageView> images;
  // More geometries than the cache holds.
  for (int i = 0; i < 50; ++i) {
    const PixelFormat format =
        random.Pick({PixelFormat::kBgr, PixelFormat::kNv12, PixelFormat::kGray});
    images.push_back(TestImage::Noise(random, random.AnySize(), format).Upload(device()));
  }
  const TensorView tensor = TestTensor::Dense(*plan->OutputShape(images)).Upload(device());
  ASSERT_OK(context().Reserve(*plan, 50, {300, 300}));
  const int64_t before = AllocationCount();
  const Status status = plan->Run(context(), images, tensor);
  const int64_t after = AllocationCount();
  ASSERT_OK(status);
  EXPECT_EQ(after, before);
  EXPECT_GT(before, 0);
}

TEST_P(ContextTest, AfterReserveAConversionToYuvAllocatesNothing) {
  std::vector<ImageView> sources;
  std::vector<MutableImageView> destinations;
  for (int i = 0; i < 9; ++i) {
    sources.push_back(TestImage::Blank({8, 8}, PixelFormat::kRgbPlanar).Upload(device()));
    destinations.push_back(TestImage::Blank({8, 8}, PixelFormat::kI420).Upload(device()));
  }
  ASSERT_OK(context().Reserve(*Preprocess::Create({}), 9, {8, 8}));
  const int64_t before = AllocationCount();
  const Status status = ConvertColor(context(), sources, destinations);
  EXPECT_EQ(AllocationCount(), before);
  EXPECT_OK(status);
}

TEST(ReserveTest, ServesEveryFilter) {
  Device cpu(Context::Cpu(1));
  for (int trial = 0; trial < 50; ++trial) {
    const PreprocessCase test = RandomPreprocessCase(trial);
    const std::vector<ImageView> images = UploadAll(cpu, test.images);
    const TensorView tensor = test.tensor.Upload(cpu);
    ASSERT_OK(cpu.context().Reserve(test.plan, 5, {900, 900}));
    const int64_t before = AllocationCount();
    const Status status = test.plan.Run(cpu.context(), images, tensor);
    ASSERT_EQ(AllocationCount(), before);
    ASSERT_OK(status);
  }
}

TEST_P(ContextTest, AfterAFirstCallNothingIsAllocated) {
  Random random(0);
  const ImageView source = TestImage::Noise(random, {640, 480}, PixelFormat::kRgb).Upload(device());
  const MutableImageView destination =
      TestImage::Noise(random, {500, 300}, PixelFormat::kRgb).Upload(device());
  ASSERT_OK(Resize(context(), source, destination));
  const int64_t before = AllocationCount();
  const Status status = Resize(context(), source, destination);
  const int64_t after = AllocationCount();
  ASSERT_OK(status);
  EXPECT_EQ(after, before);
}

TEST_P(ContextTest, TheCallersFloatModeChangesNothingAndIsKept) {
  Random random(0);
  PreprocessOptions options = presets::Ultralytics(300);
  options.normalization = {Scaling::Multiply({1e-41f}), {0}, Scaling::Divide({3})};
  const std::vector images = {TestImage::Noise(random, {437, 291}, PixelFormat::kBgr)};
  const Bytes expected = RunOnReference(MakeCase(options, images)).block;

  std::fenv_t saved;
  std::fegetenv(&saved);
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);  // Subnormals are flushed, and read as zero.
  const unsigned mode = _mm_getcsr() & 0xFFC0;
#endif
  // An arena's workers take on the mode that it was made in.
  const Bytes actual = tbb::task_arena(kArenaThreads).execute([&] {
    return RunOn(device(), MakeCase(options, images)).block;
  });
  EXPECT_OK(context().Synchronize());
#ifdef __x86_64__
  EXPECT_EQ(_mm_getcsr() & 0xFFC0, mode);
#endif
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetenv(&saved);
  EXPECT_TRUE(SameBytes(actual, expected));
}

}  // namespace
}  // namespace twincv::test
