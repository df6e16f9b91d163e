#include "cpu/lookups.h"

namespace twincv::internal::cpu {
namespace {

// For one tap of the vector of sums from `first` on. False if the lanes span more than `span`
// values.
bool FillEntry(const WindowTable& windows, const LookupLayout& layout, int lanes, int32_t span,
               int32_t first, int32_t tap, int32_t& start, int32_t* indices, uint32_t* weights) {
  start = kNoByte;
  for (int32_t lane = 0, x = first / layout.channels, c = first % layout.channels; lane < lanes;
       ++lane) {
    const bool has_tap = x < windows.count && tap < windows.reaches[x].count();
    indices[lane] = kNoByte;
    weights[lane] = 0;
    if (has_tap) {
      const int32_t column = layout.compact ? x * windows.stride : windows.reaches[x].first;
      indices[lane] = (column + tap) * layout.step + layout.offsets[c];
      weights[lane] = windows.weights[x * windows.stride + tap];
    }
    start = Min(start, indices[lane]);
    if (++c < layout.channels) continue;
    c = 0;
    ++x;
  }
  start = start == kNoByte ? 0 : Min(start, layout.readable - span);
  for (int32_t lane = 0; lane < lanes; ++lane) {
    indices[lane] = indices[lane] == kNoByte ? Lookups::kNoTap : indices[lane] - start;
    if (indices[lane] >= span) return false;
  }
  return true;
}

}  // namespace

Lookups BuildLookups(const WindowTable& windows, const LookupLayout& layout, int lanes,
                     Arena& arena) {
  const int32_t values = windows.count * layout.channels;
  const int32_t entries = DivideRoundingUp(values, lanes) * windows.stride;
  const Arena before = arena;
  auto* starts = reinterpret_cast<int32_t*>(arena.Take(4 * entries));
  auto* indices = reinterpret_cast<int32_t*>(arena.Take(4 * entries * lanes));
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(4 * entries * lanes));
  for (int layers = 1; layers <= Lookups::kMaxLayers; ++layers) {
    bool fits = true;
    for (int32_t i = 0; fits && i < entries; ++i) {
      fits = FillEntry(windows, layout, lanes, 2 * lanes * layers, i / windows.stride * lanes,
                       i % windows.stride, starts[i], indices + ptrdiff_t{i} * lanes,
                       weights + ptrdiff_t{i} * lanes);
    }
    if (fits) return {starts, indices, weights, windows.stride, values, layers};
  }
  arena = before;
  return {};
}

}  // namespace twincv::internal::cpu
