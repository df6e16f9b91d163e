#include "cpu/resize/separable/permutes.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace twincv::internal::cpu {
namespace {

PermutedWindows Build(const Strip& strip, int32_t taps, int32_t* offsets, Arena& arena) {
  const ValueWindows table = BuildValueWindows(strip, taps, offsets, arena);
  const int value_bytes = BytesOf(table.type);
  const int32_t run_bytes = 2 * kMaxLanes * value_bytes;
  const int32_t vectors = DivideRoundingUp(table.values, kMaxLanes);
  const auto of_vector = [&](int32_t v) {
    return std::span(offsets + v * kMaxLanes, offsets + Min((v + 1) * kMaxLanes, table.values));
  };
  int32_t runs = 1;
  for (int32_t v = 0; v < vectors; ++v) {
    const auto [lowest, highest] = std::ranges::minmax(of_vector(v));
    runs = Max(runs, (highest - lowest) / run_bytes + 1);
  }

  auto* starts = reinterpret_cast<int32_t*>(arena.Take(4 * vectors));
  auto* indices = reinterpret_cast<int32_t*>(arena.Take(4 * vectors * kMaxLanes));
  std::fill_n(indices, vectors * kMaxLanes, 0);
  for (int32_t v = 0; v < vectors; ++v) {
    starts[v] = Min(std::ranges::min(of_vector(v)), table.readable - runs * run_bytes);
    std::ranges::transform(of_vector(v), indices + v * kMaxLanes, [&](int32_t offset) {
      return (offset - starts[v]) / value_bytes * (value_bytes == 2 ? 0x10001 : 1);
    });
  }
  return {table, runs, starts, indices};
}

}  // namespace

bool FitsPermutes(const ResizeJob& job) {
  if (!FitsValueWindows(job)) return false;
  const bool packed = job.reader.IsPacked();
  const int channels = packed ? job.reader.channels : 1;
  const int step = packed ? job.reader.components[0].step : 1;
  // A vector's values belong to pixels up to this far apart. Their windows start up to the next
  // count apart, with room for the rounding of both positions.
  const int outputs = kMaxLanes % channels == 0 ? kMaxLanes / channels - 1
                                                : DivideRoundingUp(kMaxLanes - 1, channels);
  const double pixels = std::floor(outputs * job.columns.step + 0.25) + 1;
  const double runs = std::floor((pixels * step + step - 1) / (2 * kMaxLanes)) + 1;
  // A converted plane has kSlackBytes after its span, which is more than the rest of a last run.
  const int32_t readable =
      job.source.row_bytes[0] - (MaxTaps(job.columns) - 1) * TapBytes(job.reader);
  return runs <= kMaxPermutedRuns &&
         (!packed || runs * 2 * kMaxLanes * BytesOf(job.reader.depth) <= readable);
}

const PermutedWindows& GetPermutedWindows(const Strip& strip) {
  const int32_t taps = strip.horizontal.stride;
  Workspace& workspace = strip.workspace;
  return workspace.Get<PermuteTables>().Get({strip.job, strip.columns, taps}, [&](Arena& arena) {
    return Build(strip, taps, workspace.Get<ValuePass::Scratch>().offsets, arena);
  });
}

}  // namespace twincv::internal::cpu
