#include "cpu/resize/linear_u8_plan.h"

#include <algorithm>
#include <span>

namespace twincv::internal::cpu {
namespace {

// Lists the source columns that the taps use, and points the taps at that list. Taps that blend
// share their columns; each pick keeps its own, so that the list is already the output.
int32_t CompactColumns(std::span<Taps> all_taps, bool picks, int32_t* columns) {
  int32_t count = 0;
  for (Taps& taps : all_taps) {
    for (int32_t& index : std::span(taps.index, picks ? 1 : 2)) {
      int32_t slot = count;
      for (int32_t back = 1; !picks && back <= Min(count, 2); ++back) {
        if (columns[count - back] == index) slot = count - back;
      }
      if (slot == count) columns[count++] = index;
      index = slot;
    }
  }
  return count;
}

// Splits each weight as ColumnBlend describes, once for each of a pixel's values.
void BuildWeights(std::span<const Taps> all_taps, int channels, ColumnBlend& blend, Arena& arena) {
  auto* high = reinterpret_cast<int8_t*>(arena.Take(blend.pairs.bytes));
  auto* low = reinterpret_cast<int8_t*>(arena.Take(blend.pairs.bytes));
  blend.high = high;
  blend.low = low;
  for (const Taps& taps : all_taps) {
    for (int t = 0; t < 2; ++t) {
      for (int c = 0; c < channels; ++c)
        SplitWeight(taps.weight[t], high[2 * c + t], low[2 * c + t]);
    }
    high += ptrdiff_t{2} * channels;
    low += ptrdiff_t{2} * channels;
  }
  const ptrdiff_t unused = blend.high + blend.pairs.bytes - high;
  std::fill_n(high, unused, 0);
  std::fill_n(low, unused, 0);
}

}  // namespace

void ColumnPlanCache::BuildComponents(const ColumnKey& key, ColumnPlan& plan, Arena& arena) {
  const std::span taps(taps_, key.columns.end - key.columns.begin);
  plan.converted_columns = CompactColumns(taps, plan.picks, source_columns_);
  const auto [first, last] =
      std::ranges::minmax(std::span(source_columns_, plan.converted_columns));
  const int32_t run = last + 1 - first;

  if (!plan.picks &&
      run <= Min(kStripValues - kVectorBytes, plan.converted_columns * kRunPercent / 100)) {
    for (Taps& column : taps) {
      for (int32_t& index : column.index) index = source_columns_[index] - first;
    }
    plan.converted_columns = run;
    plan.run_start = first;
    return;
  }

  for (int c = 0; c < key.reader.inputs; ++c) {
    const Component component = key.reader.components[c];
    const int value_bytes = BytesOf(key.reader.source_type);
    const int32_t bytes = plan.converted_columns * value_bytes;
    for (int32_t i = 0; i < bytes; i += value_bytes) {
      const int32_t offset =
          component.Column(source_columns_[i >> (value_bytes - 1)]) * value_bytes;
      offsets_[i] = offset;
      offsets_[i + value_bytes - 1] = offset + value_bytes - 1;
    }
    plan.components[c] = BuildGather(offsets_, bytes, key.row_bytes[component.plane], arena);
  }
}

ColumnPlan ColumnPlanCache::Build(const ColumnKey& key, ListTaps list_taps, Arena& arena) {
  const std::span taps(taps_, key.columns.end - key.columns.begin);
  ColumnPlan plan;
  list_taps(key.columns, Direction::kColumns, key.columns.begin, static_cast<int32_t>(taps.size()),
            taps_);
  plan.picks = key.variant != 0 && std::ranges::all_of(taps, &Taps::IsWhole);

  // Where a pixel's values lie in the row that they are fetched from.
  Component layout[kMaxChannels] = {{0, 0, 1, 0, 0}};
  int channels = 1;
  int32_t row_bytes = key.row_bytes[0];
  if (!key.reader.IsPacked()) {
    BuildComponents(key, plan, arena);
    row_bytes = RoundUpToVector(plan.converted_columns);
  } else {
    channels = key.reader.channels;
    for (int c = 0; c < channels; ++c) {
      layout[c] = key.reader.components[key.reader.output_channel_from[c]];
    }
  }
  plan.values = static_cast<int32_t>(taps.size()) * channels;
  if (plan.picks && !key.reader.IsPacked()) return plan;

  int32_t count = 0;
  for (const Taps& column : taps) {
    for (int c = 0; c < channels; ++c) {
      offsets_[count++] = layout[c].Column(column.index[0]);
      if (plan.picks) continue;
      offsets_[count++] = column.weight[1] == 0 ? kNoByte : layout[c].Column(column.index[1]);
    }
  }
  (plan.picks ? plan.pick : plan.blend.pairs) = BuildGather(offsets_, count, row_bytes, arena);
  if (!plan.picks) BuildWeights(taps, channels, plan.blend, arena);
  return plan;
}

const ColumnPlan& ColumnPlanCache::Get(const ColumnKey& key, ListTaps list_taps) {
  return cache_.Get(key, [&](Arena& arena) { return Build(key, list_taps, arena); });
}

}  // namespace twincv::internal::cpu
