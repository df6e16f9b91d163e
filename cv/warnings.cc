#include "cv/warnings.h"

#include <cmath>

#include "common/math/read.h"
#include "common/pixel_format.h"
#include "twincv/detect.h"

namespace twincv {
namespace internal {
namespace {

bool IsYuv(PixelFormat format) { return Describe(format).model == ColorModel::kYuv; }

// Whether it has another matrix or range than the default.
bool IsNamed(YuvEncoding encoding) {
  return YuvEncoding{encoding.matrix, encoding.range} != YuvEncoding();
}

// For these, swscale's result depends on the scaling filter, in which its callers differ.
bool DiffersFromFfmpeg(const ImageView& image, PixelFormat to) {
  if (!IsYuv(image.format) || image.yuv.converter != YuvConverter::kFfmpeg) return false;
  const FormatInfo format = Describe(image.format);
  return HasTenBits(image.format) || to == PixelFormat::kGray || format.planes == 1 ||
         (format.components[1].shift_x > 0 && image.size.height % 2 != 0);
}

// What a step multiplies the first channel by.
float GainOf(const Scaling& scaling) {
  const float value = std::fabs(scaling.values[0]);
  return scaling.operation == Scaling::Operation::kDivide ? 1 / value : value;
}

}  // namespace

// Only unsigned pixels have a range that is known without looking at them.
Status ReviewNormalization(const Normalization& normalization, DataType from, DataType to) {
  constexpr float kFew = 16;
  Status status;
  if (from != DataType::kU8 && from != DataType::kU16) return status;
  const float before = GainOf(normalization.before);
  const float after = GainOf(normalization.after);
  const float mean = normalization.mean[0];
  const float brightest = OpaqueValue(from) * before;
  if (before == 1 && mean > 0 && mean < 1 && after > 1) status.Add(Warning::kMissingDivisor);
  if (brightest <= 2 && (mean >= kFew || after <= 1 / kFew))
    status.Add(Warning::kUnscaledStatistics);
  if (!IsFloat(to) && brightest * after < kFew) status.Add(Warning::kFewOutputValues);
  return status;
}

Status ReviewEncodings(const ImageView& source, const ImageView& destination) {
  const YuvEncoding used = IsYuv(source.format)        ? source.yuv
                           : IsYuv(destination.format) ? destination.yuv
                                                       : YuvEncoding();
  Status status;
  for (const YuvEncoding given : {source.yuv, destination.yuv}) {
    if (IsNamed(given) && given != used) status.Add(Warning::kUnusedYuvEncoding);
  }
  if (DiffersFromFfmpeg(source, destination.format) ||
      (IsYuv(destination.format) && destination.yuv.converter == YuvConverter::kFfmpeg))
    status.Add(Warning::kUnmatchedConverter);
  return status;
}

Status ReviewValues(const PreprocessOptions& options, DataType depth) {
  return ReviewNormalization(options.normalization, depth,
                             options.quantization ? DataType::kF32 : options.type);
}

Status ReviewInput(const PreprocessOptions& options, const ImageView& image) {
  const DataType depth = HasTenBits(image.format) ? DataType::kU8 : image.type;
  Status status = ReviewValues(options, depth);
  if (options.input_type && depth != *options.input_type) status.Add(Warning::kUnexpectedInputType);
  if (!IsYuv(image.format) && IsNamed(image.yuv)) status.Add(Warning::kUnusedYuvEncoding);
  if (DiffersFromFfmpeg(image, options.channels)) status.Add(Warning::kUnmatchedConverter);
  return status;
}

Status ReviewSizes(const PreprocessOptions& options, const ImageBatch& images) {
  Status status;
  const auto* letterbox = std::get_if<Letterbox>(&options.geometry.fit);
  if (letterbox == nullptr || letterbox->stride == 0 || options.canvas || options.geometry.source)
    return status;
  for (int64_t i = 1; images.is_list() && i < images.size(); ++i) {
    if (images[i].size != images[0].size) status.Add(Warning::kStrideWithMixedSizes);
  }
  return status;
}

}  // namespace internal

Status ReviewDetections(const Candidates& found) {
  constexpr float kHighestProbability = 1.05f;  // A quantised sigmoid can pass 1 by a step.
  Status status;
  if (found.memory != Memory::Host()) return status;
  int64_t boxes = 0;
  int64_t inverted = 0;
  for (int64_t image = 0; image < found.batch; ++image) {
    const int32_t used = found.counts != nullptr ? found.counts[image] : found.capacity;
    const int32_t count = internal::Min(internal::Min(used, found.capacity), kReviewedDetections);
    const int64_t first = image * found.capacity;
    if (found.scores != nullptr && count > 0 && found.scores[first] > kHighestProbability)
      status.Add(Warning::kScoresAboveOne);
    for (int32_t i = 0; found.boxes != nullptr && i < count; ++i, ++boxes) {
      const Box& box = found.boxes[first + i];
      inverted += box.x2 < box.x1 || box.y2 < box.y1 ? 1 : 0;
    }
  }
  if (2 * inverted > boxes) status.Add(Warning::kInvertedBoxes);
  return status;
}

}  // namespace twincv
