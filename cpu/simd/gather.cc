#include "cpu/simd/gather.h"

#include <algorithm>

namespace twincv::internal::cpu {
namespace {

// Places a window at the lowest byte that a block still needs. Returns whether it needs more.
bool CoverBlock(int32_t* __restrict offsets, int32_t last_window, uint8_t* __restrict shuffle,
                int32_t& window) {
  int32_t lowest = kNoByte;
  for (int i = 0; i < kBlockBytes; ++i) lowest = Min(lowest, offsets[i]);
  // An idle block stays at its neighbour's window, which is in the cache.
  const int32_t start = lowest == kNoByte ? window : Min(lowest, last_window);
  int32_t unmet = 0;
  for (int i = 0; i < kBlockBytes; ++i) {
    const int32_t index = offsets[i] - start;
    shuffle[i] = index < kBlockBytes ? index : 0x80;
    offsets[i] = index < kBlockBytes ? kNoByte : offsets[i];
    unmet |= offsets[i] ^ kNoByte;
  }
  window = start;
  return unmet != 0;
}

}  // namespace

Gather BuildGather(int32_t* offsets, int32_t count, int32_t row_bytes, Arena& arena) {
  Gather gather = {arena.next(), RoundUpToVector(count), 0};
  std::fill(offsets + count, offsets + gather.bytes, kNoByte);
  const int32_t last_window = Max(row_bytes - kBlockBytes, 0);
  const int32_t first_window = Min(offsets[0], last_window);
  for (bool more = true; more; ++gather.layers) {
    uint8_t* shuffles = arena.Take(Gather::LayerBytes(gather.bytes));
    auto* windows = reinterpret_cast<int32_t*>(shuffles + gather.bytes);
    int32_t window = first_window;
    more = false;
    for (int32_t i = 0; i < gather.bytes; i += kBlockBytes) {
      more |= CoverBlock(offsets + i, last_window, shuffles + i, window);
      windows[i / kBlockBytes] = window;
    }
  }
  return gather;
}

}  // namespace twincv::internal::cpu
