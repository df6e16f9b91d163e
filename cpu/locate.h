// The positions of one strip of a warp's output.

#ifndef TWINCV_CPU_LOCATE_H_
#define TWINCV_CPU_LOCATE_H_

#include <cstdint>

#include "common/locator.h"
#include "cpu/row_kernels.h"

namespace twincv::internal::cpu {

// A stretched map's tables, which serve every band of one strip of one image.
struct LocateScratch {
  static constexpr int32_t kNoStrip = -1;
  int32_t left;
  // For each column of the strip, where it reads a stretched map, and how.
  int32_t entries[kWarpStripColumns];
  union {
    PointFilter<1> one[kWarpStripColumns];
    PointFilter<2> two[kWarpStripColumns];
    PointFilter<kMaxMapTaps> four[kWarpStripColumns];
  };
  // A ring of the map's rows, blended across, and which row each place holds.
  int32_t held[kMaxMapTaps];
  alignas(kVectorBytes) float rows[kMaxMapTaps][2][kWarpStripColumns + kMaxLanes];
};

class StripLocator {
 public:
  StripLocator(const RowKernels& kernels, const Locator& locator, int32_t left, int32_t columns,
               LocateScratch& scratch);

  // Up to kRunPixels from (x, y) on, as planes of x and y. The last is repeated to fill its vector.
  void Locate(int32_t x, int32_t y, int32_t count, FloatPlane* positions);

 private:
  void LocateInStretchedMap(int32_t x, int32_t y, int32_t count, FloatPlane* positions);

  const RowKernels& kernels_;
  const Locator& locator_;
  const int32_t columns_;
  LocateScratch& scratch_;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_LOCATE_H_
