// Tiled inference: Preprocess::Crop makes the tiles, their placements take Detect's boxes to the
// frames, and Merge joins those.

#ifndef TWINCV_TILES_H_
#define TWINCV_TILES_H_

#include <vector>

#include "twincv/status.h"
#include "twincv/transforms.h"
#include "twincv/types.h"

namespace twincv {

struct TileGrid {
  Size tile;
  // The share of a tile's side that it has in common with the next, from 0 to below 1. It is
  // rounded down to whole pixels. The last of a row or column moves back to end with the frame.
  double overlap = 0.2;
  bool whole = false;  // Whether a frame of several tiles is also one more, after those.
};

// The tiles of frames of these sizes: frame by frame, and row by row. There may be kMaxBatch.
Result<std::vector<BoxCrop>> ListTiles(Span<const Size> frames, const TileGrid& grid);

}  // namespace twincv

#endif  // TWINCV_TILES_H_
