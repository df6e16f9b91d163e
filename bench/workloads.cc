#include "bench/workloads.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <stdexcept>

#include "common/math/framing.h"
#include "common/math/read.h"
#include "common/math/sampler.h"
#include "common/math/taps.h"

namespace twincv::bench {
namespace {

constexpr Size k1080p = {1920, 1080};
constexpr size_t kRangeBytes = 8192;
// A batch repeats this many, each time in memory of its own. It is a multiple of any list of sizes.
constexpr int kPictures = 8;

// Gradients under noise: smooth enough to tell a peer's other rounding from a wrong result.
void Paint(Size size, PixelFormat format, uint32_t seed, std::vector<uint8_t>& pixels) {
  const int64_t rows = format == PixelFormat::kNv12 ? size.height * 3 / 2 : size.height;
  const int64_t channels = format == PixelFormat::kNv12 || format == PixelFormat::kGray ? 1 : 3;
  pixels.resize(rows * size.width * channels);
  uint8_t* next = pixels.data();
  uint32_t noise = seed;
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < size.width; ++x) {
      for (int64_t c = 0; c < channels; ++c) {
        noise = noise * 1664525 + 1013904223;
        const int64_t wave = (x / 4 + y / 3 + (c + seed) * 90) % 400;
        *next++ = static_cast<uint8_t>(20 + std::abs(wave - 200) + (noise >> 29));
      }
    }
  }
}

// The source indices that an output index gives weight.
internal::Reach ReachOf(const internal::Sampler& sampler, internal::Direction direction,
                        int32_t output) {
  const internal::Axis& axis =
      direction == internal::Direction::kRows ? sampler.rows : sampler.columns;
  if (sampler.arithmetic != internal::Arithmetic::kTwoTaps)
    return internal::Window(axis, output).reach();
  const internal::Taps taps = TapsAt(axis, direction, output);
  return {taps.index[0], taps.index[1] + 1};
}

// Joins a row to the range before it if they touch, and splits what grows long.
void AddRead(const uint8_t* row, size_t bytes, std::vector<ByteRange>& reads) {
  const size_t lead = reinterpret_cast<uintptr_t>(row) % 16;
  uint8_t* begin = const_cast<uint8_t*>(row) - lead;
  uint8_t* const end = begin + (lead + bytes + 15) / 16 * 16;
  if (!reads.empty() && reads.back().data <= begin &&
      reads.back().data + reads.back().size >= begin) {
    begin = reads.back().data;
    reads.pop_back();
  }
  for (; begin < end; begin += kRangeBytes)
    reads.push_back({begin, std::min<size_t>(end - begin, kRangeBytes)});
}

}  // namespace

void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

const std::vector<Workload>& Workloads() {
  using enum PixelFormat;
  const PreprocessOptions letterbox = presets::Ultralytics(640);
  static const std::vector<Size> kMixed = {{480, 360},   {1280, 720},  {3840, 2160}, {1024, 768},
                                           {1080, 1350}, {2560, 1440}, {854, 480},   {1600, 1200}};
  const TensorOptions to_tensor = {
      .normalization = Normalization::MeanStd(presets::kImageNetMean, presets::kImageNetStd)};
  using enum Warping::By;
  const Cropping crops = {64,
                          {.geometry = {Stretch{{128, 256}}},
                           .normalization = to_tensor.normalization,
                           .type = DataType::kF16}};
  static const std::vector<Workload> kWorkloads = {
      {"letterbox_bgr", kBgr, {k1080p}, 1, 32, letterbox},
      {"letterbox_nv12", kNv12, {k1080p}, 1, 32, letterbox},
      {"letterbox_bgr_single", kBgr, {k1080p}, 0, 1, letterbox},
      {"letterbox_nv12_single", kNv12, {k1080p}, 0, 1, letterbox},
      {"letterbox_mixed", kBgr, kMixed, 8, 32, letterbox},
      {"letterbox_mixed_nv12", kNv12, kMixed, 8, 32, letterbox},
      {"classify", kRgb, {{500, 375}}, 1, 256, *presets::Torchvision()},
      {"classify_1080p", kRgb, {k1080p}, 1, 32, *presets::Torchvision()},
      {"resize_linear", kBgr, {k1080p}, 1, 32, Resizing{{1280, 720}}},
      {"resize_cubic", kBgr, {{1280, 720}}, 1, 32, Resizing{k1080p, Interpolation::kCubic}},
      {"resize_area", kBgr, {k1080p}, 1, 32, Resizing{{533, 300}, Interpolation::kArea}},
      {"resize_linear_float", kBgr, {k1080p}, 1, 8, Resizing{{1280, 720}}, DataType::kF32},
      {"nv12_to_rgb", kNv12, {k1080p}, 1, 32, kRgb},
      {"rgb_to_i420", kRgb, {k1080p}, 1, 32, kI420},
      {"to_tensor", kRgb, {k1080p}, 1, 32, to_tensor},
      {"to_tensor_float", kRgb, {k1080p}, 1, 8, to_tensor, DataType::kF32},
      {"warp_affine", kBgr, {k1080p}, 1, 32, Warping{kTurn}},
      {"warp_perspective", kBgr, {k1080p}, 1, 32, Warping{kKeystone}},
      {"warp_letterbox_nv12", kNv12, {k1080p}, 1, 32, AffineLetterbox{letterbox}},
      {"remap_dense", kBgr, {k1080p}, 1, 32, Warping{kLens, Interpolation::kNearest}},
      {"remap_linear", kBgr, {k1080p}, 1, 32, Warping{kLens}},
      {"remap_random", kBgr, {k1080p}, 1, 32, Warping{kRandomMap}},
      {"remap_gray", kGray, {k1080p}, 1, 32, Warping{kLens}},
      {"remap_float", kBgr, {k1080p}, 1, 8, Warping{kLens}, DataType::kF32},
      {"remap_gray_float", kGray, {k1080p}, 1, 8, Warping{kLens}, DataType::kF32},
      {"remap_mixed", kBgr, kMixed, 8, 32, Warping{kLens}},
      {"remap_grid", kBgr, {k1080p}, 1, 32, Warping{kGrid, Interpolation::kCubic}},
      {"crops", kBgr, {k1080p}, 8, 8, crops},
      {"detect", kGray, {{85, 25200}}, 1, 32, Detecting{HeadLayout::kYolov5, 1000}, DataType::kF32},
      {"detect_v8",
       kGray,
       {{8400, 84}},
       1,
       32,
       Detecting{HeadLayout::kYolov8, 1000},
       DataType::kF32},
      {"detect_crowded",
       kGray,
       {{85, 25200}},
       1,
       32,
       Detecting{HeadLayout::kYolov5, 25200},
       DataType::kF32},
      {"detect_v8_crowded",
       kGray,
       {{8400, 84}},
       1,
       32,
       Detecting{HeadLayout::kYolov8, 8400},
       DataType::kF32},
      {"call_overhead", kBgr, {{8, 8}}, 1, 0, Resizing{{4, 4}}},
  };
  return kWorkloads;
}

const std::vector<Workload>& NarrowWorkloads() {
  using enum PixelFormat;
  using enum Interpolation;
  using enum DataType;
  static const std::vector<Workload> kWorkloads = {
      {"cubic_gray", kGray, {k1080p}, 1, 32, Resizing{{1280, 720}, kCubic}},
      {"lanczos_growing", kBgr, {{1280, 720}}, 1, 8, Resizing{k1080p, kLanczos4}},
      {"labels_nearest", kGray, {k1080p}, 1, 16, Resizing{{1024, 576}, kNearest}, kU16},
      {"labels_nearest_growing", kGray, {{512, 512}}, 1, 16, Resizing{k1080p, kNearest}, kF32},
      {"depth_halved", kGray, {k1080p}, 1, 16, Resizing{{960, 540}}, kU16},
      {"depth_halved_float", kGray, {k1080p}, 1, 16, Resizing{{960, 540}, kArea}, kF32},
      {"depth_linear", kGray, {k1080p}, 1, 16, Resizing{{640, 384}}, kU16},
      {"depth_linear_float", kGray, {k1080p}, 1, 16, Resizing{{1280, 720}}, kF32},
      {"depth_growing", kGray, {{518, 518}}, 1, 16, Resizing{k1080p}, kF32},
      {"depth_cubic_growing", kGray, {{518, 518}}, 1, 16, Resizing{k1080p, kCubic}, kF32},
      {"depth_cubic", kGray, {k1080p}, 1, 16, Resizing{{640, 384}, kCubic}, kF32},
      {"depth_area", kGray, {k1080p}, 1, 16, Resizing{{533, 300}, kArea}, kF32},
      {"raw_linear", kRgb, {k1080p}, 1, 8, Resizing{{640, 384}}, kU16},
      {"raw_cubic", kRgb, {k1080p}, 1, 8, Resizing{{1280, 720}, kCubic}, kU16},
      {"warp_shift", kBgr, {k1080p}, 1, 32, Warping{Warping::By::kShift}},
      {"warp_nearest", kBgr, {k1080p}, 1, 32, Warping{Warping::By::kTurn, kNearest}},
  };
  return kWorkloads;
}

Job::Job(const Workload& workload, int batch, Context& context)
    : workload_(workload), context_(context) {
  const auto size_of = [&](int i) { return workload.sizes[i % workload.sizes.size()]; };
  const auto* detecting = std::get_if<Detecting>(&workload.operation);
  std::vector<uint8_t> pictures[kPictures];
  for (int i = 0; i < batch; ++i) {
    std::vector<uint8_t>& picture = pictures[i % kPictures];
    if (i < kPictures) {
      detecting != nullptr ? PaintHead(*detecting, size_of(i), i, picture)
                           : Paint(size_of(i), workload.format, i, picture);
    }
    if (i == 0) pixels_.reserve(batch * picture.size());
    pixels_.insert(pixels_.end(), picture.begin(), picture.end());
  }
  const auto widen = [&]<typename T>(T) {
    const std::vector<T> values(pixels_.begin(), pixels_.end());
    pixels_.resize(values.size() * sizeof(T));
    std::memcpy(pixels_.data(), values.data(), pixels_.size());
  };
  if (workload.type == DataType::kF32 && detecting == nullptr) widen(float());
  if (workload.type == DataType::kU16) widen(uint16_t());
  input_ = Allocate(pixels_.size() + kSectorBytes);
  Require(context.Copy(input_.data(), pixels_.data(), pixels_.size()));
  const auto* next = static_cast<const uint8_t*>(input_.data());
  for (int i = 0; i < batch; next += ImageBytes(size_of(i++), workload.format, workload.type)) {
    const Size size = size_of(i);
    images_.push_back(
        ImageView::Dense(next, size, workload.format, context.memory(), workload.type));
    placements_.push_back(internal::Stretched({0, 0, size.width, size.height}, size));
  }
  std::visit([&](const auto& operation) { Prepare(operation); }, workload.operation);
  Run();
}

Buffer Job::Allocate(size_t bytes) {
  const Result<Buffer> buffer = context_.Allocate(bytes);
  Require(buffer.status());
  return *buffer;
}

ImageBatch Job::Sources() const {
  if (workload_.sizes.size() > 1) return images_;
  return ImageBatch::Strided(images_[0], std::ssize(images_),
                             std::ssize(pixels_) / std::ssize(images_));
}

MutableImageBatch Job::Destinations(Size size, PixelFormat format) {
  const int64_t bytes = ImageBytes(size, format, workload_.type);
  output_ = Allocate(images_.size() * bytes);
  return MutableImageBatch::Strided(
      MutableImageView::Dense(output_.data(), size, format, context_.memory(), workload_.type),
      std::ssize(images_), bytes);
}

TensorView Job::Tensor(const TensorShape& shape) {
  output_ = Allocate(shape.bytes());
  return {output_.data(), shape, context_.memory()};
}

void Job::Prepare(const PreprocessOptions& options) {
  const Preprocess plan = *Preprocess::Create(options);
  const Result<TensorShape> shape = plan.OutputShape(images_);
  Require(shape.status());
  interpolation_ = options.interpolation;
  const TensorView tensor = Tensor(*shape);
  run_ = [=, this] { return plan.Run(context_, Sources(), tensor, placements_); };
}

void Job::Prepare(const Resizing& resizing) {
  const MutableImageBatch destinations = Destinations(resizing.size, workload_.format);
  interpolation_ = resizing.interpolation;
  for (Placement& placement : placements_)
    placement = internal::Stretched(placement.source, resizing.size);
  run_ = [=, this] { return Resize(context_, Sources(), destinations, {interpolation_}); };
}

void Job::Prepare(PixelFormat format) {
  const MutableImageBatch destinations = Destinations(images_[0].size, format);
  run_ = [=, this] {
    return ConvertColor(context_, Sources(), destinations, {ChromaSampling::kTopLeft});
  };
}

void Job::Prepare(const TensorOptions& options) {
  const TensorShape to = {std::ssize(images_), 3, images_[0].size};
  output_ = Allocate(to.bytes());
  const ConstTensorView source = {
      input_.data(), {to.batch, 3, to.size, workload_.type, Layout::kNhwc}, context_.memory()};
  run_ = [=, this] {
    return ConvertTensor(context_, source, {output_.data(), to, context_.memory()}, options);
  };
}

Traffic Job::Floor() const {
  using enum internal::Direction;
  Traffic traffic = {{}, {static_cast<uint8_t*>(output_.data()), output_.size()}};
  const internal::FormatInfo format = internal::Describe(workload_.format);
  if (!maps_.empty())
    AddRead(static_cast<const uint8_t*>(extra_input_.data()), extra_.size(), traffic.reads);

  for (size_t i = 0; i < touched_.size(); ++i) {
    if (touched_[i])
      AddRead(static_cast<const uint8_t*>(input_.data()) + i * kSectorBytes, kSectorBytes,
              traffic.reads);
  }
  for (size_t i = 0; touched_.empty() && i < images_.size(); ++i) {
    const internal::Source source = internal::MakeSource(images_[i]);
    const internal::Sampler sampler =
        internal::MakeSampler(interpolation_, placements_[i], workload_.type, 3);
    // A crop's columns. Between those, every cache line holds a pixel that has weight.
    const int32_t left = ReachOf(sampler, kColumns, sampler.columns.begin).first;
    const int32_t right = ReachOf(sampler, kColumns, sampler.columns.end - 1).end;
    for (int p = 0; p < format.planes; ++p) {
      std::set<const uint8_t*> rows;
      for (int32_t y = sampler.rows.begin; y < sampler.rows.end; ++y) {
        const auto [first, end] = ReachOf(sampler, kRows, y);
        for (int32_t row = first; row < end; ++row)
          rows.insert(source.Row(format.components[p], row));
      }
      const int64_t pixel_bytes = source.row_bytes[p] / images_[i].size.width;
      for (const uint8_t* row : rows)
        AddRead(row + left * pixel_bytes, (right - left) * pixel_bytes, traffic.reads);
    }
  }
  return traffic;
}

std::vector<uint8_t> Job::Output() {
  std::vector<uint8_t> bytes(output_.size());
  Require(context_.Copy(bytes.data(), output_.data(), bytes.size()));
  return bytes;
}

}  // namespace twincv::bench
