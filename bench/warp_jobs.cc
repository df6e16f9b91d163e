// The jobs that sample at computed positions.

#include <cmath>
#include <numbers>
#include <random>

#include "bench/workloads.h"
#include "common/math/read.h"

namespace twincv::bench {
namespace {

// Barrel distortion, which draws the corners in by 6%.
void AddLens(Size size, std::vector<float>& map) {
  const double cx = (size.width - 1) / 2.0;
  const double cy = (size.height - 1) / 2.0;
  for (int32_t y = 0; y < size.height; ++y) {
    for (int32_t x = 0; x < size.width; ++x) {
      const double scale =
          1.04 - 0.1 * ((x - cx) * (x - cx) + (y - cy) * (y - cy)) / (cx * cx + cy * cy);
      map.push_back(static_cast<float>(cx + (x - cx) * scale));
      map.push_back(static_cast<float>(cy + (y - cy) * scale));
    }
  }
}

float Uniform(std::minstd_rand& random, double lowest, double highest) {
  return static_cast<float>(lowest + (highest - lowest) * static_cast<double>(random()) /
                                         std::minstd_rand::max());
}

Homography Widened(const Affine& affine) {
  const double* m = affine.m;
  return {{m[0], m[1], m[2], m[3], m[4], m[5], 0, 0, 1}};
}

}  // namespace

template <typename T>
void Job::SetExtra(const T* values, size_t count) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values);
  extra_.assign(bytes, bytes + count * sizeof(T));
  extra_input_ = Allocate(extra_.size());
  Require(context_.Copy(extra_input_.data(), extra_.data(), extra_.size()));
}

void Job::Touch(size_t image, int32_t y, int32_t left, int32_t right) {
  touched_.resize(pixels_.size() / kSectorBytes + 1);
  const internal::FormatInfo format = internal::Describe(workload_.format);
  const internal::Source source = internal::MakeSource(images_[image]);
  for (int p = 0; p < format.planes && left < right; ++p) {
    const int64_t pixel_bytes = source.row_bytes[p] / images_[image].size.width;
    const int64_t row =
        source.Row(format.components[p], y) - static_cast<const uint8_t*>(input_.data());
    for (size_t i = (row + left * pixel_bytes) / kSectorBytes;
         i <= (row + right * pixel_bytes - 1) / kSectorBytes; ++i)
      touched_[i] = true;
  }
}

// For a matrix that leaves no source pixel out between those that it samples.
void Job::TouchUnder(const Homography& forward, Size output) {
  const double* m = forward.m;
  for (int32_t y = 0; y < images_[0].size.height; ++y) {
    const auto lands = [&](int32_t x) {
      const double w = m[6] * x + m[7] * y + m[8];
      const double u = (m[0] * x + m[1] * y + m[2]) / w;
      const double v = (m[3] * x + m[4] * y + m[5]) / w;
      return u > -1 && u < output.width && v > -1 && v < output.height;
    };
    int32_t left = 0;
    int32_t right = images_[0].size.width;
    while (left < right && !lands(left)) ++left;
    while (left < right && !lands(right - 1)) --right;
    for (size_t i = 0; i < images_.size(); ++i) Touch(i, y, left, right);
  }
}

void Job::Prepare(const Warping& warping) {
  using enum Warping::By;
  const bool is_affine = warping.by == kTurn || warping.by == kShift;
  if (!is_affine && warping.by != kKeystone) return PrepareRemap(warping);
  const Size size = images_[0].size;
  const MutableImageBatch destinations = Destinations(size, workload_.format);
  const double cx = (size.width - 1) / 2.0;
  const double cy = (size.height - 1) / 2.0;
  const double c = std::cos(std::numbers::pi / 6);
  const double s = std::sin(std::numbers::pi / 6);
  const Affine affine = warping.by == kShift
                            ? Affine{{1, 0, 24, 0, 1, -16}}
                            : Affine{{c, s, cx - c * cx - s * cy, -s, c, cy + s * cx - c * cy}};
  // The bottom edge is 10% narrower than the top.
  const Homography keystone = {
      {1, 0.11 * cx / size.height, 0, 0, 1.11, 0, 0, 0.11 / size.height, 1}};
  const Homography matrix = is_affine ? Widened(affine) : keystone;
  SetExtra(&matrix, 1);
  TouchUnder(matrix, size);
  const WarpOptions options = {warping.interpolation};
  run_ = [=, this] {
    return is_affine ? WarpAffine(context_, Sources(), destinations, affine, options)
                     : WarpPerspective(context_, Sources(), destinations, keystone, options);
  };
}

void Job::PrepareRemap(const Warping& warping) {
  constexpr Size kGrid = {4, 4};
  const bool is_grid = warping.by == Warping::By::kGrid;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<float> values;
  values.reserve(2 * pixels_.size() / ImageBytes({1, 1}, workload_.format, workload_.type));
  for (const ImageView& image : images_) {
    const Size size = is_grid ? kGrid : image.size;
    if (warping.by == Warping::By::kLens) AddLens(size, values);
    for (int32_t i = 0; warping.by != Warping::By::kLens && i < 2 * size.width * size.height; ++i) {
      values.push_back(is_grid ? Uniform(random, -0.03, 0.03)
                               : Uniform(random, 0, (i % 2 == 0 ? size.width : size.height) - 1));
    }
  }
  SetExtra(values.data(), values.size());
  output_ = Allocate(pixels_.size());
  const auto* map = static_cast<const float*>(extra_input_.data());
  auto* out = static_cast<uint8_t*>(output_.data());
  for (const ImageView& image : images_) {
    maps_.push_back(ImageView::Dense(map, is_grid ? kGrid : image.size, PixelFormat::kGrayAlpha,
                                     context_.memory(), DataType::kF32));
    map += int64_t{2} * maps_.back().size.width * maps_.back().size.height;
    destinations_.push_back(
        MutableImageView::Dense(out, image.size, image.format, context_.memory(), image.type));
    out += ImageBytes(image.size, image.format, image.type);
  }
  const Maps maps =
      is_grid ? Maps{maps_, {}, MapKind::kRelativeNormalized, Interpolation::kCubic} : Maps{maps_};
  const RemapOptions options = {warping.interpolation,
                                is_grid ? Border::kReflect101 : Border::kConstant};
  run_ = [=, this] { return Remap(context_, Sources(), destinations_, maps, options); };
}

void Job::Prepare(const AffineLetterbox& letterbox) {
  const Preprocess plan = *Preprocess::Create(letterbox.options);
  const TensorView tensor = Tensor(*plan.OutputShape(images_));
  const Affine matrix = LetterboxMatrix(images_[0].size, tensor.shape.size);
  const Homography wide = Widened(matrix);
  SetExtra(&wide, 1);
  // It weighs the pixels that the plan's own letterbox does.
  interpolation_ = letterbox.options.interpolation;
  Require(plan.Run(context_, Sources(), tensor, placements_));
  run_ = [=, this] { return plan.WarpAffine(context_, Sources(), matrix, tensor); };
}

void Job::Prepare(const Cropping& cropping) {
  const Preprocess plan = *Preprocess::Create(cropping.options);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Box> boxes;
  for (size_t i = 0; i < images_.size() * cropping.boxes_per_frame; ++i) {
    const size_t frame = i / cropping.boxes_per_frame;
    const float width = Uniform(random, 32, 400);
    const float height = Uniform(random, 32, 400);
    const float x = Uniform(random, 0, images_[frame].size.width - 1.0 - width);
    const float y = Uniform(random, 0, images_[frame].size.height - 1.0 - height);
    boxes.push_back({x, y, x + width, y + height});
    for (auto row = static_cast<int32_t>(y); row < static_cast<int32_t>(y + height); ++row)
      Touch(frame, row, static_cast<int32_t>(x), static_cast<int32_t>(x + width));
  }
  SetExtra(boxes.data(), boxes.size());
  TensorShape shape = *plan.OutputShape({});
  shape.batch = std::ssize(boxes);
  const TensorView tensor = Tensor(shape);
  const IndirectCrops<Box> crops = {static_cast<const Box*>(extra_input_.data()), shape.batch,
                                    nullptr, nullptr, context_.memory()};
  run_ = [=, this] { return plan.Crop(context_, Sources(), crops, tensor); };
}

}  // namespace twincv::bench
