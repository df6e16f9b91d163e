#include "cpu/resize/separable/value_windows.h"

#include <algorithm>
#include <cmath>

namespace twincv::internal::cpu {

int32_t TapBytes(const Reader& reader) {
  return reader.IsPacked() ? reader.components[0].step * BytesOf(reader.depth)
                           : BytesOf(DataType::kF32);
}

int32_t TightTaps(const Axis& axis) {
  const bool tiles = (axis.sampling == Sampling::kCoverage && IsWholeStep(2 * axis.step)) ||
                     (axis.sampling == Sampling::kBox && axis.step == 2);
  return tiles ? Min(static_cast<int32_t>(axis.step + 0.75), axis.source_length) : MaxTaps(axis);
}

bool FitsValueWindows(const ResizeJob& job) {
  const int32_t taps = MaxTaps(job.columns);
  if (!HasWindows(job) || job.reader.depth == DataType::kU8 || taps > kMaxValueTaps) return false;
  return job.reader.IsPacked()
             ? job.source.row_bytes[0] >= (taps - 1) * TapBytes(job.reader) + kBlockBytes
             : job.columns.step <= kConvertedValueStep;
}

// Where one channel of floats shrinks much, each tap of each value needs a load of its own.
bool ValueWindowsAreFaster(const ResizeCase& which) {
  return TapBytes(which.job.reader) != sizeof(float) ||
         MaxTaps(which.job.columns) <= kMaxFilterTaps;
}

bool FitsOneLoop(const ResizeCase& which) {
  const Reader& reader = which.job.reader;
  return FitsValueWindows(which.job) && reader.IsPacked() && TightTaps(which.job.columns) == 2 &&
         TightTaps(which.job.rows) <= 2 &&
         WritesInPlace(which.writer, reader.channels > 1, reader.depth);
}

bool OneLoopIsFaster(const ResizeCase& which) {
  return which.job.rows.step >= (which.job.reader.depth == DataType::kF32 ? kFloatOneLoopStep : 2);
}

int32_t MaxValueColumns(const ResizeJob& job) {
  if (job.reader.IsPacked()) return kStripValues;
  const int values = Max<int>(job.reader.components[0].step, job.reader.inputs);
  const int32_t pixels = kStripValues / values - 2 * kMaxValueTaps;
  return static_cast<int32_t>(pixels / Max(job.columns.step, 1.0));
}

ValueWindows BuildValueWindows(const Strip& strip, int32_t taps, int32_t* offsets, Arena& arena) {
  const Reader& reader = strip.job.reader;
  const WindowTable& windows = strip.horizontal;
  const int lanes = strip.workspace.simd.lanes;
  const bool packed = reader.IsPacked();
  const int channels = packed ? reader.channels : 1;
  ValueWindows table = {};
  table.type = packed ? reader.depth : DataType::kF32;
  table.values = windows.count * channels;
  table.taps = taps;
  table.tap_bytes = TapBytes(reader);
  Reach& span = table.span = windows.span();
  span.end = Min(Max(span.end, span.first + taps),
                 strip.columns.source_begin + strip.columns.source_length);
  span.first = Min(span.first, span.end - taps);
  const int32_t row_bytes =
      packed ? strip.job.source.row_bytes[0] : span.count() * table.tap_bytes + kSlackBytes;
  table.readable = row_bytes - (taps - 1) * table.tap_bytes;
  const int32_t origin = packed ? 0 : span.first;

  const int32_t entries = DivideRoundingUp(table.values, lanes) * lanes * table.taps;
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(4 * entries));
  std::fill_n(weights, entries, table.NoWeight());
  for (int32_t x = 0, sum = 0; x < windows.count; ++x) {
    // A short window starts early where the span ends after it.
    const Reach reach = windows.reaches[x];
    const int32_t first = Min(reach.first, span.end - table.taps);
    for (int c = 0; c < channels; ++c, ++sum) {
      const int channel = packed ? reader.components[reader.output_channel_from[c]].offset : 0;
      offsets[sum] = (first - origin) * table.tap_bytes + channel * BytesOf(table.type);
      const int32_t vector = sum / lanes * table.taps + reach.first - first;
      for (int32_t tap = 0; tap < reach.count(); ++tap)
        weights[(vector + tap) * lanes + sum % lanes] = windows.weights[x * windows.stride + tap];
    }
  }
  table.weights = weights;
  return table;
}

ValuePass::ValuePass(const Strip& strip, const ValueWindows& windows)
    : HorizontalPass(strip, strip.job.reader.IsPacked(), kRowsAtOnce),
      job_(strip.job),
      span_(windows.span),
      ahead_(strip.NextGroup()),
      reader_(strip.workspace.simd, job_.source, job_.reader, strip.workspace.read),
      scratch_(strip.workspace.Get<Scratch>()) {}

void ValuePass::Sum(const int32_t* source_rows, uint32_t* const* sums) {
  const uint8_t* rows[kRowsAtOnce];
  if (job_.reader.IsPacked()) {
    for (int r = 0; r < kRowsAtOnce; ++r)
      rows[r] = job_.source.Row(job_.reader.components[0], source_rows[r]);
    return SumRows(rows, ahead_, sums);
  }
  ReadRow read[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r)
    read[r] = reader_.Read(span_.first, source_rows[r], span_.count(), false, scratch_.rows[r]);
  for (ptrdiff_t p = 0; p < planes; ++p) {
    uint32_t* results[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) {
      rows[r] = read[r].planes[p];
      results[r] = sums[r] + p * plane_pitch;
    }
    SumRows(rows, 0, results);
  }
}

}  // namespace twincv::internal::cpu
