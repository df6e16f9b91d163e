// Streams and graphs.

#include <cuda_runtime_api.h>

#include <atomic>
#include <thread>

#include "tests/support/backends.h"
#include "tests/support/cases.h"
#include "tests/support/heads.h"

#define ASSERT_CUDA(expression) ASSERT_EQ(expression, cudaSuccess)

namespace twincv::test {
namespace {

class CudaStreamTest : public DeviceTest {
 protected:
  void SetUp() override {
    Use(Context::Cuda());
    if (IsSkipped() || HasFailure()) return;
    ASSERT_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    ASSERT_OK(context().SetStream(stream_));
  }

  void TearDown() override {
    if (graph_ != nullptr) cudaGraphExecDestroy(graph_);
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }

  // A global capture fails if the call allocates, synchronises or uses another stream.
  template <typename Call>
  void Capture(const Call& call, bool kernels_alone = true) {
    cudaGraph_t graph = nullptr;
    ASSERT_CUDA(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    const Status status = call();
    ASSERT_CUDA(cudaStreamEndCapture(stream_, &graph));
    ASSERT_OK(status);
    std::vector<cudaGraphNode_t> nodes(1000);
    size_t count = nodes.size();
    ASSERT_CUDA(cudaGraphGetNodes(graph, nodes.data(), &count));
    ASSERT_GT(count, 0);
    for (size_t i = 0; i < count; ++i) {
      cudaGraphNodeType type{};
      ASSERT_CUDA(cudaGraphNodeGetType(nodes[i], &type));
      ASSERT_TRUE(type == cudaGraphNodeTypeKernel ||
                  (!kernels_alone && type == cudaGraphNodeTypeMemset));
    }
    ASSERT_CUDA(cudaGraphInstantiate(&graph_, graph, 0));
    ASSERT_CUDA(cudaGraphDestroy(graph));
  }

  static std::vector<TestImage> Frames(uint64_t seed, int count, PixelFormat format) {
    Random random(seed);
    std::vector<TestImage> frames(count);
    for (TestImage& frame : frames) frame = TestImage::Noise(random, random.AnySize(), format);
    return frames;
  }

  cudaStream_t stream_ = nullptr;
  cudaGraphExec_t graph_ = nullptr;
};

TEST_F(CudaStreamTest, AGraphReplaysAfterLaterCalls) {
  const PreprocessCase test = MakeCase(presets::Ultralytics(96), Frames(0, 40, PixelFormat::kBgr));
  const Bytes expected = RunOnReference(test).block;
  const TensorView tensor = test.tensor.Upload(device());
  std::vector<ImageView> views = UploadAll(device(), test.images);
  ASSERT_NO_FATAL_FAILURE(Capture([&] { return test.plan.Run(context(), views, tensor); }));
  ASSERT_TRUE(SameBytes(test.tensor.Download(device(), tensor), test.tensor.block));

  const PreprocessCase other =
      MakeCase(presets::Ultralytics(50), Frames(1, 90, PixelFormat::kNv12));
  views = UploadAll(device(), other.images);
  for (int replay = 0; replay < 3; ++replay) {
    ASSERT_OK(other.plan.Run(context(), views, other.tensor.Upload(device())));
    ASSERT_CUDA(cudaMemsetAsync(tensor.data, 0, expected.size(), stream_));
    ASSERT_CUDA(cudaGraphLaunch(graph_, stream_));
    ASSERT_TRUE(test.tensor.Same(test.tensor.Download(device(), tensor), expected));
  }
}

TEST_F(CudaStreamTest, OneGraphServesNewFrames) {
  constexpr int kCount = 6;
  const Result<Preprocess> plan = Preprocess::Create(presets::Ultralytics(96));
  const TestTensor layout = TestTensor::Dense({kCount, 3, {96, 96}});
  const TensorView tensor = layout.Upload(device());
  auto* views = reinterpret_cast<ImageView*>(device().Upload(Bytes(kCount * sizeof(ImageView))));
  const IndirectBatch batch = {views, kCount, PixelFormat::kNv12, device().memory()};
  ASSERT_NO_FATAL_FAILURE(Capture([&] { return plan->Run(context(), batch, tensor); }));
  for (int replay = 0; replay < 5; ++replay) {
    const PreprocessCase test = MakeCase(plan->options(), Frames(replay, kCount, batch.format));
    ASSERT_OK(
        context().Copy(views, UploadAll(device(), test.images).data(), kCount * sizeof(ImageView)));
    ASSERT_CUDA(cudaGraphLaunch(graph_, stream_));
    ASSERT_TRUE(layout.Same(layout.Download(device(), tensor), RunOnReference(test).block));
  }
}

// Everything that changes from frame to frame is in one device's memory.
struct Pipeline {
  static constexpr int kFrames = 3;
  static constexpr int kCapacity = 10;

  Pipeline(Device& on, const TestHead& first)
      : device(on),
        views(on.UploadList(std::vector<ImageView>(kFrames))),
        placements(on.UploadList(std::vector<Placement>(kFrames))),
        head(first.Upload(on)),
        found(DirtyResults(on, kFrames, kCapacity)),
        input(input_layout.Upload(on)),
        crops(crop_layout.Upload(on)) {}

  Status Run() {
    const IndirectBatch frames = {views, kFrames, PixelFormat::kNv12, device.memory()};
    Status status = letterbox.Run(device.context(), frames, input, placements);
    if (status.ok())
      status = Detect(device.context(), head, found, {}, IndirectPlacements{placements});
    const IndirectCrops<Box> boxes = {found.boxes, crops.shape.batch, nullptr, found.counts,
                                      device.memory()};
    return status.ok() ? cropper.Crop(device.context(), frames, boxes, crops) : status;
  }

  void Load(const std::vector<TestImage>& frames, const TestHead& next) {
    Require(device.context().Copy(views, UploadAll(device, frames).data(),
                                  kFrames * sizeof(ImageView)));
    Require(
        device.context().Copy(const_cast<void*>(head.data), next.block.data(), next.block.size()));
  }

  std::vector<Bytes> Outputs() {
    return {input_layout.Download(device, input), BytesOf(device, found),
            crop_layout.Download(device, crops)};
  }

  Preprocess letterbox = *Preprocess::Create(presets::Ultralytics(96));
  Preprocess cropper = *Preprocess::Create({{Stretch{{16, 24}}}});
  TestTensor input_layout = TestTensor::Dense({kFrames, 3, {96, 96}});
  TestTensor crop_layout = TestTensor::Dense({int64_t{kFrames} * kCapacity, 3, {16, 24}});
  Device& device;
  ImageView* views;
  Placement* placements;
  HeadView head;
  DetectionBuffer found;
  TensorView input;
  TensorView crops;
};

TEST_F(CudaStreamTest, DetectionAndCropsReplayAsOneGraph) {
  Random random(0);
  TestHead head(random, HeadLayout::kYolov8, Pipeline::kFrames, 189, 4, 0, DataType::kF32);
  Device reference(Context::Reference());
  Pipeline expected(reference, head);
  Pipeline actual(device(), head);
  ASSERT_NO_FATAL_FAILURE(Capture([&] { return actual.Run(); }, false));
  for (int replay = 0; replay < 5; ++replay) {
    std::rotate(head.block.begin(), head.block.begin() + sizeof(float), head.block.end());
    for (Pipeline* each : {&expected, &actual})
      each->Load(Frames(replay, Pipeline::kFrames, PixelFormat::kNv12), head);
    ASSERT_OK(expected.Run());
    ASSERT_GT(expected.found.counts[0], 0);
    ASSERT_OK(
        Detect(context(), actual.head, DirtyResults(device(), Pipeline::kFrames, 100 * replay)));
    ASSERT_CUDA(cudaGraphLaunch(graph_, stream_));
    ASSERT_TRUE(actual.Outputs() == expected.Outputs()) << replay;
  }
}

// A detection with its expected results.
struct Detector {
  Detector(Device& on, uint64_t seed) : device(on) {
    Random random(seed);
    const TestHead given(random, HeadLayout::kYolov8, 2, 3000, 4, 0, DataType::kF32);
    head = given.Upload(on);
    results = DirtyResults(on, 2, 50);
    Device reference(Context::Reference());
    const DetectionBuffer found = DirtyResults(reference, 2, 50);
    Require(Detect(reference.context(), given.Upload(reference), found));
    expected = BytesOf(reference, found);
  }

  Status Run(Context& context) const { return Detect(context, head, results); }
  bool IsRight() const { return BytesOf(device, results) == expected; }

  Device& device;
  HeadView head;
  DetectionBuffer results;
  Bytes expected;
};

TEST_F(CudaStreamTest, AGraphWithDetectionIsClonedAndInstantiatedTwice) {
  const Detector captured(device(), 0);
  const Detector other(device(), 1);
  cudaGraph_t graphs[2] = {};
  cudaGraphExec_t instances[3] = {};
  {
    Context brief = Context::Cuda(stream_);
    ASSERT_CUDA(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    EXPECT_OK(captured.Run(brief));
    ASSERT_CUDA(cudaStreamEndCapture(stream_, graphs));
  }
  ASSERT_CUDA(cudaGraphClone(&graphs[1], graphs[0]));
  for (int i = 0; i < 3; ++i) ASSERT_CUDA(cudaGraphInstantiate(&instances[i], graphs[i / 2], 0));
  for (cudaGraph_t graph : graphs) ASSERT_CUDA(cudaGraphDestroy(graph));
  Context beside = Context::Cuda();
  for (cudaGraphExec_t instance : instances) {
    const Buffer& buffer = captured.results.buffer;
    ASSERT_CUDA(cudaMemsetAsync(buffer.data(), 1, buffer.size(), stream_));
    for (int replay = 0; replay < 20; ++replay) {
      ASSERT_CUDA(cudaGraphLaunch(instance, stream_));
      ASSERT_OK(other.Run(beside));
    }
    ASSERT_OK(beside.Synchronize());
    EXPECT_TRUE(captured.IsRight() && other.IsRight());
    ASSERT_CUDA(cudaGraphExecDestroy(instance));
  }
}

TEST_F(CudaStreamTest, AnotherThreadsWorkAndItsEndLeaveACaptureAlone) {
  const Detector captured(device(), 0);
  const Detector other(device(), 1);
  cudaStream_t side = nullptr;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  const auto elsewhere = [&] {
    Context own = Context::Cuda(side);
    EXPECT_OK(own.Allocate(1 << 22).status());
    EXPECT_OK(other.Run(own));
    EXPECT_OK(own.Synchronize());
    EXPECT_OK(other.Run(own));
  };
  const auto call = [&] {
    const Status status = captured.Run(context());
    std::thread(elsewhere).join();
    return status.ok() ? captured.Run(context()) : status;
  };
  ASSERT_NO_FATAL_FAILURE(Capture(call, false));
  ASSERT_CUDA(cudaGraphLaunch(graph_, stream_));
  ASSERT_CUDA(cudaStreamSynchronize(side));
  EXPECT_TRUE(captured.IsRight() && other.IsRight());
  ASSERT_CUDA(cudaStreamDestroy(side));
}

TEST_F(CudaStreamTest, AnOwnerIsHeldUntilTheWorkOrTheGraphIsGone) {
  const Detector detector(device(), 0);
  auto owner = std::make_shared<int>();
  ASSERT_OK(context().Hold(owner));
  ASSERT_OK(context().Synchronize());
  EXPECT_EQ(owner.use_count(), 1);
  ASSERT_NO_FATAL_FAILURE(Capture(
      [&] { return context().Hold(owner).ok() ? detector.Run(context()) : Status(); }, false));
  ASSERT_CUDA(cudaGraphLaunch(graph_, stream_));
  ASSERT_OK(context().Synchronize());
  EXPECT_EQ(owner.use_count(), 2);
}

// The stream is held until all are queued, so none can run before its arguments are gone.
TEST_F(CudaStreamTest, AHundredBatchesQueueWithoutSynchronising) {
  struct Queued {
    PreprocessCase test;
    std::vector<ImageView> views;
    TensorView tensor;
  };
  std::vector<Queued> queue(100);
  for (int i = 0; auto& [test, views, tensor] : queue) {
    test = RandomPreprocessCase(i++);
    views = UploadAll(device(), test.images);
    tensor = test.tensor.Upload(device());
  }

  // Under compute-sanitizer a launch waits for the stream, so the gate opens by itself in the end.
  std::atomic<bool> open = false;
  const auto gate = [](void* flag) {
    for (int i = 0; i < 2000 && !*static_cast<std::atomic<bool>*>(flag); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  ASSERT_CUDA(cudaLaunchHostFunc(stream_, gate, &open));
  for (auto& [test, views, tensor] : queue) {
    EXPECT_OK(test.plan.Run(context(), views, tensor));
    views.assign(views.size(), {});
  }
  open = true;
  for (const auto& [test, views, tensor] : queue) {
    EXPECT_TRUE(
        test.tensor.Same(test.tensor.Download(device(), tensor), RunOnReference(test).block))
        << test.description;
  }
}

TEST_F(CudaStreamTest, AMissingDeviceIsAnError) {
  const Status status = Context::Cuda(nullptr, 4096).status();
  EXPECT_TRUE(status.message().starts_with("device is 4096; expected 0 to")) << status.message();
}

}  // namespace
}  // namespace twincv::test
