#include "tests/kernels/pins.h"

#include <sys/mman.h>

#include <set>

#include "cv/internal.h"

namespace twincv::test {
namespace {

using enum DataType;
using enum Interpolation;
using enum PixelFormat;
using Call = std::function<Status(Context&)>;

constexpr Size k1080p = {1920, 1080};

// Addresses that may not be touched.
class Addresses {
 public:
  explicit Addresses(Context& context) : context_(context) {}

  void* Take(int64_t bytes) { return buffers_.emplace_back(*context_.Allocate(bytes)).data(); }

  MutableImageView Image(Size size, PixelFormat format, DataType type = kU8) {
    return MutableImageView::Dense(Take(ImageBytes(size, format, type)), size, format,
                                   context_.memory(), type);
  }

  TensorView Tensor(const TensorShape& shape) {
    return {Take(shape.bytes()), shape, context_.memory()};
  }

 private:
  Context& context_;
  std::vector<Buffer> buffers_;
};

Call Planned(const PreprocessOptions& options, Size size, PixelFormat format, DataType type = kU8) {
  return [=](Context& context) {
    Addresses memory(context);
    const Preprocess plan = *Preprocess::Create(options);
    const ImageView image = memory.Image(size, format, type);
    return plan.Run(context, image, memory.Tensor(*plan.OutputShape(image)));
  };
}

Call Resizing(Size from, Size to, PixelFormat format, DataType type, Interpolation filter) {
  return [=](Context& context) {
    Addresses memory(context);
    return Resize(context, memory.Image(from, format, type), memory.Image(to, format, type),
                  {filter});
  };
}

Call Converting(PixelFormat from, PixelFormat to, DataType type = kU8) {
  return [=](Context& context) {
    Addresses memory(context);
    return ConvertColor(context, memory.Image(k1080p, from, type), memory.Image(k1080p, to, type));
  };
}

Call Warping(const Affine& matrix, PixelFormat format, DataType type, Interpolation filter) {
  return [=](Context& context) {
    Addresses memory(context);
    return WarpAffine(context, memory.Image(k1080p, format, type),
                      memory.Image(k1080p, format, type), matrix, {filter});
  };
}

Call Cropping(Interpolation filter) {
  return [=](Context& context) {
    Addresses memory(context);
    const Preprocess plan =
        *Preprocess::Create({.geometry = {Stretch{{128, 256}}}, .interpolation = filter});
    const IndirectCrops<Box> boxes = {static_cast<const Box*>(memory.Take(8 * sizeof(Box))), 8,
                                      nullptr, nullptr, context.memory()};
    return plan.Crop(context, ImageBatch(memory.Image(k1080p, kBgr)), boxes,
                     memory.Tensor({8, 3, {128, 256}}));
  };
}

Call Detecting(HeadLayout layout, int64_t second_axis, int64_t third_axis) {
  return [=](Context& context) {
    Addresses memory(context);
    HeadView head = {memory.Take(4 * second_axis * third_axis),
                     {1, second_axis, third_axis},
                     kF32,
                     context.memory()};
    if (HasQueries(layout)) head.boxes = memory.Take(16 * second_axis);
    return Detect(context, head,
                  *DetectionBuffer::Allocate(context, 1, 300, 0, HasRotatedBoxes(layout)),
                  {{layout}});
  };
}

Status Labels(Context& context) {
  Addresses memory(context);
  return Segment(context, memory.Tensor({1, 150, {128, 128}}), memory.Image(k1080p, kGray));
}

Status Masks(Context& context) {
  Addresses memory(context);
  const MaskList lists[] = {{static_cast<uint8_t*>(memory.Take(1 << 20)), 1 << 20}};
  return MakeMasks(context, memory.Tensor({1, 32, {160, 160}}),
                   *DetectionBuffer::Allocate(context, 1, 300, 32), lists, {{640, 640}});
}

Status Fitting(Context& context) {
  Addresses memory(context);
  return FitRotatedBoxes(context, {static_cast<RotatedBox*>(memory.Take(64)), 1}, {8, 8},
                         {static_cast<Affine*>(memory.Take(64)), 1});
}

Status SuppressMany(Context& context) {
  constexpr int32_t kCount = 10000;
  Addresses memory(context);
  const Candidates boxes = {1, kCount, context.memory(),
                            static_cast<const Box*>(memory.Take(kCount * sizeof(Box))),
                            static_cast<const float*>(memory.Take(kCount * sizeof(float)))};
  return Nms(context, boxes, *DetectionBuffer::Allocate(context, 1, kCount), {0.5});
}

Status WarpNv12(Context& context) {
  Addresses memory(context);
  return Preprocess::Create(presets::Ultralytics())
      ->WarpAffine(context, memory.Image(k1080p, kNv12), LetterboxMatrix(k1080p, {640, 640}),
                   memory.Tensor({1, 3, {640, 640}}));
}

Status QwenPatches(Context& context) {
  Addresses memory(context);
  const Size sizes[] = {k1080p};
  const FeatureBatch batch = *Processor::FromJson(R"({"model_type": "qwen2_vl"})")->Measure(sizes);
  void* const outputs[] = {memory.Take(batch.features()[0].bytes()), nullptr};
  return batch.Run(context, ImageView(memory.Image(k1080p, kRgb)), outputs);
}

Status PillowInFloat64(Context& context) {
  Addresses memory(context);
  return ResizeInFloat64(context, memory.Tensor({1, 1, k1080p}), memory.Tensor({1, 1, {224, 224}}),
                         kPillowBicubic);
}

}  // namespace

Result<std::shared_ptr<void>> DryBackend::Allocate(size_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return std::shared_ptr<void>(data, [bytes](void* mapped) { munmap(mapped, bytes); });
}

std::vector<Pin> Pins() {
  const char* const linear = "resize/linear_u8";
  const char* const pixels = "resize/separable/horizontal_pixels_u8";
  const char* const transposed = "resize/separable/horizontal_transposed";
  const char* const shuffles = "resize/separable/horizontal_shuffles";
  const char* const permutes = "resize/separable/horizontal_permutes";
  const char* const whole = "resize/separable/horizontal_whole_windows";
  const char* const copy = "convert/copy_rows";
  const char* const short_bytes = "resize/short_filter_u8";
  const char* const short_values = "resize/short_filter_16_32bit";
  const char* const general = "resize/general";
  const char* const tensor = "resize/tensor_cores_u8";
  const PreprocessOptions yolo = presets::Ultralytics();
  const PreprocessOptions torchvision = *presets::Torchvision();
  const PreprocessOptions vit = *presets::HuggingFace({});
  const Affine turn = {{0.866, 0.5, -141, -0.5, 0.866, 552}};
  const Affine shrink = {{0.3, 0.1, 0, -0.1, 0.3, 300}};
  const auto everywhere = [](const char* what, const Call& call, const char* name) {
    return Pin{what, call, name, name, name};
  };
  const auto by_backend = [](const char* what, const Call& call, const char* cpu,
                             const char* cuda) { return Pin{what, call, cpu, cpu, cuda}; };
  const auto antialiased = [](const char* what, const Call& call, const char* cuda) {
    return Pin{what, call, "resize/antialiased/multiply_add", "resize/antialiased/vnni", cuda};
  };
  return {
      everywhere("Ultralytics", Planned(yolo, k1080p, kBgr), linear),
      everywhere("Ultralytics on NV12", Planned(yolo, {1280, 720}, kNv12), linear),
      by_backend("Ultralytics that only pads", Planned(yolo, {640, 480}, kBgr), copy, linear),
      antialiased("torchvision", Planned(torchvision, {500, 375}, kRgb), short_bytes),
      antialiased("torchvision on a large photo", Planned(torchvision, {4032, 3024}, kRgb), tensor),
      antialiased("timm", Planned(*presets::Timm({}), {640, 480}, kRgb), tensor),
      antialiased("ViT on planes", Planned(vit, {640, 480}, kRgbPlanar), tensor),
      antialiased("ViT on NV12", Planned(vit, k1080p, kNv12), tensor),
      antialiased("bicubic that grows", Resizing({640, 480}, k1080p, kRgb, kU8, kPillowBicubic),
                  short_bytes),
      by_backend("a strip of a panorama",
                 Resizing({30000, 40}, {10, 10}, kRgb, kU8, kPillowBicubic), transposed, general),
      by_backend("cubic that grows", Resizing({1280, 720}, k1080p, kBgr, kU8, kCubic),
                 "resize/cubic_lanczos_u8", short_bytes),
      by_backend("cubic that shrinks", Resizing(k1080p, {640, 360}, kBgr, kU8, kCubic), pixels,
                 short_bytes),
      by_backend("area", Resizing(k1080p, {533, 300}, kBgr, kU8, kArea), pixels, short_bytes),
      by_backend("a label map", Resizing(k1080p, {512, 512}, kGray, kU16, kNearest),
                 "resize/nearest_16_32bit", short_values),
      by_backend("a halved depth map", Resizing(k1080p, {960, 540}, kGray, kU16, kLinear),
                 "resize/halve_16_32bit", short_values),
      {"floats that shrink", Resizing(k1080p, {1280, 720}, kBgr, kF32, kLinear), shuffles, permutes,
       short_values},
      {"a depth map that grows", Resizing({518, 518}, k1080p, kGray, kF32, kCubic), shuffles,
       permutes, short_values},
      by_backend("a depth map that shrinks", Resizing(k1080p, {640, 384}, kGray, kF32, kCubic),
                 whole, short_values),
      by_backend("16 bits that shrink much", Resizing(k1080p, {100, 100}, kRgb, kU16, kLinear),
                 shuffles, short_values),
      {"Qwen's patches", QwenPatches, "resize/antialiased/multiply_add write/patches",
       "resize/antialiased/vnni write/patches", "resize/tensor_cores_u8 write/patches"},
      everywhere("floats as PyTorch has them",
                 Resizing(k1080p, {224, 224}, kRgb, kU8, kTorchFloatBilinear),
                 "resize/torch_float"),
      everywhere("Pillow's mode F", PillowInFloat64, "resize/float64"),
      by_backend("NV12 to RGB", Converting(kNv12, kRgb), copy, "convert/copy_u8"),
      by_backend("floats to planes", Planned({}, k1080p, kRgb, kF32), copy,
                 "convert/copy_to_planes"),
      by_backend("floats to grey", Converting(kRgb, kGray, kF32), copy, "convert/copy_general"),
      everywhere("RGB to I420", Converting(kRgb, kI420), "convert/rgb_to_yuv"),
      by_backend("a turn", Warping(turn, kBgr, kU8, kLinear), "warp/general", "warp/shared_u8"),
      by_backend("a nearest warp that shrinks", Warping(shrink, kBgr, kU8, kNearest),
                 "warp/nearest_u8", "warp/global_u8"),
      by_backend("a whole shift", Warping({{1, 0, 9, 0, 1, -4}}, kBgr, kF32, kLinear),
                 "warp/whole_shift", "warp/packed_16_32bit"),
      everywhere("a Lanczos warp", Warping(turn, kBgr, kU8, kLanczos4), "warp/general"),
      by_backend("a warp of NV12", WarpNv12, "warp/general", "warp/converted_u8"),
      by_backend("linear crops", Cropping(kLinear), nullptr, linear),
      by_backend("antialiased crops", Cropping(kPillowBicubic), nullptr,
                 "resize/tensor_cores_u8 resize/general"),
      by_backend("YOLOv8", Detecting(HeadLayout::kYolov8, 84, 8400),
                 "detect/candidates_across_rows detect/nms",
                 "detect/candidates_general detect/nms"),
      everywhere("YOLOv5", Detecting(HeadLayout::kYolov5, 25200, 85),
                 "detect/candidates_within_rows detect/nms"),
      everywhere("YOLO26", Detecting(HeadLayout::kEndToEnd, 300, 6),
                 "detect/candidates_general detect/nms"),
      by_backend("DETR", Detecting(HeadLayout::kDetr, 100, 92),
                 "detect/candidates_softmax detect/nms", "detect/candidates_general detect/nms"),
      everywhere("RT-DETR", Detecting(HeadLayout::kDetrSigmoid, 300, 80),
                 "detect/candidates_within_rows detect/nms"),
      by_backend("rotated boxes", Detecting(HeadLayout::kYolov8Obb, 20, 21504),
                 "detect/candidates_across_rows detect/nms",
                 "detect/candidates_general detect/nms_many"),
      by_backend("labels", Labels, nullptr, "restore/maps"),
      by_backend("masks", Masks, nullptr, "restore/masks"),
      by_backend("rotated crops' matrices", Fitting, nullptr, "fit/matrices"),
      by_backend("NMS of 10,000 boxes", SuppressMany, "detect/candidates_general detect/nms",
                 "detect/candidates_general detect/nms_many"),
  };
}

void ExpectPins(std::unique_ptr<internal::Backend> backend, const char* Pin::* column,
                const char* shadowed) {
  const std::vector<const char*> rows = backend->KernelNames();
  std::set<std::string> unpinned(rows.begin(), rows.end());
  unpinned.erase(shadowed);
  Context context = internal::ContextWith(BackendKind::kCuda, std::move(backend));
  for (const Pin& pin : Pins()) {
    if (pin.*column == nullptr) continue;
    EXPECT_OK(pin.call(context)) << pin.what;
    std::string names;
    for (const std::string name : context.last_kernels()) {
      names += (names.empty() ? "" : " ") + name.substr(name.find('/') + 1);
      unpinned.erase(name);
    }
    EXPECT_EQ(names, pin.*column) << pin.what;
  }
  EXPECT_EQ(unpinned, std::set<std::string>());
}

}  // namespace twincv::test
