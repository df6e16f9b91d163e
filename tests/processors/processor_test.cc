// The processors on every backend, and their C++ interface. tests/parity compares them with
// transformers.

#include "tests/support/pretend_gpu.h"
#include "tests/support/processors.h"

namespace twincv::test {
namespace {

using Shape = std::vector<int64_t>;

constexpr char kQwen[] = R"({"image_processor_type": "Qwen2VLImageProcessor"})";

// Its outputs start with other bytes than those that it is compared with, so a value that no step
// writes shows.
Bytes OnReference(const ProcessorCase& test) {
  Device reference(Context::Reference());
  const std::vector<void*> outputs = test.UploadOutputs(reference, 0x3C);
  Require(test.batch.Run(reference.context(), UploadAll(reference, test.images), outputs));
  return test.Download(reference, outputs);
}

void ExpectSameFromTheHost(Device& device) {
  Device host(Context::Cpu());
  for (int index = 0; index < Cases(100); ++index) {
    Random random(index);
    const ProcessorCase test(random);
    std::vector<ImageView> views;
    views.reserve(test.images.size());
    for (const TestImage& image : test.images)
      views.push_back(image.Upload(random.OneIn(4) ? device : host));
    const std::vector<void*> outputs = test.UploadOutputs(device);
    ASSERT_OK(test.batch.Run(host.context(), device.context(), views, outputs)) << test.description;
    ASSERT_TRUE(SameBytes(test.Download(device, outputs), OnReference(test))) << test.description;
    device.FreeAll();
    host.FreeAll();
  }
}

class ProcessorTest : public BackendTest {};
INSTANTIATE_FOR_BACKENDS(ProcessorTest, TunedBackends());

TEST_P(ProcessorTest, GivesTheReferencesBytes) {
  for (int index = 0; index < Cases(200); ++index) {
    Random random(index);
    const ProcessorCase test(random);
    const std::vector<void*> outputs = test.UploadOutputs(device());
    ASSERT_OK(test.batch.Run(context(), UploadAll(device(), test.images), outputs))
        << test.description;
    ASSERT_TRUE(SameBytes(test.Download(device(), outputs), OnReference(test))) << test.description;
    device().FreeAll();
  }
}

class CudaProcessorTest : public DeviceTest {
  void SetUp() override { Use(Context::Cuda()); }
};

TEST_F(CudaProcessorTest, TakesImagesFromTheHost) { ExpectSameFromTheHost(device()); }

TEST(ProcessorsTest, ImagesCrossToAPretendGpu) {
  Device device(PretendGpu::Open());
  ExpectSameFromTheHost(device);
}

TEST(ProcessorsTest, SizesAndGridsComeWithoutPixels) {
  const Size sizes[] = {{1920, 1080}, {100, 60}};
  const Result<FeatureBatch> batch = Processor::FromJson(kQwen)->Measure(sizes);
  ASSERT_OK(batch.status());
  ASSERT_EQ(batch->features().size(), 2);
  const Feature& pixels = batch->features()[0];
  const Feature& grids = batch->features()[1];
  EXPECT_EQ(pixels.key, "pixel_values");
  EXPECT_EQ(pixels.StackedShape(), (Shape{52 * 94 + 4 * 8, 1176}));
  EXPECT_EQ(grids.key, "image_grid_thw");
  EXPECT_EQ(grids.values, (std::vector<double>{1, 52, 94, 1, 4, 8}));
}

testing::AssertionResult Names(const Status& status, std::string_view words) {
  if (status.code() == StatusCode::kInvalidArgument &&
      status.message().find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << status.message() << "\" does not refuse " << words;
}

TEST(ProcessorsTest, RefusalsNameTheirCause) {
  const auto from = [](const char* json) { return Processor::FromJson(json).status(); };
  EXPECT_TRUE(Names(from("{"), "not JSON"));
  EXPECT_TRUE(Names(from("{}"), "image_processor_type"));
  EXPECT_TRUE(Names(from(R"({"image_processor_type": "Owlv2ImageProcessor"})"), "Owlv2"));
  EXPECT_TRUE(
      Names(from(R"({"image_processor_type": "NextImageProcessor"})"), "NextImageProcessor"));
  EXPECT_TRUE(Names(from(R"({"model_type": "layoutlmv3"})"), "apply_ocr"));
  const Processor qwen = *Processor::FromJson(kQwen);
  const Size photo[] = {{640, 480}};
  const Size line[] = {{640, 480}, {3000, 10}};
  EXPECT_TRUE(Names(qwen.With(R"({"do_sharpen": true})").status(), "do_sharpen"));
  EXPECT_TRUE(Names(qwen.With(R"({"patch_size": 0})")->Measure(photo).status(), "patch_size"));
  EXPECT_TRUE(Names(qwen.Measure(line).status(), "images[1]"));
  EXPECT_TRUE(Names(Processor::FromJson(kQwen, {.max_bytes = 1 << 20})->Measure(photo).status(),
                    "max_bytes"));
  EXPECT_TRUE(Names(Processor().Measure(photo).status(), "empty"));
}

TEST(ProcessorsTest, ARunThatIsRefusedWritesNothing) {
  Device device(Context::Cpu());
  const Size sizes[] = {{60, 50}};
  const FeatureBatch batch = *Processor::FromJson(kQwen)->Measure(sizes);
  const Bytes blank(batch.features()[0].bytes(), 7);
  uint8_t* data = device.Upload(blank);
  const auto run = [&](Size size, PixelFormat format, const std::vector<void*>& outputs) {
    return batch.Run(device.context(), ImageView(TestImage::Blank(size, format).Upload(device)),
                     outputs);
  };
  EXPECT_TRUE(Names(run({50, 60}, PixelFormat::kRgb, {data, nullptr}), "as was measured"));
  EXPECT_TRUE(Names(run(sizes[0], PixelFormat::kRgba, {data, nullptr}), "alpha"));
  EXPECT_TRUE(Names(run(sizes[0], PixelFormat::kRgb, {data}), "outputs"));
  EXPECT_TRUE(Names(run(sizes[0], PixelFormat::kRgb, {data + 1, nullptr}), "aligned"));
  EXPECT_EQ(device.Download(data, blank.size()), blank);
}

}  // namespace
}  // namespace twincv::test
