// Walks a rectangle of a warp's output in runs of up to kRunPixels, and places each run's windows.

#ifndef TWINCV_CPU_WARP_RUNS_H_
#define TWINCV_CPU_WARP_RUNS_H_

#include <cstdint>
#include <utility>

#include "cpu/warp/sample.h"
#include "cpu/warp/source_tile.h"

namespace twincv::internal::cpu {

struct RunScratch {
  FloatPlane positions[2];
  PointRun run;
};

class RunWalker {
 public:
  RunWalker(const WarpCase& which, Workspace& workspace)
      : job_(which.job),
        workspace_(workspace),
        scratch_(workspace.Get<RunScratch>()),
        run_(scratch_.run),
        tiles_(which, workspace) {
    run_.interpolation = which.stages.interpolation;
    run_.taps = TapsOf(run_.interpolation);
  }

  // Calls `sample(pixels, x, y, count)` for each run, once the RunScratch describes it.
  template <typename Sample>
  void Walk(const Rect& place, const Sample& sample) {
    const int32_t end = place.y + place.height;
    const Size most = tiles_.TileSize();
    for (int32_t left = place.x; left < place.x + place.width; left += most.width) {
      const int32_t right = Min(left + most.width, place.x + place.width);
      StripLocator locator(job_.locator, left, right - left, workspace_);
      for (int32_t top = place.y; top < end; top += most.height) {
        const Rect tile = {left, top, right - left, Min(most.height, end - top)};
        const PackedPixels pixels = tiles_.Under(locator, tile);
        for (int32_t y = top; y < top + tile.height; ++y) {
          for (int32_t x = left; x < right; x += kRunPixels) {
            const int32_t count = Min(right - x, kRunPixels);
            locator.Locate(x, y, count, scratch_.positions);
            AimAtNextEntries(x, y, count);
            PlaceWindows(workspace_.simd, pixels, job_.size, job_.border, scratch_.positions, count,
                         run_);
            AimAtNextWindows(x);
            sample(pixels, x, y, count);
          }
        }
      }
    }
  }

 private:
  // Prefetches the entries of a dense map that the next run will read.
  void AimAtNextEntries(int32_t x, int32_t y, int32_t count) {
    const Map& map = job_.locator.map;
    const bool wraps = x + count == job_.target.size.width;
    // No row past the last: a map of one row may have any pitch.
    const int32_t row = Min(wraps ? y + 1 : y, job_.target.size.height - 1);
    for (int half = 0; half < 2; ++half) {
      run_.map_ahead[half] = reinterpret_cast<const uint8_t*>(scratch_.positions);
      if (job_.locator.kind != Locating::kDenseMap) continue;
      const uint8_t* next = map.Address(half, wraps ? 0 : x + count, row);
      run_.map_ahead[half] =
          map.step == sizeof(float) ? next : next + ptrdiff_t{4} * half * kRunPixels;
    }
  }

  // Prefetches the source for a later row, by extrapolating how far the run's midpoint moved since
  // the last row.
  void AimAtNextWindows(int32_t x) {
    const int32_t offset = run_.offsets.at[(run_.begin + run_.end) / 2];
    const int64_t moved =
        int64_t{offset} - std::exchange(middles_[x / kRunPixels % std::size(middles_)], offset);
    run_.source_ahead = static_cast<int32_t>(moved * kWarpRowsAhead);
  }

  const WarpJob& job_;
  Workspace& workspace_;
  RunScratch& scratch_;
  PointRun& run_;
  SourceTiles tiles_;
  int32_t middles_[kWarpStripColumns / kRunPixels] = {};
};

// A row's `reserve`, for a kernel that walks runs and has scratch of its own.
template <typename... Scratch>
void ReserveRuns(Workspace& workspace) {
  Reserve<RunScratch, LocateScratch, SourceTiles::Scratch, Scratch...>(workspace);
}

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_RUNS_H_
