#include "cpu/wide_taps.h"

#include <cstring>
#include <utility>

namespace twincv::internal::cpu {
namespace {

// Where the taps lie far apart, or the row is too short for the loads, it is first compacted.
WideTapScratch::Table BuildTable(const ResizeJob& job, const WindowTable& windows, int lanes,
                                 Arena& arena) {
  const Reader& reader = job.reader;
  LookupLayout layout = {reader.channels,
                         reader.components[0].step,
                         {},
                         job.source.row_bytes[0] / BytesOf(reader.depth)};
  for (int c = 0; c < reader.channels; ++c)
    layout.offsets[c] = reader.components[reader.output_channel_from[c]].offset;
  if (layout.readable >= kLookupValues) {
    if (const Lookups lookups = BuildLookups(windows, layout, lanes, arena); lookups.layers > 0)
      return {lookups, false};
  }
  layout.readable = INT32_MAX;
  layout.compact = true;
  return {BuildLookups(windows, layout, lanes, arena), true};
}

// A copy of a fixed size spills into the next window, which then overwrites it.
void Compact(const WindowTable& windows, ptrdiff_t pixel_bytes, const uint8_t* row,
             int32_t row_bytes, uint8_t* out) {
  constexpr size_t kLongest = size_t{2} * kMaxChannels * sizeof(float);
  for (int32_t x = 0; x < windows.count; ++x, out += windows.stride * pixel_bytes) {
    const ptrdiff_t first = windows.reaches[x].first * pixel_bytes;
    if (first + kLongest <= static_cast<size_t>(row_bytes)) {
      std::memcpy(out, row + first, kLongest);
    } else {
      std::memcpy(out, row + first, row_bytes - first);
    }
  }
}

void BlendStrip(const RowKernels& kernels, const ResizeJob& job, const Axis& columns,
                RowWriter& writer, WindowTables& tables, WideTapScratch& scratch) {
  const Reader& reader = job.reader;
  const WindowTable& windows = tables.Get({columns, true, false});
  const auto& [lookups, compact] = scratch.tables.Get(
      {false, reader, columns, std::to_array(job.source.row_bytes)},
      [&](Arena& arena) { return BuildTable(job, windows, kernels.lanes, arena); });
  const bool interleaved = reader.channels > 1;
  Window next(job.rows, job.rows.begin);
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    const Window down = std::exchange(next, Window(job.rows, Min(y + 1, job.rows.end - 1)));
    WideRows rows = {reader.depth, down.reach().count(), {}, {}, {}};
    for (int t = 0; t < rows.count; ++t) {
      rows.rows[t] = job.source.Row(reader.components[0], down.reach().first + t);
      rows.ahead[t] =
          job.source.Row(reader.components[0], Min(next.reach().first + t, next.reach().end - 1));
      rows.weights[t] = down.Weight<float>(t);
      if (!compact) continue;
      Compact(windows, ptrdiff_t{reader.components[0].step} * BytesOf(reader.depth), rows.rows[t],
              job.source.row_bytes[0], scratch.compacted[t]);
      rows.ahead[t] = rows.rows[t] = scratch.compacted[t];
    }
    uint8_t* in_place = writer.InPlace(interleaved, columns.begin, y, reader.depth);
    kernels.blend_lookups(lookups, rows, in_place != nullptr ? in_place : scratch.sampled.bytes);
    if (in_place != nullptr) continue;
    const uint8_t* floats = scratch.sampled.bytes;
    if (reader.depth != DataType::kF32) {
      kernels.widen(reader.depth, floats, lookups.values, scratch.widened.bytes);
      floats = scratch.widened.bytes;
    }
    writer.Write({DataType::kF32, interleaved, {floats}}, columns.begin, y, windows.count);
  }
}

}  // namespace

void BlendWideTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                   WindowTables& tables, WideTapScratch& scratch) {
  const int32_t strip = kStripValues / writer.channels();
  for (int32_t left = job.columns.begin; left < job.columns.end; left += strip)
    BlendStrip(kernels, job, job.columns.Within(left, left + strip), writer, tables, scratch);
}

}  // namespace twincv::internal::cpu
