// A nearest resize of packed 16-bit or float values. A gather moves their bytes, and no arithmetic
// touches them.

#ifndef HWY_TARGET_INCLUDE
#include <utility>

#include "cpu/resize/kernels.h"
#include "cpu/resize/table_cache.h"
#include "cpu/simd/rows.h"

#define HWY_TARGET_INCLUDE "cpu/resize/nearest_16_32bit.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

void PickRow(const Gather& gather, DataType type, const uint8_t* row, ptrdiff_t ahead,
             int32_t count, uint8_t* out) {
  (type == DataType::kF32   ? GatherRow<float>
   : type == DataType::kF16 ? GatherRow<Float16>
                            : GatherRow<uint8_t>)(gather, row, ahead, count * BytesOf(type), out);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  static constexpr int32_t kBytes = kStripValues * sizeof(float);

  TableCache<ColumnKey, Gather, Gather::MaxBytes(kBytes)> tables;
  int32_t offsets[kBytes];
  RunBuffer picked;
  RunBuffer widened;
};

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

void PickStrip(const Simd& simd, const ResizeJob& job, const Axis& columns, RowWriter& writer,
               Scratch& scratch) {
  const Reader& reader = job.reader;
  const ColumnKey key(job, columns);
  const Gather& table = scratch.tables.Get(
      key, [&](Arena& arena) { return BuildPicks(key, scratch.offsets, arena); });
  const bool interleaved = reader.channels > 1;
  const int32_t width = columns.end - columns.begin;
  const int32_t values = width * reader.channels;
  for (int32_t y = job.rows.begin, next = Nearest(job.rows, y); y < job.rows.end; ++y) {
    const int32_t row = std::exchange(next, Nearest(job.rows, Min(y + 1, job.rows.end - 1)));
    uint8_t* in_place = writer.InPlace(interleaved, columns.begin, y, reader.depth);
    TWINCV_DISPATCH(simd, PickRow)(table, reader.depth, job.source.Row(reader.components[0], row),
                                   RowsAhead(job.source.pitches[0], next - row), values,
                                   in_place != nullptr ? in_place : scratch.picked.bytes);
    if (in_place != nullptr) continue;
    const uint8_t* floats = scratch.picked.bytes;
    if (reader.depth != DataType::kF32) {
      WidenRow(simd, reader.depth, floats, values, scratch.widened.bytes);
      floats = scratch.widened.bytes;
    }
    writer.Write({DataType::kF32, interleaved, {floats}}, columns.begin, y, width);
  }
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  return !job.IsUnchanged() && job.reader.depth != DataType::kU8 && job.reader.IsPacked() &&
         job.source.row_bytes[0] >= kBlockBytes && TakesOnePixel(job.columns.sampling) &&
         TakesOnePixel(job.rows.sampling);
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  const int32_t strip = kStripValues / writer.channels();
  for (int32_t left = job.columns.begin; left < job.columns.end; left += strip)
    PickStrip(workspace.simd, job, job.columns.Within(left, left + strip), writer,
              workspace.Get<Scratch>());
}

}  // namespace

extern const ResizeKernel kNearest16And32Bit = {.name = "cpu/resize/nearest_16_32bit",
                                                .can_run = CanRun,
                                                .reserve = Reserve<Scratch>,
                                                .run = Run};

}  // namespace twincv::internal::cpu
#endif
