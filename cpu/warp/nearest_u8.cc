// A nearest warp or remap of packed 8-bit pixels to the same format. Each pixel is copied as one
// word, and never split into channels. A word of a 3-byte pixel spills into the next pixel, which
// then overwrites it.

#include <cstring>

#include "cpu/warp/single_taps.h"

namespace twincv::internal::cpu {
namespace {

// Pixels outside the source get the background.
template <int kStep, bool kAllInside>
void CopyWords(const uint8_t* data, const PointRun& run, const uint8_t* background_bytes,
               int32_t count, uint8_t* out) {
  using Word = std::conditional_t<kStep == 1, uint8_t, uint32_t>;
  const auto background = Load<Word>(background_bytes);
  const int32_t* offsets = run.offsets.at;
  const int32_t* inside = run.inside.at;
  const auto word = [&](ptrdiff_t i) {
    const auto loaded = Load<Word>(data + offsets[i]);
    return kAllInside ? loaded
                      : static_cast<Word>(background ^ ((background ^ loaded) & inside[i]));
  };
  constexpr int kAtOnce = 16;
  ptrdiff_t i = 0;
  for (; i + kAtOnce < count; i += kAtOnce) {
    __builtin_prefetch(run.map_ahead[1] + 4 * i, 0, 2);
    __builtin_prefetch(data + offsets[i] + run.source_ahead, 0, 2);
#pragma GCC unroll 16
    for (int k = 0; k < kAtOnce; ++k) Store(word(i + k), out + (i + k) * kStep);
  }
  for (; i + 1 < count; ++i) Store(word(i), out + i * kStep);
  uint8_t bytes[sizeof(Word)];
  Store(word(i), bytes);
  std::memcpy(out + i * kStep, bytes, kStep);
}

// For a transparent border, which leaves the pixels outside the source as they are.
template <int kStep>
void CopyInside(const uint8_t* data, const PointRun& run, int32_t count, uint8_t* out) {
  for (ptrdiff_t i = run.begin; i < Min(run.end, count); ++i) {
    if (run.inside.at[i] != 0) std::memcpy(out + i * kStep, data + run.offsets.at[i], kStep);
  }
}

template <int kStep>
void CopyEdges(const WarpJob& job, const RunScratch& scratch, uint8_t* out) {
  const PointRun& run = scratch.run;
  for (int32_t e = 0; e < run.edge_count; ++e) {
    const ptrdiff_t i = run.edges[e];
    const auto index = [&](int axis, int32_t length) -> ptrdiff_t {
      return BorderIndex(job.border, Split<1>(scratch.positions[axis].at[i]).pixel, length);
    };
    std::memcpy(out + i * kStep,
                job.source.planes[0] + index(1, job.size.height) * job.source.pitches[0] +
                    index(0, job.size.width) * kStep,
                kStep);
  }
}

template <int kStep>
void CopyPixels(const WarpCase& which, const Rect& place, RowWriter& writer, Workspace& workspace) {
  const WarpStages& stages = which.stages;
  uint8_t background[sizeof(uint32_t)] = {};
  for (int c = 0; c < kStep; ++c)
    background[c] =
        static_cast<uint8_t>(stages.background.channel[stages.reader.output_channel_from[c]]);
  RunScratch& scratch = workspace.Get<RunScratch>();
  PointRun& run = scratch.run;
  RunWalker(which, workspace)
      .Walk(place, [&](const PackedPixels& pixels, int32_t x, int32_t y, int32_t count) {
        uint8_t* out = writer.InPlace(true, x, y);
        if (!run.mixed && run.begin == 0 && run.end >= count)
          return CopyWords<kStep, true>(pixels.data, run, background, count, out);
        if (TakesSingleTaps(which, pixels, run, count)) {
          FetchSingleTaps(which, count, scratch, workspace);
          for (int32_t i = 0; i < count; ++i) run.offsets.at[i] = i * int{sizeof(uint32_t)};
          return CopyWords<kStep, true>(reinterpret_cast<const uint8_t*>(run.words[0].at), run,
                                        background, count, out);
        }
        if (which.job.border == Border::kTransparent) {
          CopyInside<kStep>(pixels.data, run, count, out);
        } else {
          // With no pixel inside there may be no source to load from, and every offset is 0.
          CopyWords<kStep, false>(run.end > 0 ? pixels.data : background, run, background, count,
                                  out);
        }
        CopyEdges<kStep>(which.job, scratch, out);
      });
}

bool CanRun(const WarpCase& which) {
  const auto& [reader, interpolation, background, writer] = which.stages;
  const int step = reader.components[0].step;
  bool copies = interpolation == Interpolation::kNearest && reader.depth == DataType::kU8 &&
                reader.IsPacked() && step == writer.channels && step != 2 &&
                WritesInPlace(writer, true, DataType::kU8);
  for (int c = 0; copies && c < step; ++c)
    copies = reader.components[reader.output_channel_from[c]].offset == c;
  return copies;
}

void Run(const WarpCase& which, const Rect& place, RowWriter& writer, Workspace& workspace) {
  const int step = which.stages.writer.channels;
  (step == 1   ? CopyPixels<1>
   : step == 3 ? CopyPixels<3>
               : CopyPixels<4>)(which, place, writer, workspace);
}

}  // namespace

extern const WarpKernel kNearestU8Warp = {.name = "cpu/warp/nearest_u8",
                                          .can_run = CanRun,
                                          .reserve = ReserveRuns<SingleTapScratch>,
                                          .run = Run};

}  // namespace twincv::internal::cpu
