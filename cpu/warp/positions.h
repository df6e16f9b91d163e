// The source positions of one strip of a warp's output.

#ifndef TWINCV_CPU_WARP_POSITIONS_H_
#define TWINCV_CPU_WARP_POSITIONS_H_

#include <cstdint>

#include "common/math/locator.h"
#include "cpu/warp/point_run.h"
#include "cpu/workspace.h"

namespace twincv::internal::cpu {

// A stretched map's tables, which serve every band of one strip of one image.
struct LocateScratch {
  int64_t image_serial = -1;
  int32_t left = 0;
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
  StripLocator(const Locator& locator, int32_t left, int32_t columns, Workspace& workspace);

  // Up to kRunPixels from (x, y) on, as planes of x and y. The last is repeated to fill its vector.
  void Locate(int32_t x, int32_t y, int32_t count, FloatPlane* positions);

 private:
  void LocateInStretchedMap(int32_t x, int32_t y, int32_t count, FloatPlane* positions);

  const Simd& simd_;
  const Locator& locator_;
  const int32_t columns_;
  LocateScratch& scratch_;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_POSITIONS_H_
