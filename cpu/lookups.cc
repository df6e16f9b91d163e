#include "cpu/lookups.h"

#include <algorithm>
#include <span>

namespace twincv::internal::cpu {
namespace {

int32_t PixelBytes(const Reader& reader) {
  return reader.IsPacked() ? reader.components[0].step * BytesOf(reader.depth)
                           : BytesOf(DataType::kF32);
}

// Gives the table its `runs`, if the offsets of its first taps lie close enough.
bool TryPermute(Lookups& table, const int32_t* offsets, int32_t readable, int lanes, Arena& arena) {
  const int value_bytes = BytesOf(table.type);
  const int32_t run_bytes = 2 * lanes * value_bytes;
  const int32_t vectors = DivideRoundingUp(table.values, lanes);
  const auto of_vector = [&](int32_t v) {
    return std::span(offsets + v * lanes, offsets + Min((v + 1) * lanes, table.values));
  };
  int32_t runs = 1;
  for (int32_t v = 0; v < vectors; ++v) {
    const auto [lowest, highest] = std::ranges::minmax(of_vector(v));
    runs = Max(runs, (highest - lowest) / run_bytes + 1);
  }
  if (runs > kMaxPermutedRuns || runs * run_bytes > readable) return false;

  auto* starts = reinterpret_cast<int32_t*>(arena.Take(4 * vectors));
  auto* indices = reinterpret_cast<int32_t*>(arena.Take(4 * vectors * lanes));
  std::fill_n(indices, vectors * lanes, 0);
  for (int32_t v = 0; v < vectors; ++v) {
    starts[v] = Min(std::ranges::min(of_vector(v)), readable - runs * run_bytes);
    std::ranges::transform(of_vector(v), indices + v * lanes, [&](int32_t offset) {
      return (offset - starts[v]) / value_bytes * (value_bytes == 2 ? 0x10001 : 1);
    });
  }
  table.runs = runs;
  table.starts = starts;
  table.indices = indices;
  return true;
}

const int32_t* ListBlocks(const int32_t* offsets, int32_t count, int lanes, Arena& arena) {
  const int32_t padded = DivideRoundingUp(count, lanes) * lanes;
  auto* blocks = reinterpret_cast<int32_t*>(arena.Take(4 * padded));
  for (int32_t sum = 0; sum < padded; ++sum) {
    const int lane = sum % lanes;
    blocks[sum - lane + lane % 4 * (lanes / 4) + lane / 4] = offsets[Min(sum, count - 1)];
  }
  return blocks;
}

bool AreEvenPairs(const WindowTable& windows) {
  bool even = windows.stride == 2;
  for (int32_t x = 0; even && x < windows.count; ++x) {
    const Reach reach = windows.reaches[x];
    even = reach.first == windows.span().first + 2 * x && reach.count() == 2;
  }
  return even && std::count(windows.weights, windows.weights + 2 * windows.count,
                            windows.weights[0]) == 2 * windows.count;
}

// From an offset for each value to one for each byte of its lane.
void SpreadToBytes(const Lookups& table, int32_t* offsets) {
  const int lowest = table.type == DataType::kI16 ? 2 : 0;
  for (int32_t i = table.values - 1; i >= 0; --i) {
    const int32_t offset = offsets[i];
    for (int byte = 0; byte < 4; ++byte) {
      const bool used = byte >= lowest && byte < lowest + BytesOf(table.type);
      offsets[4 * i + byte] = used ? offset + byte - lowest : kNoByte;
    }
  }
}

Lookups Build(const ColumnKey& key, const WindowTable& windows, int lanes, int32_t* offsets,
              Arena& arena) {
  const Reader& reader = key.reader;
  const bool packed = reader.IsPacked();
  const int channels = packed ? reader.channels : 1;
  Lookups table = {packed ? reader.depth : DataType::kF32, windows.count * channels, windows.stride,
                   PixelBytes(reader)};
  const int32_t origin = packed ? 0 : windows.span().first;
  const bool is_plane = table.tap_bytes == BytesOf(table.type);
  const int32_t block_taps = DivideRoundingUp(table.taps, 4) * 4;
  // Only the widest vectors permute in one instruction.
  const bool may_permute = lanes == kMaxLanes;
  const bool loads_blocks = is_plane && table.type == DataType::kF32 && table.taps > 2 &&
                            block_taps <= windows.span().count() &&
                            key.columns.step > (may_permute ? kPermutedBlockStep : 1);
  if (loads_blocks) table.taps = block_taps;

  const int32_t entries = DivideRoundingUp(table.values, lanes) * lanes * table.taps;
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(4 * entries));
  std::fill_n(weights, entries, table.NoWeight());
  for (int32_t x = 0, sum = 0; x < windows.count; ++x) {
    // A short window starts early where the span ends after it.
    const Reach reach = windows.reaches[x];
    const int32_t first = Min(reach.first, windows.span().end - table.taps);
    for (int c = 0; c < channels; ++c, ++sum) {
      const int channel = packed ? reader.components[reader.output_channel_from[c]].offset : 0;
      offsets[sum] = (first - origin) * table.tap_bytes + channel * BytesOf(table.type);
      const int32_t vector = sum / lanes * table.taps + reach.first - first;
      for (int32_t tap = 0; tap < reach.count(); ++tap)
        weights[(vector + tap) * lanes + sum % lanes] = windows.weights[x * windows.stride + tap];
    }
  }
  table.weights = weights;
  if (loads_blocks) {
    table.blocks = ListBlocks(offsets, table.values, lanes, arena);
    return table;
  }
  if (is_plane && table.values >= lanes && AreEvenPairs(windows)) table.pairs_start = offsets[0];
  const int32_t row_bytes =
      packed ? key.row_bytes[0] : windows.span().count() * table.tap_bytes + kSlackBytes;
  const int32_t readable = row_bytes - (table.taps - 1) * table.tap_bytes;
  if (may_permute && TryPermute(table, offsets, readable, lanes, arena)) return table;
  SpreadToBytes(table, offsets);
  table.firsts = BuildGather(offsets, 4 * table.values, readable, arena);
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

bool TryBlend(const RowKernels& kernels, const ResizeJob& job, const Lookups& columns,
              const WindowTable& rows, const Rect& place, const RowWriter& writer) {
  const Reader& reader = job.reader;
  const auto output_row = [&](int32_t y) {
    return writer.InPlace(reader.channels > 1, place.x, place.y + y, reader.depth);
  };
  const bool fits = reader.IsPacked() && (columns.runs > 0 || columns.pairs_start != kNoByte) &&
                    columns.taps == 2 && rows.stride <= 2 && output_row(0) != nullptr;
  if (!fits || job.rows.step < (reader.depth == DataType::kF32 ? kFloatBlendStep : 2)) return false;
  for (int32_t y = 0; y < rows.count; ++y) {
    const Reach reach = rows.reaches[y];
    const uint8_t* const sources[2] = {job.source.Row(reader.components[0], reach.first),
                                       job.source.Row(reader.components[0], reach.end - 1)};
    const uint32_t* own = rows.weights + y * rows.stride;
    const uint32_t weights[2] = {own[0], reach.count() == 2 ? own[1] : columns.NoWeight()};
    const int32_t ahead = rows.reaches[Min(y + 1, rows.count - 1)].end - reach.end;
    kernels.blend_lookups(columns, sources, RowsAhead(job.source.pitches[0], ahead), weights,
                          output_row(y));
  }
  return true;
}

const Lookups& LookupTables::Get(const ResizeJob& job, const Axis& columns,
                                 const WindowTable& windows, int lanes) {
  const ColumnKey key = {false, job.reader, columns, std::to_array(job.source.row_bytes)};
  return cache_.Get(key, [&](Arena& arena) { return Build(key, windows, lanes, offsets_, arena); });
}

}  // namespace twincv::internal::cpu
