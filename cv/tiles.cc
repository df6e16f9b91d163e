#include "twincv/tiles.h"

#include "common/guard.h"
#include "cv/validate.h"

namespace twincv {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

// The tiles along one side of a frame.
struct TileRow {
  TileRow(int32_t frame, int32_t tile, double overlap)
      : length(Min(tile, frame)),
        last(frame - length),
        step(Max(tile - static_cast<int32_t>(overlap * tile), 1)),
        count(DivideRoundingUp(last, step) + 1) {}

  float Begin(int32_t index) const { return static_cast<float>(Min(index * step, last)); }
  float End(int32_t index) const { return Begin(index) + static_cast<float>(length); }

  int32_t length;
  int32_t last;
  int32_t step;
  int32_t count;
};

}  // namespace

Result<std::vector<BoxCrop>> ListTiles(Span<const Size> frames, const TileGrid& grid) {
  return Guard([&]() -> Result<std::vector<BoxCrop>> {
    TWINCV_RETURN_IF_ERROR(CheckSize({"tile"}, grid.tile));
    TWINCV_RETURN_IF_ERROR(CheckList("frames", frames.data(), !frames.empty()));
    if (!(grid.overlap >= 0 && grid.overlap < 1))
      return Invalid("overlap is ", grid.overlap,
                     "; expected a share of the tile, from 0 to below 1");
    std::vector<BoxCrop> tiles;
    for (int32_t frame = 0; const Size size : frames) {
      TWINCV_RETURN_IF_ERROR(CheckSize({"frames", frame}, size));
      const TileRow columns(size.width, grid.tile.width, grid.overlap);
      const TileRow rows(size.height, grid.tile.height, grid.overlap);
      const int64_t count = int64_t{columns.count} * rows.count;
      const bool adds_whole = grid.whole && count > 1;
      if (std::ssize(tiles) + count + (adds_whole ? 1 : 0) > kMaxBatch)
        return Invalid("there would be more than ", kMaxBatch,
                       " tiles; expected larger ones, or less overlap");
      for (int32_t y = 0; y < rows.count; ++y) {
        for (int32_t x = 0; x < columns.count; ++x)
          tiles.push_back({{columns.Begin(x), rows.Begin(y), columns.End(x), rows.End(y)}, frame});
      }
      if (adds_whole)
        tiles.push_back(
            {{0, 0, static_cast<float>(size.width), static_cast<float>(size.height)}, frame});
      ++frame;
    }
    return tiles;
  });
}

}  // namespace twincv
