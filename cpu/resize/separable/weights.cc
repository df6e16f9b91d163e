#include "cpu/resize/separable/weights.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace twincv::internal::cpu {
namespace {

// Window's fixed-point weights, with each of the filter's values computed once, in a loop that
// vectorises.
template <Sampling kSampling>
Reach FixedWeights(const Axis& axis, int32_t output, uint32_t* weights) {
  const PlacedFilter filter(axis, output - axis.origin);
  const int32_t taps = filter.reach.count();
  double values[kMaxPairTaps];
  for (int32_t tap = 0; tap < taps; ++tap)
    values[tap] = FilterValue(kSampling, filter.centre, filter.narrowing, filter.reach.first + tap);
  const double total = FilterDivisor(std::accumulate(values, values + taps, 0.0));
  for (int32_t tap = 0; tap < taps; ++tap)
    weights[tap] = RoundFilterWeight(values[tap] / total, axis.weight_bits);
  return {axis.source_begin + filter.reach.first, axis.source_begin + filter.reach.end};
}

Reach WeightsOf(const WindowKey& key, bool is_short, int32_t output, uint32_t* weights) {
  using enum Sampling;
  const Axis& axis = key.axis;
  if (!key.floats && is_short) {
    if (axis.sampling == kTriangle) return FixedWeights<kTriangle>(axis, output, weights);
    if (axis.sampling == kPillowCubic) return FixedWeights<kPillowCubic>(axis, output, weights);
    if (axis.sampling == kLanczos3) return FixedWeights<kLanczos3>(axis, output, weights);
  }
  const Window window(axis, output);
  for (int32_t tap = 0; tap < window.reach().count(); ++tap) {
    weights[tap] = key.floats ? std::bit_cast<uint32_t>(window.Weight<float>(tap))
                              : window.Weight<int32_t>(tap);
  }
  return window.reach();
}

WindowTable Build(const WindowKey& key, Arena& arena) {
  const Axis& axis = key.axis;
  const int32_t count = axis.end - axis.begin;
  const ptrdiff_t room = MaxTaps(axis);
  auto* reaches = reinterpret_cast<Reach*>(arena.Take(count * static_cast<int32_t>(sizeof(Reach))));
  auto* weights = reinterpret_cast<uint32_t*>(
      arena.Take(static_cast<int32_t>(count * room * sizeof(uint32_t))));
  int32_t longest = 0;
  for (int32_t i = 0; i < count; ++i) {
    reaches[i] = WeightsOf(key, room <= kMaxPairTaps, axis.begin + i, weights + i * room);
    longest = Max(longest, reaches[i].count());
  }
  // Closes the gaps, from the front. Padding goes before a window where the source ends after it.
  for (ptrdiff_t i = 0; i < count; ++i) {
    const Reach own = reaches[i];
    if (key.padded) {
      const int32_t first = Min(own.first, axis.source_begin + axis.source_length - longest);
      reaches[i] = {first, first + longest};
    }
    uint32_t* window = weights + i * longest;
    const int32_t lead = own.first - reaches[i].first;
    std::memmove(window + lead, weights + i * room, own.count() * sizeof(uint32_t));
    std::fill(window, window + lead, 0);
    std::fill(window + lead + own.count(), window + longest, 0);
  }
  return {reaches, weights, longest, count};
}

}  // namespace

const WindowTable& WindowTables::Get(const WindowKey& key) {
  return cache_.Get(key, [&](Arena& arena) { return Build(key, arena); });
}

}  // namespace twincv::internal::cpu
