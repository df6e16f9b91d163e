// The host program's threads and memory.

#include <thread>

#include "tests/support/backends.h"
#include "tests/support/cases.h"

namespace twincv::test {
namespace {

PreprocessCase Photos() {
  Random random(0);
  return MakeCase(*presets::Torchvision({256, 224}),
                  std::vector(6, TestImage::Noise(random, {901, 677}, PixelFormat::kRgb)));
}

TEST(ThreadPoolTest, TakesThePlaceOfTheLibrarysOwn) {
  const PreprocessCase test = Photos();
  for (const int limit : {0, 2}) {
    Device cpu(Context::Cpu(limit));
    int most = 0;
    ASSERT_OK(cpu.context().SetThreadPool({3, [&](int count, const auto& task) {
                                             most = std::max(most, count);
                                             std::vector<std::jthread> threads;
                                             for (int i = count; i-- > 0;)
                                               threads.emplace_back(task, i);
                                           }}));
    EXPECT_TRUE(test.tensor.Same(RunOn(cpu, test).block, RunOnReference(test).block));
    EXPECT_EQ(most, limit == 0 ? 3 : limit);
    ASSERT_OK(cpu.context().SetThreadPool({}));
    EXPECT_EQ(cpu.context().Description(), Context::Cpu(limit).Description());
  }
}

TEST(ThreadPoolTest, OneThatFailsGivesAnError) {
  const PreprocessCase test = Photos();
  Device cpu(Context::Cpu());
  const auto run_with = [&](const auto& parallel_for) {
    Require(cpu.context().SetThreadPool({4, parallel_for}));
    return test.plan.Run(cpu.context(), UploadAll(cpu, test.images), test.tensor.Upload(cpu));
  };
  EXPECT_EQ(run_with([](int, const auto&) {}).code(), StatusCode::kBackendError);
  EXPECT_EQ(run_with([](int, const auto&) { throw std::runtime_error("closed"); }).message(),
            "closed");
  EXPECT_EQ(cpu.context().SetThreadPool({0, {}}).code(), StatusCode::kInvalidArgument);
}

using ScratchTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(ScratchTest, AllBackends());

TEST_P(ScratchTest, OneWorkspaceWithAMovingOffsetServes) {
  const PlanFile file = *PlanFile::FromJson(*PlanFile{
      .processor = *Processor::FromJson(R"({"model_type": "qwen2_vl", "max_pixels": 90000})")}
                                                 .ToJson());
  const Buffer workspace = *context().Allocate(size_t{8} << 20);
  auto* const base = static_cast<uint8_t*>(workspace.data());
  size_t room = workspace.size();
  size_t offset = 1;
  int blocks = 0;
  ASSERT_OK(context().SetScratchAllocator(
      {[&](size_t bytes, CudaStream) -> void* {
         ++blocks;
         return offset + bytes > room ? nullptr : base + std::exchange(offset, offset + bytes);
       },
       [&](void* data, size_t bytes, CudaStream) { EXPECT_EQ(data, base + (offset -= bytes)); }}));
  EXPECT_EQ(*file.OutputHash(context()), file.output_hash);
  EXPECT_GT(blocks, 0);
  room = 0;
  EXPECT_EQ(file.OutputHash(context()).status().code(), StatusCode::kOutOfMemory);
  EXPECT_EQ(offset, 1u);
  ASSERT_OK(context().SetScratchAllocator({}));
  EXPECT_EQ(*file.OutputHash(context()), file.output_hash);
}

}  // namespace
}  // namespace twincv::test
