// Windows that lie among packed pixels are loaded whole. Other formats are first converted to
// packed ones, a tile at a time. What remains, at the edges, is collected tap by tap.

#include "cpu/warp.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "common/framing.h"
#include "common/image_check.h"
#include "common/resize.h"
#include "cpu/unchanged.h"

namespace twincv::internal::cpu {
namespace {

// The pixels of `area` are at `data`, with `row_bytes` that may be read in each row.
PackedPixels MakePacked(const WindowLayout& layout, int taps, const uint8_t* data, int64_t pitch,
                        const Rect& area, int32_t row_bytes) {
  const int32_t spare = row_bytes - layout.LoadedBytes(taps);
  // Offsets have 32 bits.
  const bool near =
      Magnitude(pitch) <= static_cast<uint64_t>((INT32_MAX - row_bytes) / area.height);
  if (spare < 0 || !near) return {layout, nullptr, 0, {}};
  return {layout,
          data,
          static_cast<int32_t>(pitch),
          {area.x, area.y, Min(area.width - taps, spare / layout.PixelBytes()) + 1,
           area.height - taps + 1}};
}

// The part of `band` that an affine matrix only moves by whole pixels. There, every filter gives
// the pixel itself. For other jobs it is empty.
Shift WholeShift(const WarpJob& job, const Rect& band) {
  const float* m = job.locator.matrix;
  const auto is_whole = [](float by) { return std::abs(by) < kMaxSide && by == std::trunc(by); };
  const bool shifts = job.locator.kind == Locating::kAffine && m[0] == 1 && m[1] == 0 &&
                      m[3] == 0 && m[4] == 1 && is_whole(m[2]) && is_whole(m[5]);
  if (!shifts) return {};
  const auto dx = static_cast<int32_t>(m[2]);
  const auto dy = static_cast<int32_t>(m[5]);
  return {Intersect(band, {-dx, -dy, job.size.width, job.size.height}), dx, dy};
}

class BandWarper {
 public:
  BandWarper(const RowKernels& kernels, const WarpStages& stages, const WarpJob& job,
             ReadScratch& read, WriteScratch& write, WarpScratch& scratch)
      : kernels_(kernels),
        reader_(stages.reader),
        job_(job),
        read_(read),
        scratch_(scratch),
        run_(scratch.run),
        destination_(job.TargetAsSource(stages.writer)),
        source_rows_(kernels, job.source, reader_, read),
        destination_rows_(kernels, destination_, reader_, read),
        writer_(kernels, stages.writer, reader_, job.target, write),
        bytes_(reader_.depth == DataType::kU8) {
    run_.interpolation = stages.interpolation;
    run_.taps = TapsOf(stages.interpolation);
    const int32_t columns = Min(job.target.size.width, kRunPixels) + kMaxLanes;
    for (int c = 0; c < reader_.channels; ++c)
      std::fill_n(scratch.background[c].at, columns, stages.background.channel[c]);
  }

  void Warp(int32_t begin, int32_t end) {
    const int32_t width = job_.target.size.width;
    const Rect band = {0, begin, width, end - begin};
    const Shift shift = WholeShift(job_, band);
    const auto& [x, y, columns, rows] = shift.place;
    if (columns == 0) return Sample(band);
    CopyUnchanged(kernels_, job_.source, reader_, shift, writer_, read_, scratch_.read);
    Sample({0, begin, width, y - begin});
    Sample({0, y, x, rows});
    Sample({x + columns, y, width - x - columns, rows});
    Sample({0, y + rows, width, end - y - rows});
  }

 private:
  void Sample(const Rect& place) {
    const int32_t end = place.y + place.height;
    const bool packed = reader_.IsPacked();
    const int32_t flatness = SkipsRows() ? kStagedFlatness : 1;
    const int32_t strip = packed ? kWarpStripColumns : kStagedColumns * flatness;
    const int32_t rows = packed ? place.height : kStagedRows / flatness;
    for (int32_t left = place.x; left < place.x + place.width; left += strip) {
      const int32_t right = Min(left + strip, place.x + place.width);
      StripLocator locator(kernels_, job_.locator, left, right - left, scratch_.locate);
      for (int32_t top = place.y; top < end; top += rows) {
        const Rect tile = {left, top, right - left, Min(rows, end - top)};
        const PackedPixels pixels = packed ? SourcePixels() : Stage(locator, tile);
        for (int32_t y = top; y < top + tile.height; ++y) {
          for (int32_t x = left; x < right; x += kRunPixels)
            WarpRun(locator, pixels, x, y, Min(right - x, kRunPixels));
        }
      }
    }
  }

  DataType SampledType() const { return bytes_ ? DataType::kU8 : DataType::kF32; }

  // Whether each output row has source rows of its own, with unsampled ones between them. Only from
  // the top down, because a staged row spills into the next.
  bool SkipsRows() const {
    const Locator& by = job_.locator;
    return by.kind == Locating::kAffine && by.matrix[3] == 0 && by.matrix[4] > run_.taps;
  }

  PackedPixels SourcePixels() const {
    WindowLayout layout = {reader_.source_type, reader_.channels, reader_.components[0].step, {}};
    for (int c = 0; c < reader_.channels; ++c) layout.offsets[c] = reader_.components[c].offset;
    if (job_.size.height == 0) return {layout, nullptr, 0, {}};
    return MakePacked(layout, run_.taps, job_.source.planes[0], job_.source.pitches[0],
                      Whole(job_.size), job_.source.row_bytes[0]);
  }

  // The source pixels around the positions of a tile's outline. Any that it misses count as edges.
  Rect AreaUnder(StripLocator& locator, const Rect& tile) {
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
        locator.Locate(tile.x, tile.y + Min(row, tile.height - 1), tile.width, scratch_.positions);
        for (int32_t i = 0; i < tile.width + kSpacing - 1; i += kSpacing) {
          for (int axis = 0; axis < 2; ++axis)
            include(axis, scratch_.positions[axis].at[Min(i, tile.width - 1)]);
        }
      }
    }
    const int32_t margin = run_.taps / 2 + 1;
    return Intersect(
        {lowest[0] - margin, lowest[1] - margin, highest[0] - lowest[0] + 2 * margin + 1,
         highest[1] - lowest[1] + 2 * margin + 1},
        Whole(job_.size));
  }

  PackedPixels Stage(StripLocator& locator, const Rect& tile) {
    const Rect area = AreaUnder(locator, tile);
    const WindowLayout layout = PlainLayout(SampledType(), reader_.channels);
    const ptrdiff_t pixel_bytes = layout.PixelBytes();
    const int64_t pixels = int64_t{area.width} * area.height;
    if (pixels == 0 || pixels * pixel_bytes > static_cast<int64_t>(kStagedBytes) ||
        pixels > int64_t{tile.width} * tile.height * run_.taps * run_.taps * kStagedPixelsPerTap) {
      return {layout, nullptr, 0, {}};
    }
    const auto pitch = static_cast<int32_t>(area.width * pixel_bytes);
    const auto stage = [&](int32_t top, int32_t bottom) {
      for (int32_t y = Max(top, area.y); y < Min(bottom, area.y + area.height); ++y)
        StageRow(layout, area, y, scratch_.staged + ptrdiff_t{y - area.y} * pitch);
    };
    if (SkipsRows()) {
      for (int32_t y = tile.y; y < tile.y + tile.height; ++y) {
        const int32_t top = VisitTaps(run_.taps, [&](auto taps) {
          return Split<taps>(Locate(job_.locator, tile.x, y).y).pixel + FirstTapOf(taps);
        });
        stage(top, top + run_.taps);
      }
    } else {
      stage(area.y, area.y + area.height);
    }
    return MakePacked(layout, run_.taps, scratch_.staged, pitch, area, pitch + kSlackBytes);
  }

  void StageRow(const WindowLayout& layout, const Rect& area, int32_t y, uint8_t* out) {
    const ptrdiff_t pixel_bytes = layout.PixelBytes();
    const int32_t piece = bytes_ ? kStripColumns : kFloatColumns;
    for (int32_t x = area.x; x < area.x + area.width; x += piece) {
      const int32_t count = Min(piece, area.x + area.width - x);
      const ReadRow row = source_rows_.Read(x, y, count, false, scratch_.read);
      if (layout.channels == 1) {
        std::memcpy(out, row.planes[0], count * pixel_bytes);
      } else {
        kernels_.interleave(BytesOf(row.type), layout.channels, row.planes, count, out);
      }
      out += count * pixel_bytes;
    }
  }

  // Puts the taps of the run's edges in its words, as floats, in place of its windows.
  template <int kTaps, typename Read>
  void CollectEdges(const Read& read) {
    const int channels = reader_.channels;
    const Border border = job_.border;
    const Size size = job_.size;
    // Old words in the last vector's spare lanes could look like subnormal floats, which are slow.
    for (int w = 0; w < kTaps * kTaps * channels; ++w)
      std::fill_n(run_.words[w].at + run_.edge_count, kMaxLanes, 0);
    for (int32_t e = 0; e < run_.edge_count; ++e) {
      const int32_t i = run_.edges[e];
      const Position x = Split<kTaps>(scratch_.positions[0].at[i]);
      const Position y = Split<kTaps>(scratch_.positions[1].at[i]);
      run_.fractions[0].at[e] = x.t;
      run_.fractions[1].at[e] = y.t;
      int32_t columns[kTaps];
      for (int k = 0; k < kTaps; ++k)
        columns[k] = BorderIndex(border, x.pixel + FirstTapOf(kTaps) + k, size.width);
      RunPlane<uint32_t>* words = run_.words;
      for (int r = 0; r < kTaps; ++r) {
        const int32_t row = BorderIndex(border, y.pixel + FirstTapOf(kTaps) + r, size.height);
        for (int k = 0; k < kTaps; ++k, words += channels) {
          const auto put = [&](int c, float value) {
            words[c].at[e] = std::bit_cast<uint32_t>(value);
          };
          if (row != kOutside && columns[k] != kOutside) {
            read(columns[k], row, put);
          } else {
            for (int c = 0; c < channels; ++c) put(c, scratch_.background[c].at[i]);
          }
        }
      }
    }
  }

  void SampleEdges() {
    const Source source = job_.source;
    const Reader reader = reader_;
    VisitTaps(run_.taps, [&](auto taps) {
      if (bytes_ && reader.IsPacked()) {
        return CollectEdges<taps>([&](int32_t x, int32_t y, const auto& put) {
          const uint8_t* pixel = source.planes[0] + y * source.pitches[0] +
                                 static_cast<ptrdiff_t>(x) * reader.components[0].step;
          for (int c = 0; c < reader.channels; ++c) put(c, pixel[reader.components[c].offset]);
        });
      }
      CollectEdges<taps>([&](int32_t x, int32_t y, const auto& put) {
        const PixelOf<float> pixel = ReadPixel(source, reader, x, y);
        for (int c = 0; c < reader.channels; ++c) put(c, pixel.channel[c]);
      });
    });
    run_.begin = 0;
    run_.end = run_.edge_count;
    run_.mixed = false;
    kernels_.blend(PlainLayout(DataType::kF32, reader.channels), run_, scratch_.background, 0,
                   bytes_, scratch_.edges);
    for (int c = 0; c < reader.channels; ++c) {
      const auto scatter = [&](auto* to) {
        const auto* from = reinterpret_cast<decltype(to)>(scratch_.edges[c].at);
        for (int32_t e = 0, count = run_.edge_count; e < count; ++e) to[run_.edges[e]] = from[e];
      };
      bytes_ ? scatter(reinterpret_cast<uint8_t*>(scratch_.sampled[c].at))
             : scatter(scratch_.sampled[c].at);
    }
  }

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

  // Goes on as the middle of the run has moved since the row above.
  void AimAtNextWindows(int32_t x) {
    const int32_t offset = run_.offsets.at[(run_.begin + run_.end) / 2];
    const int64_t moved =
        int64_t{offset} - std::exchange(middles_[x / kRunPixels % std::size(middles_)], offset);
    run_.source_ahead = static_cast<int32_t>(moved * kWarpRowsAhead);
  }

  // Nearest pixels of bytes that stay as they are. A word spills into the next pixel, which then
  // overwrites it.
  template <int kStep, bool kAllInside>
  void CopyPixels(const PackedPixels& pixels, int32_t count, uint8_t* out) const {
    using Word = std::conditional_t<kStep == 1, uint8_t, uint32_t>;
    uint8_t bytes[sizeof(uint32_t)] = {};
    for (int c = 0; !kAllInside && c < kStep; ++c)
      bytes[c] = static_cast<uint8_t>(scratch_.background[reader_.output_channel_from[c]].at[0]);
    const auto background = Load<Word>(bytes);
    const uint8_t* data = pixels.data;
    const int32_t* offsets = run_.offsets.at;
    const int32_t* inside = run_.inside.at;
    const auto word = [&](ptrdiff_t i) {
      const auto loaded = Load<Word>(data + offsets[i]);
      return kAllInside ? loaded
                        : static_cast<Word>(background ^ ((background ^ loaded) & inside[i]));
    };
    constexpr int kAtOnce = 16;
    ptrdiff_t i = 0;
    for (; i + kAtOnce < count; i += kAtOnce) {
      __builtin_prefetch(run_.map_ahead[1] + 4 * i, 0, 2);
      __builtin_prefetch(data + offsets[i] + run_.source_ahead, 0, 2);
#pragma GCC unroll 16
      for (int k = 0; k < kAtOnce; ++k) Store(word(i + k), out + (i + k) * kStep);
    }
    for (; i + 1 < count; ++i) Store(word(i), out + i * kStep);
    Store(word(i), bytes);
    std::memcpy(out + i * kStep, bytes, kStep);
  }

  template <int kStep>
  void CopyRun(const PackedPixels& pixels, int32_t count, bool all_inside, uint8_t* out) const {
    if (all_inside) return CopyPixels<kStep, true>(pixels, count, out);
    CopyPixels<kStep, false>(pixels, count, out);
    for (int32_t e = 0; e < run_.edge_count; ++e) {
      const ptrdiff_t i = run_.edges[e];
      const auto index = [&](int axis, int32_t length) -> ptrdiff_t {
        return BorderIndex(job_.border, Split<1>(scratch_.positions[axis].at[i]).pixel, length);
      };
      std::memcpy(out + i * kStep,
                  job_.source.planes[0] + index(1, job_.size.height) * job_.source.pitches[0] +
                      index(0, job_.size.width) * kStep,
                  kStep);
    }
  }

  bool TryCopying(const PackedPixels& pixels, int32_t x, int32_t y, int32_t count) {
    const auto& [type, channels, step, offsets] = pixels.layout;
    uint8_t* out = writer_.InPlace(true, x, y);
    const bool all_inside = !run_.mixed && run_.begin == 0 && run_.end >= count;
    bool copies =
        run_.taps == 1 && bytes_ && out != nullptr && step == writer_.channels() && step != 2 &&
        (all_inside || (run_.end > 0 && reader_.IsPacked() && job_.border != Border::kTransparent));
    for (int c = 0; copies && c < step; ++c) copies = offsets[reader_.output_channel_from[c]] == c;
    if (copies)
      step == 1   ? CopyRun<1>(pixels, count, all_inside, out)
      : step == 3 ? CopyRun<3>(pixels, count, all_inside, out)
                  : CopyRun<4>(pixels, count, all_inside, out);
    return copies;
  }

  void WarpRun(StripLocator& locator, const PackedPixels& pixels, int32_t x, int32_t y,
               int32_t count) {
    locator.Locate(x, y, count, scratch_.positions);
    AimAtNextEntries(x, y, count);
    kernels_.place(pixels, job_.size, job_.border, scratch_.positions, count, run_);
    AimAtNextWindows(x);
    if (TryCopying(pixels, x, y, count)) return;
    if (job_.border == Border::kTransparent && (run_.mixed || run_.end - run_.begin < count)) {
      if (run_.end == 0 && run_.edge_count == 0 && !IsFloat(reader_.depth))
        return;  // Only a NaN could change.
      const ReadRow row = destination_rows_.Read(x, y, count, false, scratch_.read);
      for (int c = 0; c < reader_.channels; ++c)
        kernels_.widen(row.type, row.planes[c], count,
                       reinterpret_cast<uint8_t*>(scratch_.background[c].at));
    }
    if (run_.end > 0) kernels_.fetch(pixels, run_);
    kernels_.blend(pixels.layout, run_, scratch_.background, count, bytes_, scratch_.sampled);
    if (run_.edge_count > 0) SampleEdges();

    SampledRow row = {SampledType(), false, {}};
    for (int c = 0; c < reader_.channels; ++c) {
      if (!bytes_ && writer_.NeedsRounding())
        kernels_.round_to_depth(reader_.depth, count, scratch_.sampled[c]);
      row.planes[c] = reinterpret_cast<const uint8_t*>(scratch_.sampled[c].at);
    }
    writer_.Write(row, x, y, count);
  }

  const RowKernels& kernels_;
  const Reader& reader_;
  const WarpJob& job_;
  ReadScratch& read_;
  WarpScratch& scratch_;
  PointRun& run_;
  const Source destination_;
  RowReader source_rows_;
  RowReader destination_rows_;
  RowWriter writer_;
  const bool bytes_;
  int32_t middles_[kWarpStripColumns / kRunPixels] = {};
};

}  // namespace

void WarpBand(const RowKernels& kernels, const WarpStages& stages, const WarpJob& job,
              int32_t begin, int32_t end, ReadScratch& read, WriteScratch& write,
              WarpScratch& scratch) {
  if (begin < end) BandWarper(kernels, stages, job, read, write, scratch).Warp(begin, end);
}

}  // namespace twincv::internal::cpu
