#include "cpu/resize/separable/weights.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace twincv::internal::cpu {
namespace {

WindowTable Build(const WindowKey& key, Arena& arena) {
  const Axis& axis = key.axis;
  const int32_t count = axis.end - axis.begin;
  const ptrdiff_t room = MaxTaps(axis);
  auto* reaches = reinterpret_cast<Reach*>(arena.Take(count * static_cast<int32_t>(sizeof(Reach))));
  auto* weights = reinterpret_cast<uint32_t*>(
      arena.Take(static_cast<int32_t>(count * room * sizeof(uint32_t))));
  int32_t longest = 0;
  for (int32_t i = 0; i < count; ++i) {
    const Window window(axis, axis.begin + i);
    reaches[i] = window.reach();
    longest = Max(longest, reaches[i].count());
    for (int32_t tap = 0; tap < reaches[i].count(); ++tap) {
      weights[i * room + tap] = key.floats ? std::bit_cast<uint32_t>(window.Weight<float>(tap))
                                           : window.Weight<int32_t>(tap);
    }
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
