#include "cpu/lookups.h"

#include <algorithm>

namespace twincv::internal::cpu {
namespace {

int32_t PixelBytes(const Reader& reader) {
  return reader.IsPacked() ? reader.components[0].step * BytesOf(reader.depth)
                           : BytesOf(DataType::kF32);
}

Lookups Build(const ColumnKey& key, const WindowTable& windows, int lanes, int32_t* offsets,
              Arena& arena) {
  const Reader& reader = key.reader;
  const bool packed = reader.IsPacked();
  const int channels = packed ? reader.channels : 1;
  Lookups table = {packed ? reader.depth : DataType::kF32, windows.count * channels, windows.stride,
                   PixelBytes(reader)};
  const int value_bytes = BytesOf(table.type);
  const int lowest_byte = table.type == DataType::kI16 ? 2 : 0;
  const int32_t origin = packed ? 0 : windows.span().first;

  const int32_t entries = DivideRoundingUp(table.values, lanes) * lanes * table.taps;
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(4 * entries));
  std::fill_n(weights, entries, IsFloat(table.type) ? Lookups::kNoTap : 0);
  std::fill_n(offsets, 4 * table.values, kNoByte);
  for (int32_t x = 0, sum = 0; x < windows.count; ++x) {
    // A short window starts early where the span ends after it.
    const Reach reach = windows.reaches[x];
    const int32_t first = Min(reach.first, windows.span().end - table.taps);
    for (int c = 0; c < channels; ++c, ++sum) {
      const int channel = packed ? reader.components[reader.output_channel_from[c]].offset : 0;
      for (int byte = 0; byte < value_bytes; ++byte) {
        offsets[4 * sum + lowest_byte + byte] =
            (first - origin) * table.tap_bytes + channel * value_bytes + byte;
      }
      const int32_t vector = sum / lanes * table.taps + reach.first - first;
      for (int32_t tap = 0; tap < reach.count(); ++tap)
        weights[(vector + tap) * lanes + sum % lanes] = windows.weights[x * windows.stride + tap];
    }
  }
  table.weights = weights;
  const int32_t readable =
      packed ? key.row_bytes[0] : windows.span().count() * table.tap_bytes + kSlackBytes;
  table.firsts =
      BuildGather(offsets, 4 * table.values, readable - (table.taps - 1) * table.tap_bytes, arena);
  return table;
}

}  // namespace

int32_t LookupColumns(const ResizeJob& job) {
  const Reader& reader = job.reader;
  const int32_t taps = MaxTaps(job.columns);
  // Where one channel of floats shrinks much, each tap of each sum needs a load of its own.
  const int32_t most = PixelBytes(reader) == sizeof(float) ? kMaxFilterTaps : kMaxLookupTaps;
  if (reader.depth == DataType::kU8 || taps > most) return 0;
  if (reader.IsPacked()) {
    const bool is_long = job.source.row_bytes[0] >= (taps - 1) * PixelBytes(reader) + kBlockBytes;
    return is_long ? kStripValues : 0;
  }
  // The strip's source must fit a RunBuffer.
  const int values = Max<int>(reader.components[0].step, reader.inputs);
  const int32_t pixels = kStripValues / values - 2 * kMaxLookupTaps;
  return job.columns.step > kConvertedLookupStep
             ? 0
             : static_cast<int32_t>(pixels / Max(job.columns.step, 1.0));
}

const Lookups& LookupTables::Get(const ResizeJob& job, const Axis& columns,
                                 const WindowTable& windows, int lanes) {
  const ColumnKey key = {false, job.reader, columns, std::to_array(job.source.row_bytes)};
  return cache_.Get(key, [&](Arena& arena) { return Build(key, windows, lanes, offsets_, arena); });
}

}  // namespace twincv::internal::cpu
