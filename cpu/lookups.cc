#include "cpu/lookups.h"

namespace twincv::internal::cpu {

Lookups LookupTables::Add(const WindowTable& windows, const LookupLayout& layout, int lanes) {
  const int32_t values = windows.count * layout.channels;
  Lookups table = {starts_ + used_ / lanes, indices_ + used_, weights_ + used_,
                   windows.stride,          values,           1};
  for (int32_t first = 0; first < values; first += lanes) {
    const int32_t count = Min(values - first, lanes);
    for (int32_t tap = 0; tap < windows.stride; ++tap, used_ += lanes) {
      int32_t* indices = indices_ + used_;
      int32_t start = kNoByte;
      for (int32_t lane = 0, x = first / layout.channels, c = first % layout.channels; lane < lanes;
           ++lane) {
        const bool has_tap = lane < count && tap < windows.reaches[x].count();
        indices[lane] =
            has_tap ? (windows.reaches[x].first + tap) * layout.step + layout.offsets[c] : kNoByte;
        weights_[used_ + lane] = has_tap ? windows.weights[x * windows.stride + tap] : 0;
        start = Min(start, indices[lane]);
        if (++c < layout.channels) continue;
        c = 0;
        ++x;
      }
      starts_[used_ / lanes] = start == kNoByte ? 0 : start;
      for (int32_t lane = 0; lane < lanes; ++lane) {
        indices[lane] = indices[lane] == kNoByte ? Lookups::kNoTap : indices[lane] - start;
        if (indices[lane] >= 2 * lanes * Lookups::kMaxLayers) return {};
        if (indices[lane] >= 2 * lanes) table.layers = Lookups::kMaxLayers;
      }
    }
  }
  return table;
}

}  // namespace twincv::internal::cpu
