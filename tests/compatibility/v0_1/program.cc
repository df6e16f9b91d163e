// A program written against the headers of version 0.1, as C++17. It calls each public function,
// fills structs by position, and prints what it gets. Never edit it to follow a later release.

#include <twincv/eigen.h>
#include <twincv/twincv.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

using namespace twincv;  // NOLINT(google-build-using-namespace)
using Bytes = std::vector<uint8_t>;

constexpr Size kFrame = {62, 44};
constexpr Size kSmall = {23, 17};

void Check(const Status& status) {
  if (status.ok()) return;
  std::printf("failed: %s\n", status.message().c_str());
  std::exit(1);
}

template <typename T>
T Check(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

void Print(const char* name, const void* data, size_t bytes) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const uint8_t byte : Span<const uint8_t>(static_cast<const uint8_t*>(data), bytes))
    hash = (hash ^ byte) * 0x100000001B3;
  std::printf("%s %016" PRIx64 "\n", name, hash);
}

template <typename T>
void Print(const char* name, const std::vector<T>& values) {
  Print(name, values.data(), values.size() * sizeof(T));
}

template <typename Enum>
void PrintNames(Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    const char* name = Name(static_cast<Enum>(i));
    std::printf("%s=%d%c", name, static_cast<int>(Check(Parse<Enum>(name))),
                i == static_cast<int>(last) ? '\n' : ' ');
  }
}

void Names() {
  PrintNames(DataType::kF32);
  PrintNames(PixelFormat::kP010);
  PrintNames(Layout::kNhwc);
  PrintNames(Interpolation::kTorchBicubic);
  PrintNames(Border::kTransparent);
  PrintNames(YuvMatrix::kBt2020);
  PrintNames(YuvRange::kFull);
  PrintNames(ChromaSampling::kTopLeft);
  PrintNames(FillMode::kOutput);
  PrintNames(Resample::kHamming);
  PrintNames(Pipeline::kTorchvision);
  PrintNames(Anchor::kTopLeft);
  PrintNames(CropRounding::kTruncate);
  PrintNames(MapKind::kRelativeNormalized);
  PrintNames(HeadLayout::kEndToEnd);
  PrintNames(NmsMethod::kOnePass);
  std::printf("%s %d %d %" PRId64 " %d %d\n", Name(BackendKind::kCuda), SizeOf(DataType::kBF16),
              kMaxSide, kMaxBatch, kMaxClasses, kMaxTensorChannels);
}

void Operations(Context& context, const ImageView& frame) {
  Bytes small(ImageBytes(kSmall, PixelFormat::kBgr));
  const auto to = MutableImageView::Pitched(small.data(), 3 * kSmall.width, kSmall, frame.format);
  for (int i = 0; i <= static_cast<int>(Interpolation::kTorchBicubic); ++i) {
    Check(Resize(context, frame, to, {static_cast<Interpolation>(i)}));
    Print("resize", small);
  }
  const Affine turn = Rotation({10, 8}, 90, 0.5);
  Check(WarpAffine(context, frame, to, turn, {Interpolation::kCubic, Border::kWrap, {0}, true}));
  Print("affine", small);
  Check(WarpPerspective(context, frame, to, Homography{{1, 0, 2, 0, 1, 3, 0.01, 0, 1}}));
  Print("perspective", small);
  const float map[] = {0.5f, -0.25f};
  const Maps maps = {ImageView::Dense(map, {1, 1}, PixelFormat::kGrayAlpha, {}, DataType::kF32),
                     {},
                     MapKind::kRelativeNormalized,
                     Interpolation::kLinear,
                     true};
  Check(Remap(context, frame, to, maps, {Interpolation::kLinear, Border::kConstant, {1, 2, 3}}));
  Print("remap", small);

  Bytes yuv(ImageBytes(kFrame, PixelFormat::kNv12));
  auto nv12 = MutableImageView::Dense(yuv.data(), kFrame, PixelFormat::kNv12);
  nv12.yuv = {YuvMatrix::kBt709, YuvRange::kFull};
  Check(ConvertColor(context, frame, nv12, {ChromaSampling::kTopLeft}));
  Print("colour", yuv);

  const TensorShape shape = {1, 3, kSmall, DataType::kF16, Layout::kNchw};
  Bytes halves(shape.bytes());
  const ConstTensorView source = {
      frame.planes[0].data, {1, 3, kFrame, DataType::kU8, Layout::kNhwc}, Memory::Host(), 0, 0, 0};
  const TensorOptions options = {1,
                                 Rect{2, 3, kSmall.width, kSmall.height},
                                 0,
                                 std::array<int32_t, 4>{2, 1, 0, 0},
                                 Normalization::MeanStd({0.5f}, {0.25f}, 255),
                                 std::nullopt};
  Check(ConvertTensor(context, source, {halves.data(), shape, {}}, options));
  Print("tensor", halves);
}

void RunPlan(Context& context, const ImageView& frame, const PreprocessOptions& options) {
  const Preprocess plan = Check(Preprocess::Create(options));
  Check(context.Reserve(plan, 2, kFrame));
  const ImageBatch batch = ImageBatch::Strided(frame, 2, 0);
  const TensorShape shape = Check(plan.OutputShape(batch));
  const Buffer buffer = Check(context.Allocate(shape.bytes()));
  std::vector<Placement> placements(2);
  Check(plan.Run(context, batch, {buffer.data(), shape, buffer.memory()}, placements));
  Print("plan", buffer.data(), buffer.size());
  Print("placements", placements);
}

void Presets(Context& context, const ImageView& frame) {
  RunPlan(context, frame, presets::Ultralytics());
  RunPlan(context, frame, presets::Ultralytics({96, 64}));
  RunPlan(context, frame, presets::Ultralytics({96, 96}, 32));
  RunPlan(context, frame, Check(presets::Torchvision()));
  RunPlan(context, frame,
          Check(presets::Torchvision({40, 32, Resample::kBicubic, presets::kImageNetMean,
                                      presets::kImageNetStd, Pipeline::kTorchvision})));
  RunPlan(context, frame,
          Check(presets::Timm({{24, 20}, Resample::kBilinear, {0.5f}, {0.5f}, 0.9, true})));
  const std::vector<presets::Setting> timm = {{"input_size", std::vector<double>{3, 30, 30}},
                                              {"test_input_size", std::vector<double>{3, 40, 40}}};
  RunPlan(context, frame, Check(presets::Timm(Check(presets::TimmConfig::FromSettings(timm)))));
  using Config = presets::HuggingFaceConfig;
  RunPlan(context, frame, Check(presets::HuggingFace(Config::Defaults(Config::Processor::kClip))));
  const std::vector<presets::Setting> detr = {{"model_type", std::string("detr")}, {"size", 50.0}};
  RunPlan(context, frame,
          Check(presets::HuggingFace(Check(Config::FromSettings(detr)), Pipeline::kPillow)));
}

void Plans(Context& context, const ImageView& frame) {
  const Preprocess plan = Check(Preprocess::Create({{Letterbox{kSmall, Anchor::kTopLeft, 0, false}},
                                                    Interpolation::kLinear,
                                                    PixelFormat::kGray,
                                                    {7},
                                                    FillMode::kPixel,
                                                    {Scaling::Multiply({2}), {1}, {}},
                                                    DataType::kI16,
                                                    Layout::kNhwc,
                                                    kSmall}));
  const TensorShape shape = {1, 1, *plan.fixed_size(), plan.options().type, Layout::kNhwc};
  Bytes values(shape.bytes());
  const TensorView tensor = {values.data(), shape, context.memory()};
  const auto step = [&](const char* name, const Status& status) {
    Check(status);
    Print(name, values);
  };
  Placement placement[1];
  for (const Fit& fit : {Fit(Stretch{kSmall}), Fit(ShortSide{9, 12}),
                         Fit(ShortSideCrop{12, {9, 9}, CropRounding::kFloor}),
                         Fit(ExplicitFit{kSmall, Rect{1, 2, 9, 8}, {1, 2, 3, 4}})}) {
    const Geometry geometries[] = {{fit, Rect{1, 1, 50, 40}}};
    Check(plan.OutputShape(frame, geometries));
    step("geometry", plan.Run(context, frame, geometries, tensor, placement));
  }
  const IndirectBatch indirect = {&frame, 1, frame.format, context.memory(), frame.type, {}};
  step("indirect", plan.Run(context, indirect, tensor, placement));
  step("mask", WriteMask(context, placement, tensor));
  const Affine matrix = LetterboxMatrix(kFrame, kSmall);
  step("affine", plan.WarpAffine(context, frame, matrix, tensor, {Border::kReflect, false}));
  step("perspective", plan.WarpPerspective(context, frame, ToHomography(ToEigen(matrix)), tensor));
  const BoxCrop boxes[] = {{{3, 4, 30, 20}, 0}};
  step("box", plan.Crop(context, frame, boxes, tensor));
  step("boxes", plan.Crop(context, indirect, IndirectCrops<Box>{&boxes[0].box, 1}, tensor));
  const AffineCrop matrices[] = {{Check(Inverse(matrix)), 0}};
  step("matrix", plan.Crop(context, frame, matrices, tensor));
  step("matrices", plan.Crop(context, indirect, IndirectCrops<Affine>{&matrix, 1}, tensor));
  std::printf("%g %g\n", placement->ToSource(Point{5, 6}).y,
              placement->ToSource(Box{1, 2, 3, 4}).x2);
}

void Detection(Context& context) {
  // Centres, sizes and two classes' scores, for three rows.
  const float values[] = {10, 11, 40, 10, 10, 40, 8, 8, 6, 8, 8, 6, .9f, .8f, .1f, 0, 0, .7f};
  const HeadView head = {values, {1, 6, 3}, DataType::kF32, Memory::Host(), {0, 0}};
  const int32_t classes[] = {0, 1};
  const DetectOptions options = {{HeadLayout::kYolov8, 0.25f, 2, classes, false, 100, 0},
                                 {0.5, false, NmsMethod::kGreedy}};
  const int32_t extras = Check(ExtraValues(head, options.decode));
  const DetectionBuffer all = Check(DetectionBuffer::Allocate(context, 1, 4, extras));
  const DetectionBuffer kept = Check(DetectionBuffer::Allocate(context, 1));
  const std::vector<Placement> placements = {{{0, 0, 128, 128}, {0, 0, 64, 64}, {0, 0, 64, 64}}};
  Check(Decode(context, head, all, options.decode, IndirectPlacements{placements.data()}));
  Check(Nms(context, all, kept, options.nms));
  Print("nms", kept.buffer.data(), kept.buffer.size());
  Check(Detect(context, head, kept, options, Span<const Placement>(placements)));
  const DetectionBuffer found = Check(kept.ToHost(context));
  Print("detect", found.buffer.data(), found.buffer.size());
}

}  // namespace

int main() {
  Names();
  Bytes noise(ImageBytes(kFrame, PixelFormat::kBgr));
  for (size_t i = 0; i < noise.size(); ++i) noise[i] = static_cast<uint8_t>(i * i / 7);
  Context context = Context::Cpu(1, SimdTargets()[0]);
  const Buffer pixels = Check(context.Allocate(noise.size()));
  Check(context.Copy(pixels.data(), noise.data(), noise.size()));
  const auto frame = ImageView::Dense(pixels.data(), kFrame, PixelFormat::kBgr, context.memory());
  Operations(context, frame);
  Presets(context, frame);
  Plans(context, frame);
  Detection(context);
  Check(context.Synchronize());
  Check(Context::Best().status());
  Check(Context::Best(Memory::Host(), nullptr).status());
  const Status refused = Context::Reference().SetStream(nullptr);
  const Result<VerifyReport> report = Verify({1, -1, 0});
  std::printf("%d %d %d\n", refused.code() == StatusCode::kInvalidArgument, report->passed(),
              Context::Cuda(nullptr, 1 << 20).status().ok());
}
