// The packed pixels from which a tile of a warp's output loads its windows. They are the source
// itself if that is packed. Otherwise the part of it under the tile is first converted into
// scratch, unless it is much larger than the tile.

#ifndef TWINCV_CPU_WARP_SOURCE_TILE_H_
#define TWINCV_CPU_WARP_SOURCE_TILE_H_

#include <cstdint>

#include "cpu/warp/kernels.h"
#include "cpu/warp/positions.h"

namespace twincv::internal::cpu {

// Whether single_taps.h can read a source.
bool HasSingleTaps(const WarpJob& job, const Reader& reader);

class SourceTiles {
 public:
  struct Scratch {
    FloatPlane outline[2];
    alignas(kVectorBytes) uint8_t pixels[kTileBytes + size_t{2} * kSlackBytes];
  };

  SourceTiles(const WarpCase& which, Workspace& workspace);

  // The largest tile of the output that Under takes.
  Size TileSize() const;

  // Valid until the next call. It may hold only some of the tile's windows, or none.
  PackedPixels Under(StripLocator& locator, const Rect& tile);

 private:
  bool SkipsRows() const;
  PackedPixels SourcePixels() const;
  Rect AreaUnder(StripLocator& locator, const Rect& tile);
  void ConvertRow(const PixelLayout& layout, const Rect& area, int32_t y, uint8_t* out);

  const WarpJob& job_;
  const Reader& reader_;
  const int taps_;
  Workspace& workspace_;
  Scratch& scratch_;
  RowReader rows_;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_SOURCE_TILE_H_
