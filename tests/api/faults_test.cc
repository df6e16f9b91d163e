// Hostile arguments, limits, and memory that runs out.

#include <array>
#include <map>

#include "common/errors.h"
#include "tests/support/allocations.h"
#include "tests/support/calls.h"

namespace twincv::test {
namespace {

using enum PixelFormat;

using HostileTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(HostileTest, TunedBackends());

TEST_P(HostileTest, AnyCallIsRefusedOrEqualsTheReference) {
  Device reference(Context::Reference());
  for (int i = 0; i < Cases(1500); ++i)
    ASSERT_TRUE(AgreeOnAnyCall(Random(i), device(), reference))
        << "--seed=" << GetFlags().seed << ", case " << i;
}

// Or the test above, and the fuzzer, would compare little but refusals.
TEST(HostileCallsTest, EveryOperationIsBothAcceptedAndRefused) {
  Device cpu(Context::Cpu(1));
  std::map<std::string, std::array<int, 2>> counts;
  for (int i = 0; i < 3000; ++i, cpu.FreeAll()) {
    Random random(i);
    const PreparedCall call = PrepareAnyCall(random, cpu, true);
    ++counts[call.name][call.run(cpu.context()).ok() ? 0 : 1];
  }
  for (const auto& [name, count] : counts) {
    const auto [accepted, refused] = count;
    EXPECT_GT(4 * accepted, refused) << name;
    EXPECT_GT(refused, 0) << name;
  }
}

// `attempt` runs once for each of its allocations, with that one failing. Returns their number.
int64_t FailEachAllocation(const std::function<bool(int64_t)>& attempt) {
  int64_t index = 0;
  while (attempt(index) && !testing::Test::HasFailure()) ++index;
  return index;
}

using FaultTest = BackendTest;
INSTANTIATE_FOR_BACKENDS(FaultTest,
                         (std::vector<BackendSpec>{{BackendKind::kReference},
                                                   {BackendKind::kCpu, SimdTargets()[0], 3},
                                                   {BackendKind::kCuda}}));

TEST_P(FaultTest, AfterAnyFailedAllocationTheContextWorks) {
  int64_t failures = 0;
  for (int i = 0; i < Cases(100); ++i) {
    const auto prepare = [&](Device& on) {
      on.FreeAll();
      Random random(i);
      return PrepareAnyCall(random, on, false);
    };
    const Status usual = prepare(device()).run(context());
    const Bytes expected = device().Contents();
    failures += FailEachAllocation([&](int64_t index) {
      Device fresh(GetParam().Open());
      const PreparedCall call = prepare(fresh);
      SCOPED_TRACE(internal::Concat("case ", i, ", ", call.name, ", allocation ", index));
      Status status;
      // The reference allocates for each row or pixel.
      if (index > 20 || !WithAFailedAllocation(index, [&] { status = call.run(fresh.context()); }))
        return false;
      if (status.code() == StatusCode::kOutOfMemory) status = prepare(fresh).run(fresh.context());
      EXPECT_EQ(status.code(), usual.code()) << status.message();
      EXPECT_TRUE(SameBytes(fresh.Contents(), expected));
      return true;
    });
  }
  EXPECT_GT(failures, 0);
}

TEST_P(FaultTest, OtherCallsReportAFailedAllocation) {
  const BackendSpec& spec = GetParam();
  const std::vector<presets::Setting> settings = {{"image_processor_type", "CLIPImageProcessor"}};
  const Preprocess plan = *Preprocess::Create(presets::Ultralytics());
  const std::function<Status()> calls[] = {
      [&] { return spec.Open().status(); }, [&] { return spec.Open().Reserve(plan, 9, {9, 9}); },
      [&] { return DetectionBuffer::Allocate(context(), 2).status(); },
      [&] { return presets::HuggingFaceConfig::FromSettings(settings).status(); }};
  for (const auto& call : calls) {
    FailEachAllocation([&](int64_t index) {
      Status status;
      const bool failed = WithAFailedAllocation(index, [&] { status = call(); });
      EXPECT_EQ(status.code(), failed ? StatusCode::kOutOfMemory : StatusCode::kOk)
          << status.message();
      return failed;
    });
  }
}

// No view here has memory behind it, so a call that began its work would crash.
TEST_P(FaultTest, EachLimitPlusOneIsRefusedBeforeAnyWork) {
  constexpr int32_t kOver = kMaxSide + 1;
  Context& on = context();
  const Memory memory = on.memory();
  uint8_t* data = device().Upload(Bytes(64));
  const auto image = [&](Size size) {
    return MutableImageView{size, kGray, DataType::kU8, memory, {{data, kOver}}};
  };
  const MutableImageView pixel = TestImage::Blank({1, 1}, kGray).Upload(device());
  const auto many = ImageBatch::Strided(pixel, kMaxBatch + 1, 0);
  const auto tensor = [&](int64_t batch, int32_t channels, Size size) {
    return TensorView{data, {batch, channels, size}, memory};
  };
  const Preprocess plan = *Preprocess::Create({{Stretch{{1, 1}}}});
  const auto create = [](const Fit& fit) { return Preprocess::Create({{fit}}).status(); };
  const Detections results = *DetectionBuffer::Allocate(on, 1, 1);
  const auto detect = [&](int64_t fields, int64_t rows, int32_t most = 1) {
    const HeadView head = {data, {1, fields, rows}, DataType::kF32, memory};
    return Detect(on, head, results, {{.max_candidates = most}});
  };
  const auto* boxes = reinterpret_cast<const Box*>(data);

  const size_t before = AllocatedBytes();
  const std::pair<Status, const char*> refusals[] = {
      {Resize(on, image({kOver, 1}), pixel), "1048577x1"},
      {Resize(on, pixel, image({1, kOver})), "1x1048577"},
      {ConvertColor(on, image({1, kOver}), image({1, kOver})), "1x1048577"},
      {WarpAffine(on, pixel, image({kOver, 1}), Affine()), "1048577x1"},
      {Remap(on, image({1, 1}), pixel,
             {{ImageView{{kOver, 1}, kGrayAlpha, DataType::kF32, memory, {}}}}),
       "1048577x1"},
      {Resize(on, many, MutableImageBatch::Strided(image({1, 1}), kMaxBatch + 1, 1)), "1048577"},
      {plan.Run(on, many, tensor(kMaxBatch + 1, 3, {1, 1})), "1048577"},
      {plan.Crop(on, pixel, IndirectCrops<Box>{boxes, kMaxBatch + 1, {}, {}, memory},
                 tensor(kMaxBatch + 1, 3, {1, 1})),
       "1048577"},
      {on.Reserve(plan, kMaxBatch + 1, {1, 1}), "1048577"},
      {on.Reserve(plan, 1, {1, kOver}), "1x1048577"},
      {create(Letterbox{{kOver, 1}}), "1048577"},
      {create(ShortSide{kOver}), "1048577"},
      {ConvertTensor(on, tensor(1, kMaxTensorChannels + 1, {1, 1}), tensor(1, 1, {1, 1})), "1025"},
      {detect(4 + kMaxClasses + 1, 1), "at most 8192 classes"},
      {detect(5, kOver), "1048577"},
      {detect(4 + 2048, kMaxSide), "fewer than 2^31 scores"},
      {detect(5, 1, kOver), "1048577"},
      {Nms(on, {1, kOver, memory, boxes, &boxes->x1}, results), "1048577"},
      {DetectionBuffer::Allocate(on, 1, kOver).status(), "1048577"},
      {DetectionBuffer::Allocate(on, kMaxBatch + 1).status(), "1048577"}};
  EXPECT_LT(AllocatedBytes() - before, 1 << 20);
  for (const auto& [status, part] : refusals) {
    EXPECT_EQ(status.code(), StatusCode::kInvalidArgument) << part;
    EXPECT_NE(status.message().find(part), std::string::npos) << status.message();
  }
}

}  // namespace
}  // namespace twincv::test
