#include "cpu/reference/resize.h"

#include <cstring>

namespace twincv::internal::reference {
namespace {

Pixel Sample(const ResizeJob& job, Interpolation interpolation, int32_t x, int32_t y) {
  const Taps columns = TapsAt(interpolation, job.columns, Direction::kColumns, x);
  const Taps rows = TapsAt(interpolation, job.rows, Direction::kRows, y);
  Pixel blended[2] = {};
  for (int i = 0; i < 2; ++i) {
    const Pixel left = ReadPixel(job.source, job.reader, columns.index[0], rows.index[i]);
    const Pixel right = ReadPixel(job.source, job.reader, columns.index[1], rows.index[i]);
    for (int c = 0; c < job.reader.channels; ++c) {
      blended[i].channel[c] = BlendColumns(left.channel[c], right.channel[c], columns);
    }
  }
  Pixel pixel = {};
  for (int c = 0; c < job.reader.channels; ++c) {
    pixel.channel[c] = BlendRows(blended[0].channel[c], blended[1].channel[c], rows);
  }
  return pixel;
}

void Write(const Writer& writer, const Target& target, int32_t x, int32_t y, int channel,
           int32_t value) {
  VisitOutputType(writer.type, [&]<typename T>(T) {
    const int64_t index = writer.planar ? x : x * writer.channels + channel;
    const T result = OutputValue<T>(writer, channel, value);
    std::memcpy(target.Row(writer.planar ? channel : 0, y) + index * sizeof(T), &result, sizeof(T));
  });
}

}  // namespace

void ResizeImage(const ResizeJob& job, Interpolation interpolation, const Writer& writer) {
  for (int32_t y = 0; y < job.target.size.height; ++y) {
    for (int32_t x = 0; x < job.target.size.width; ++x) {
      const bool sampled = job.columns.Samples(x) && job.rows.Samples(y);
      const Pixel pixel = sampled ? Sample(job, interpolation, x, y) : Pixel{};
      for (int c = 0; c < writer.channels; ++c) {
        Write(writer, job.target, x, y, c,
              sampled ? pixel.channel[job.reader.output_channel_from[c]] : writer.fill[c]);
      }
    }
  }
}

}  // namespace twincv::internal::reference
