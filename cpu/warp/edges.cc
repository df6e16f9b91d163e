#include "cpu/warp/edges.h"

#include <algorithm>
#include <bit>

namespace twincv::internal::cpu {
namespace {

// Puts the taps of the run's edges in its words, as floats, in place of its windows.
template <int kTaps, typename Read>
void CollectEdges(const WarpJob& job, int channels, const FloatPlane* background,
                  RunScratch& scratch, const Read& read) {
  PointRun& run = scratch.run;
  const Border border = job.border;
  const Size size = job.size;
  // Old words in the last vector's spare lanes could look like subnormal floats, which are slow.
  for (int w = 0; w < kTaps * kTaps * channels; ++w)
    std::fill_n(run.words[w].at + run.edge_count, kMaxLanes, 0);
  for (int32_t e = 0; e < run.edge_count; ++e) {
    const int32_t i = run.edges[e];
    const Position x = Split<kTaps>(scratch.positions[0].at[i]);
    const Position y = Split<kTaps>(scratch.positions[1].at[i]);
    run.fractions[0].at[e] = x.t;
    run.fractions[1].at[e] = y.t;
    int32_t columns[kTaps];
    for (int k = 0; k < kTaps; ++k)
      columns[k] = BorderIndex(border, x.pixel + FirstTapOf(kTaps) + k, size.width);
    RunPlane<uint32_t>* words = run.words;
    for (int r = 0; r < kTaps; ++r) {
      const int32_t row = BorderIndex(border, y.pixel + FirstTapOf(kTaps) + r, size.height);
      for (int k = 0; k < kTaps; ++k, words += channels) {
        const auto put = [&](int c, float value) {
          words[c].at[e] = std::bit_cast<uint32_t>(value);
        };
        if (row != kOutside && columns[k] != kOutside) {
          read(columns[k], row, put);
        } else {
          for (int c = 0; c < channels; ++c) put(c, background[c].at[i]);
        }
      }
    }
  }
}

}  // namespace

void SampleEdges(const WarpCase& which, const FloatPlane* background, RunScratch& scratch,
                 Workspace& workspace, FloatPlane* sampled) {
  const Source source = which.job.source;
  const Reader reader = which.stages.reader;
  const bool bytes = reader.depth == DataType::kU8;
  PointRun& run = scratch.run;
  FloatPlane* blended = workspace.Get<EdgeScratch>().blended;
  VisitTaps(run.taps, [&](auto taps) {
    if (bytes && reader.IsPacked()) {
      return CollectEdges<taps>(which.job, reader.channels, background, scratch,
                                [&](int32_t x, int32_t y, const auto& put) {
                                  const uint8_t* pixel =
                                      source.planes[0] + y * source.pitches[0] +
                                      static_cast<ptrdiff_t>(x) * reader.components[0].step;
                                  for (int c = 0; c < reader.channels; ++c)
                                    put(c, pixel[reader.components[c].offset]);
                                });
    }
    CollectEdges<taps>(which.job, reader.channels, background, scratch,
                       [&](int32_t x, int32_t y, const auto& put) {
                         const PixelOf<float> pixel = ReadPixel(source, reader, x, y);
                         for (int c = 0; c < reader.channels; ++c) put(c, pixel.channel[c]);
                       });
  });
  run.begin = 0;
  run.end = run.edge_count;
  run.mixed = false;
  BlendWindows(workspace.simd, PlainLayout(DataType::kF32, reader.channels), run, background, 0,
               bytes, blended);
  for (int c = 0; c < reader.channels; ++c) {
    const auto scatter = [&](auto* to) {
      const auto* from = reinterpret_cast<decltype(to)>(blended[c].at);
      for (int32_t e = 0, count = run.edge_count; e < count; ++e) to[run.edges[e]] = from[e];
    };
    bytes ? scatter(reinterpret_cast<uint8_t*>(sampled[c].at)) : scatter(sampled[c].at);
  }
}

}  // namespace twincv::internal::cpu
