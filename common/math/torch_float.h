// PyTorch's resizes of float32 values, as its x86-64 wheels compute them with AVX2 or AVX-512 on
// two threads or more.
//
// Rows are summed first, and those results then from top to bottom. A sum starts as a product, and
// which of its later terms are fused multiply-adds is as the wheels' compiler left it.

#ifndef TWINCV_COMMON_MATH_TORCH_FLOAT_H_
#define TWINCV_COMMON_MATH_TORCH_FLOAT_H_

#include <cmath>
#include <cstdint>

#include "common/jobs/resize.h"
#include "common/math/window_sum.h"

namespace twincv::internal {

// The terms of one output's sum along one axis, in the order in which they are added.
class TorchWindow {
 public:
  TorchWindow() = default;

  // For an output index in [axis.begin, axis.end).
  TWINCV_HD_COLD TorchWindow(const Axis& axis, int32_t output)
      : sampling_(axis.sampling),
        begin_(axis.source_begin),
        last_(axis.source_length - 1),
        first_(output - axis.origin) {
    if (IsAntialiased(sampling_)) {
      PlaceAntialiased(axis);
    } else if (HasTorchTaps(sampling_)) {
      PlaceTaps(axis);
    } else {
      count_ = 1;
      weights_[0] = 1;
    }
  }

  // An upper bound on count().
  static TWINCV_HD int32_t MostTerms(const Axis& axis) {
    if (IsAntialiased(axis.sampling)) return 2 * static_cast<int32_t>(std::ceil(Support(axis))) + 1;
    return axis.sampling == Sampling::kTorchCubic ? 4 : 2;
  }

  TWINCV_HD int32_t count() const { return count_; }
  // Earlier terms round their product. The antialiased loop takes four of those at a time.
  TWINCV_HD int32_t first_fused() const {
    return IsAntialiased(sampling_) ? 1 + (count_ - 1) / 4 * 4 : 1;
  }
  TWINCV_HD Reach reach() const { return {PixelOfTap(0), PixelOfTap(count_ - 1) + 1}; }

  TWINCV_HD int32_t Index(int32_t term) const { return PixelOfTap(TapOf(term)); }
  TWINCV_HD float Weight(int32_t term) const {
    return IsAntialiased(sampling_) ? Unscaled(term) / total_ : weights_[TapOf(term)];
  }

 private:
  static TWINCV_HD float Step(const Axis& axis) {
    return static_cast<float>(axis.source_length) / static_cast<float>(axis.resized_length);
  }
  static TWINCV_HD float Support(const Axis& axis) {
    return (axis.sampling == Sampling::kPillowCubic ? 2.0f : 1.0f) * Max(Step(axis), 1.0f);
  }

  // Without antialiasing, a sum starts with its second tap.
  TWINCV_HD int32_t TapOf(int32_t term) const {
    return HasTorchTaps(sampling_) && term < 2 ? 1 - term : term;
  }
  TWINCV_HD int32_t PixelOfTap(int32_t tap) const { return begin_ + Clamp(first_ + tap, 0, last_); }

  // The literal 0.5 is a double in PyTorch's source too.
  TWINCV_HD float Unscaled(int32_t tap) const {
    const auto x =
        static_cast<float>((static_cast<float>(first_ + tap) - centre_ + 0.5) * narrowing_);
    return TorchFilter(sampling_ == Sampling::kPillowCubic, x, kTorchAntialiasedA);
  }

  TWINCV_HD void PlaceAntialiased(const Axis& axis) {
    const float support = Support(axis);
    centre_ = static_cast<float>(Step(axis) * (first_ + 0.5));
    narrowing_ = static_cast<float>(1.0 / Max(Step(axis), 1.0f));
    first_ = Clamp(static_cast<int32_t>(centre_ - support + 0.5), 0, last_);
    count_ = Clamp(Min(static_cast<int32_t>(centre_ + support + 0.5), last_ + 1) - first_, 1,
                   MostTerms(axis));
    float total = 0;
    for (int32_t tap = 0; tap < count_; ++tap) total += Unscaled(tap);
    total_ = total == 0 ? 1 : total;
  }

  TWINCV_HD void PlaceTaps(const Axis& axis) {
    const TorchPosition<float> position(axis, first_);
    count_ = MostTerms(axis);
    first_ = position.pixel + 1 - count_ / 2;
    TorchFloatWeights(sampling_, position.t, weights_);
  }

  Sampling sampling_;
  int32_t begin_;  // The axis's source_begin, from which the next two count.
  int32_t last_;
  int32_t first_;
  int32_t count_;
  float weights_[4];  // Without antialiasing.
  float centre_;      // These three are with it.
  float narrowing_;
  float total_;
};

// `terms` is a TorchWindow, or has its methods. `value_of` takes a term's number.
template <typename Terms, typename ValueOf>
TWINCV_HD PixelOf<float> SumTorchTerms(const Terms& terms, const ValueOf& value_of) {
  PixelOf<float> sums = {};
  for (int32_t term = 0; term < terms.count(); ++term) {
    const PixelOf<float> value = value_of(term);
    const float weight = terms.Weight(term);
    TWINCV_UNROLL
    for (int c = 0; c < kMaxChannels; ++c) {
      float& sum = sums.channel[c];
      if (term == 0) sum = kEmptySum;
      sum = term < terms.first_fused() ? sum + value.channel[c] * weight
                                       : std::fma(value.channel[c], weight, sum);
    }
  }
  return sums;
}

// Four pixels with the products of their weights: top right, top left, bottom left, bottom right.
template <typename Columns>
struct TorchCorners {
  static TWINCV_HD int32_t count() { return 4; }
  static TWINCV_HD int32_t first_fused() { return 1; }
  static TWINCV_HD int32_t ColumnTerm(int32_t term) { return term == 1 || term == 2 ? 1 : 0; }
  static TWINCV_HD int32_t RowTerm(int32_t term) { return term < 2 ? 1 : 0; }
  TWINCV_HD float Weight(int32_t term) const {
    return rows.Weight(RowTerm(term)) * columns.Weight(ColumnTerm(term));
  }

  const Columns& columns;
  const TorchWindow& rows;
};

// What is resized of one source pixel, by the output's channels.
TWINCV_HD PixelOf<float> ReadForTorch(const Source& source, const Reader& reader,
                                      const Writer& writer, int32_t x, int32_t y) {
  const PixelOf<float> read = ReadPixel(source, reader, x, y);
  PixelOf<float> pixel = {};
  for (int c = 0; c < writer.channels; ++c) {
    pixel.channel[c] =
        Normalize(read.channel[reader.output_channel_from[c]],
                  StepsBefore(writer.resize_on, writer.normalizers[c]), writer.divides);
  }
  return pixel;
}

// Makes and writes one output pixel. `pixel_at` is ReadForTorch at a column and a row.
template <typename Columns, typename PixelAt>
TWINCV_HD void ResizePixelAsTorch(const ImageJob& job, DataType depth, const Writer& writer,
                                  const Columns& columns, const TorchWindow& rows, int32_t x,
                                  int32_t y, const PixelAt& pixel_at) {
  using Corners = TorchCorners<Columns>;
  const auto corner = [&](int32_t term) {
    return pixel_at(columns.Index(Corners::ColumnTerm(term)), rows.Index(Corners::RowTerm(term)));
  };
  const auto row = [&](int32_t down) {
    return SumTorchTerms(
        columns, [&](int32_t term) { return pixel_at(columns.Index(term), rows.Index(down)); });
  };
  const PixelOf<float> sums =
      job.by_corners ? SumTorchTerms(Corners{columns, rows}, corner) : SumTorchTerms(rows, row);
  TWINCV_UNROLL
  for (int c = 0; c < kMaxChannels; ++c) {
    if (c >= writer.channels) break;
    float value = sums.channel[c];
    if (writer.resize_on == ResizeOn::kPixels) value = RoundToDepth(depth, value);
    if (writer.normalizes)
      value = writer.ValueOf(value, c, StepsAfter(writer.resize_on, writer.normalizers[c]));
    StoreValue(writer, job.target, c, x, y, value);
  }
}

// The definition, for every output that a job samples.
inline void ResizeAsTorch(const ResizeJob& job, const Writer& writer) {
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    const TorchWindow rows(job.rows, y);
    for (int32_t x = job.columns.begin; x < job.columns.end; ++x) {
      ResizePixelAsTorch(job, job.reader.depth, writer, TorchWindow(job.columns, x), rows, x, y,
                         [&](int32_t column, int32_t row) {
                           return ReadForTorch(job.source, job.reader, writer, column, row);
                         });
    }
  }
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_TORCH_FLOAT_H_
