// Any warp or remap. For each run of the output, the positions are computed as vectors, the windows
// that lie inside the source are loaded whole and blended, and those at an edge follow.

#include <algorithm>

#include "cpu/simd/rows.h"
#include "cpu/warp/edges.h"
#include "cpu/warp/single_taps.h"

namespace twincv::internal::cpu {
namespace {

struct Scratch {
  FloatPlane background[kMaxChannels];
  FloatPlane sampled[kMaxChannels];
};

void Run(const WarpCase& which, const Rect& place, RowWriter& writer, Workspace& workspace) {
  const WarpStages& stages = which.stages;
  const WarpJob& job = which.job;
  const Reader& reader = stages.reader;
  const Simd& simd = workspace.simd;
  const bool bytes = reader.depth == DataType::kU8;
  const bool transparent = job.border == Border::kTransparent;
  Scratch& scratch = workspace.Get<Scratch>();
  RunScratch& runs = workspace.Get<RunScratch>();
  PointRun& run = runs.run;
  for (int c = 0; c < reader.channels; ++c)
    std::fill_n(scratch.background[c].at, Min(place.width, kRunPixels) + kMaxLanes,
                stages.background.channel[c]);
  const Source destination = job.TargetAsSource(stages.writer);
  RowReader destination_rows(simd, destination, reader, workspace.read);

  RunWalker(which, workspace)
      .Walk(place, [&](const PackedPixels& pixels, int32_t x, int32_t y, int32_t count) {
        if (transparent && (run.mixed || run.end - run.begin < count)) {
          // A run that misses the source keeps its values, but for a NaN, which becomes the
          // canonical one.
          if (run.end == 0 && run.edge_count == 0 && !IsFloat(reader.depth)) return;
          const ReadRow row = destination_rows.Read(x, y, count, false, workspace.runs[0]);
          for (int c = 0; c < reader.channels; ++c)
            WidenRow(simd, row.type, row.planes[c], count,
                     reinterpret_cast<uint8_t*>(scratch.background[c].at));
        }
        PixelLayout layout = pixels.layout;
        if (TakesSingleTaps(which, pixels, run, count)) {
          layout = FetchSingleTaps(which, count, runs, workspace);
        } else if (run.end > 0) {
          FetchWindows(simd, pixels, run);
        }
        BlendWindows(simd, layout, run, scratch.background, count, bytes, scratch.sampled);
        if (run.edge_count > 0)
          SampleEdges(which, scratch.background, runs, workspace, scratch.sampled);

        SampledRow row = {bytes ? DataType::kU8 : DataType::kF32, false, {}};
        for (int c = 0; c < reader.channels; ++c) {
          if (!bytes && writer.NeedsRounding())
            RoundPlane(simd, reader.depth, count, scratch.sampled[c]);
          row.planes[c] = reinterpret_cast<const uint8_t*>(scratch.sampled[c].at);
        }
        writer.Write(row, x, y, count);
      });
}

}  // namespace

extern const WarpKernel kGeneralWarp = {
    .name = "cpu/warp/general",
    .can_run = Always,
    .reserve = ReserveRuns<Scratch, EdgeScratch, SingleTapScratch>,
    .run = Run};

}  // namespace twincv::internal::cpu
