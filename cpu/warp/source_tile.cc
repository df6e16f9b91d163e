#include "cpu/warp/source_tile.h"

#include <cstring>

#include "common/image_check.h"
#include "common/jobs/resize.h"
#include "cpu/simd/rows.h"

namespace twincv::internal::cpu {
namespace {

// Whether every byte of the rows has an offset of 32 bits.
bool HasNearRows(int64_t pitch, int32_t row_bytes, int32_t rows) {
  return Magnitude(pitch) <= static_cast<uint64_t>((INT32_MAX - row_bytes) / rows);
}

// The pixels of `area` are at `data`, with `row_bytes` that may be read in each row.
PackedPixels MakePacked(const PixelLayout& layout, int taps, const uint8_t* data, int64_t pitch,
                        const Rect& area, int32_t row_bytes) {
  const int32_t spare = row_bytes - LoadedBytes(layout, taps);
  if (spare < 0 || !HasNearRows(pitch, row_bytes, area.height)) return {layout, nullptr, 0, {}};
  return {layout,
          data,
          static_cast<int32_t>(pitch),
          {area.x, area.y, Min(area.width - taps, spare / layout.PixelBytes()) + 1,
           area.height - taps + 1}};
}

}  // namespace

// It loads whole words, at offsets of 32 bits.
bool HasSingleTaps(const WarpJob& job, const Reader& reader) {
  bool fits = job.size.height > 0 && (reader.IsPacked() || reader.depth == DataType::kU8);
  for (int c = 0; fits && c < reader.inputs; ++c) {
    const int plane = reader.components[c].plane;
    const int32_t row_bytes = job.source.row_bytes[plane];
    fits = row_bytes >= 4 && HasNearRows(job.source.pitches[plane], row_bytes, job.size.height);
  }
  return fits;
}

SourceTiles::SourceTiles(const WarpCase& which, Workspace& workspace)
    : job_(which.job),
      reader_(which.stages.reader),
      taps_(TapsOf(which.stages.interpolation)),
      workspace_(workspace),
      scratch_(workspace.Get<Scratch>()),
      rows_(workspace.simd, job_.source, reader_, workspace.read) {}

Size SourceTiles::TileSize() const {
  if (reader_.IsPacked()) return {kWarpStripColumns, kMaxSide};
  const int32_t flatness = SkipsRows() ? kTileFlatness : 1;
  return {kTileColumns * flatness, kTileRows / flatness};
}

// Whether each output row has source rows of its own, with unsampled ones between them. Only from
// the top down, because a converted row spills into the next.
bool SourceTiles::SkipsRows() const {
  const Locator& by = job_.locator;
  return by.kind == Locating::kAffine && by.matrix[3] == 0 && by.matrix[4] > taps_;
}

PackedPixels SourceTiles::SourcePixels() const {
  const PixelLayout layout = PackedLayout(reader_);
  if (job_.size.height == 0) return {layout, nullptr, 0, {}};
  return MakePacked(layout, taps_, job_.source.planes[0], job_.source.pitches[0], Whole(job_.size),
                    job_.source.row_bytes[0]);
}

// The source pixels around the positions of a tile's outline. A window that this area misses is
// sampled as an edge.
Rect SourceTiles::AreaUnder(StripLocator& locator, const Rect& tile) {
  int32_t lowest[2] = {kMaxSide, kMaxSide};
  int32_t highest[2] = {};
  const auto include = [&](int axis, float position) {
    const int32_t pixel = Split<2>(position).pixel;
    lowest[axis] = Min(lowest[axis], pixel);
    highest[axis] = Max(highest[axis], pixel);
  };
  if (job_.locator.kind == Locating::kAffine) {
    for (int corner = 0; corner < 4; ++corner) {
      const Point point = Locate(job_.locator, tile.x + corner % 2 * (tile.width - 1),
                                 tile.y + corner / 2 * (tile.height - 1));
      include(0, point.x);
      include(1, point.y);
    }
  } else {
    constexpr int32_t kSpacing = 8;
    for (int32_t row = 0; row < tile.height + kSpacing - 1; row += kSpacing) {
      locator.Locate(tile.x, tile.y + Min(row, tile.height - 1), tile.width, scratch_.outline);
      for (int32_t i = 0; i < tile.width + kSpacing - 1; i += kSpacing) {
        for (int axis = 0; axis < 2; ++axis)
          include(axis, scratch_.outline[axis].at[Min(i, tile.width - 1)]);
      }
    }
  }
  const int32_t margin = taps_ / 2 + 1;
  return Intersect({lowest[0] - margin, lowest[1] - margin, highest[0] - lowest[0] + 2 * margin + 1,
                    highest[1] - lowest[1] + 2 * margin + 1},
                   Whole(job_.size));
}

PackedPixels SourceTiles::Under(StripLocator& locator, const Rect& tile) {
  if (reader_.IsPacked()) return SourcePixels();
  const Rect area = AreaUnder(locator, tile);
  const PixelLayout layout = PlainLayout(rows_.type(), reader_.channels);
  const ptrdiff_t pixel_bytes = layout.PixelBytes();
  const int64_t pixels = int64_t{area.width} * area.height;
  const bool fits = pixels > 0 && pixels * pixel_bytes <= static_cast<int64_t>(kTileBytes);
  const int64_t converted = SkipsRows() ? int64_t{area.width} * tile.height * taps_ : pixels;
  const int64_t taps = int64_t{tile.width} * tile.height * taps_ * taps_;
  if ((!fits || converted > taps * kTilePixelsPerSingleTap) && HasSingleTaps(job_, reader_))
    return {layout,
            nullptr,
            0,
            {0, 0, job_.size.width - taps_ + 1, job_.size.height - taps_ + 1},
            true};
  if (!fits || converted > taps * kTilePixelsPerTap) return {layout, nullptr, 0, {}};
  const auto pitch = static_cast<int32_t>(area.width * pixel_bytes);
  const auto convert = [&](int32_t top, int32_t bottom) {
    for (int32_t y = Max(top, area.y); y < Min(bottom, area.y + area.height); ++y)
      ConvertRow(layout, area, y, scratch_.pixels + ptrdiff_t{y - area.y} * pitch);
  };
  if (SkipsRows()) {
    for (int32_t y = tile.y; y < tile.y + tile.height; ++y) {
      const int32_t top = VisitTaps(taps_, [&](auto taps) {
        return Split<taps>(Locate(job_.locator, tile.x, y).y).pixel + FirstTapOf(taps);
      });
      convert(top, top + taps_);
    }
  } else {
    convert(area.y, area.y + area.height);
  }
  return MakePacked(layout, taps_, scratch_.pixels, pitch, area, pitch + kSlackBytes);
}

void SourceTiles::ConvertRow(const PixelLayout& layout, const Rect& area, int32_t y, uint8_t* out) {
  const ptrdiff_t pixel_bytes = layout.PixelBytes();
  const int32_t piece = reader_.depth == DataType::kU8 ? kStripColumns : kFloatColumns;
  for (int32_t x = area.x; x < area.x + area.width; x += piece) {
    const int32_t count = Min(piece, area.x + area.width - x);
    const ReadRow row = rows_.Read(x, y, count, false, workspace_.runs[0]);
    if (layout.channels == 1) {
      std::memcpy(out, row.planes[0], count * pixel_bytes);
    } else {
      InterleaveRow(workspace_.simd, BytesOf(row.type), layout.channels, row.planes, count, out);
    }
    out += count * pixel_bytes;
  }
}

}  // namespace twincv::internal::cpu
