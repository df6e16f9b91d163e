#include "cpu/many_taps.h"

#include <algorithm>
#include <cstring>

namespace twincv::internal::cpu {
namespace {

// Beyond an edge, taps repeat its pixel. Folding them would give weights too large for the kernels.
template <typename F>
TapPairs BuildPairs(const ColumnKey& key, int32_t* offsets, Arena& arena) {
  const Reader& reader = key.reader;
  const int channels = reader.channels;
  const int32_t columns = key.columns.end - key.columns.begin;

  TapPairs table = {F::kTaps / 2, columns * channels, {}};
  for (int pair = 0; pair < table.pairs; ++pair) {
    const int32_t bytes = RoundUpToVector(2 * table.values);
    auto* high = reinterpret_cast<int8_t*>(arena.Take(bytes));
    auto* low = reinterpret_cast<int8_t*>(arena.Take(bytes));
    int32_t count = 0;
    for (int32_t x = 0; x < columns; ++x) {
      const FixedTaps<F> taps(key.columns, key.columns.begin + x);
      for (int c = 0; c < channels; ++c) {
        for (int tap = 2 * pair; tap < 2 * pair + 2; ++tap, ++count) {
          offsets[count] = reader.components[reader.output_channel_from[c]].Column(taps.index[tap]);
          SplitWeight(taps.weight[tap], high[count], low[count]);
        }
      }
    }
    std::fill(high + count, high + bytes, 0);
    std::fill(low + count, low + bytes, 0);
    table.blends[pair] = {BuildGather(offsets, count, key.row_bytes[0], arena), high, low};
  }
  return table;
}

template <typename F>
void SumStrip(const RowKernels& kernels, const ResizeJob& job, const Axis& columns,
              RowWriter& writer, ManyTapScratch& scratch) {
  const ColumnKey key = {false, job.reader, columns, std::to_array(job.source.row_bytes),
                         static_cast<uint8_t>(F::kTaps)};
  const TapPairs& table = scratch.tables.Get(
      key, [&](Arena& arena) { return BuildPairs<F>(key, scratch.offsets, arena); });
  const Component plane = job.reader.components[0];
  const bool interleaved = job.reader.channels > 1;
  const int32_t last_row = job.rows.source_begin + job.rows.source_length - 1;
  const auto ring = [&](int32_t row) { return scratch.ring[row % (F::kTaps + 1)]; };
  int32_t summed = -1;  // The last source row in the ring.
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    const FixedTaps<F> taps(job.rows, y);
    const uint32_t* rows[F::kTaps];
    for (int tap = 0; tap < F::kTaps; ++tap) {
      const int32_t index = taps.index[tap];
      rows[tap] = ring(index);
      if (index <= summed) continue;
      summed = index + 1;
      const uint8_t* sources[2];
      for (int r = 0; r < 2; ++r) {
        sources[r] = job.source.Row(plane, Min(index + r, last_row));
        if (key.row_bytes[0] < kBlockBytes)
          sources[r] = static_cast<uint8_t*>(
              std::memcpy(scratch.short_rows[r], sources[r], key.row_bytes[0]));
      }
      uint32_t* const sums[2] = {ring(index), ring(index + 1)};
      kernels.sum_pairs(table, sources, sums);
    }
    uint8_t* in_place = writer.InPlace(interleaved, columns.begin, y);
    kernels.sum_split_rows(rows, taps.weight, F::kTaps, table.values,
                           in_place != nullptr ? in_place : scratch.sampled);
    if (in_place == nullptr)
      writer.Write({DataType::kU8, interleaved, {scratch.sampled}}, columns.begin, y,
                   columns.end - columns.begin);
  }
}

}  // namespace

void SumManyTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                 ManyTapScratch& scratch) {
  const int32_t strip = Min(kStripValues / job.reader.channels, kStripColumns);
  // An unchanged axis samples at whole pixels, where every filter has one weight.
  VisitFilter(Max(job.columns.sampling, job.rows.sampling), [&]<typename F>(F) {
    if constexpr (F::kTaps > 2) {
      for (int32_t left = job.columns.begin; left < job.columns.end; left += strip) {
        SumStrip<F>(kernels, job, job.columns.Within(left, left + strip), writer, scratch);
      }
    }
  });
}

}  // namespace twincv::internal::cpu
