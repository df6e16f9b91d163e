#include "cpu/picks.h"

#include <utility>

namespace twincv::internal::cpu {
namespace {

int32_t Nearest(const Axis& axis, int32_t output) { return Window(axis, output).reach().first; }

Gather BuildPicks(const ColumnKey& key, int32_t* offsets, Arena& arena) {
  const Reader& reader = key.reader;
  const int value_bytes = BytesOf(reader.depth);
  int32_t count = 0;
  for (int32_t x = key.columns.begin; x < key.columns.end; ++x) {
    const int32_t column = Nearest(key.columns, x);
    for (int c = 0; c < reader.channels; ++c) {
      const int32_t value = reader.components[reader.output_channel_from[c]].Column(column);
      for (int byte = 0; byte < value_bytes; ++byte) offsets[count++] = value * value_bytes + byte;
    }
  }
  return BuildGather(offsets, count, key.row_bytes[0], arena);
}

void PickStrip(const RowKernels& kernels, const ResizeJob& job, const Axis& columns,
               RowWriter& writer, PickScratch& scratch) {
  const Reader& reader = job.reader;
  const ColumnKey key = {true, reader, columns, std::to_array(job.source.row_bytes)};
  const Gather& table = scratch.tables.Get(
      key, [&](Arena& arena) { return BuildPicks(key, scratch.offsets, arena); });
  const bool interleaved = reader.channels > 1;
  const int32_t width = columns.end - columns.begin;
  const int32_t values = width * reader.channels;
  for (int32_t y = job.rows.begin, next = Nearest(job.rows, y); y < job.rows.end; ++y) {
    const int32_t row = std::exchange(next, Nearest(job.rows, Min(y + 1, job.rows.end - 1)));
    uint8_t* in_place = writer.InPlace(interleaved, columns.begin, y, reader.depth);
    kernels.pick(table, reader.depth, job.source.Row(reader.components[0], row),
                 RowsAhead(job.source.pitches[0], next - row), values,
                 in_place != nullptr ? in_place : scratch.picked.bytes);
    if (in_place != nullptr) continue;
    const uint8_t* floats = scratch.picked.bytes;
    if (reader.depth != DataType::kF32) {
      kernels.widen(reader.depth, floats, values, scratch.widened.bytes);
      floats = scratch.widened.bytes;
    }
    writer.Write({DataType::kF32, interleaved, {floats}}, columns.begin, y, width);
  }
}

}  // namespace

void PickValues(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                PickScratch& scratch) {
  const int32_t strip = kStripValues / writer.channels();
  for (int32_t left = job.columns.begin; left < job.columns.end; left += strip)
    PickStrip(kernels, job, job.columns.Within(left, left + strip), writer, scratch);
}

}  // namespace twincv::internal::cpu
