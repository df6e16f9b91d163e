#include "cpu/reference/warp.h"

namespace twincv::internal::reference {

void WarpImage(const WarpStages& stages, const WarpJob& job) {
  const Reader& reader = stages.reader;
  const Writer& writer = stages.writer;
  const auto read = [&](int32_t column, int32_t row) {
    return ReadPixel(job.source, reader, column, row);
  };
  for (int32_t y = 0; y < job.target.size.height; ++y) {
    for (int32_t x = 0; x < job.target.size.width; ++x) {
      const PixelOf<float> background = job.border == Border::kTransparent
                                            ? ReadPixel(job.TargetAsSource(writer), reader, x, y)
                                            : stages.background;
      const PixelOf<float> pixel = VisitTaps(TapsOf(stages.interpolation), [&](auto taps) {
        return SamplePoint<taps>(stages.interpolation, job.border, job.size,
                                 Locate(job.locator, x, y), background, read);
      });
      for (int c = 0; c < writer.channels; ++c) {
        WriteValue(writer, job.target, c, x, y,
                   RoundToDepth(reader.depth, pixel.channel[reader.output_channel_from[c]]));
      }
    }
  }
}

}  // namespace twincv::internal::reference
