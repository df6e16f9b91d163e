// Rules that choose a grid of tiles for an image. A grid is its columns and its rows, as a Size.

#ifndef TWINCV_CV_PROCESSORS_GRIDS_H_
#define TWINCV_CV_PROCESSORS_GRIDS_H_

#include <vector>

#include "cv/processors/row.h"

namespace twincv::internal {

inline constexpr int32_t kMaxTiles = 1024;  // That a setting may ask for.

// Those with `least` to `most` tiles, by their count and then by their columns.
std::vector<Size> GridsBetween(int32_t least, int32_t most, int32_t longest_side = kMaxTiles);

// Those with up to `most`, by their count and then by their rows.
std::vector<Size> GridsByRows(int32_t most);

// InternVL's: the nearest aspect ratio. A tie goes to a later grid if the image half fills it.
Size NearestGrid(Size image, Size tile, Span<const Size> grids);

// The first grid that holds the image with the least growth (or the most, with `largest`), or else
// with the least reduction. Some classes compare the ratios as float32.
Size HoldingGrid(double width, double height, int32_t tile, Span<const Size> grids, bool in_float32,
                 bool largest = false);

// LLaVA-NeXT's: of these sizes in pixels, the one that keeps the most of the image and wastes the
// least.
Size BestResolution(Size image, Span<const Size> sizes);

Size GraniteGrid(const Settings& settings, Size image);
Size CoveringGrid(Size image, int32_t tile, int32_t most);  // Ovis2's.
Size PerceptionGrid(Size image, int32_t tile, int32_t most);
Size MiniCpmGrid(Size image, double side, int32_t most);  // Empty for an image that is not sliced.

// Gemma 3's pan and scan: crops of the source, or none.
std::vector<Rect> PanAndScanCrops(const Settings& settings, Size image);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_GRIDS_H_
