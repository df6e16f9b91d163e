#include "cpu/resize.h"

namespace twincv::internal::cpu {
namespace {

// Whether the source's pixels are the output's, value for value.
bool KeepsPixels(const Reader& reader, const RowWriter& writer) {
  bool keeps =
      writer.Interleaves() && reader.IsPacked() && reader.components[0].step == reader.channels;
  for (int c = 0; keeps && c < reader.channels; ++c)
    keeps = reader.components[reader.output_channel_from[c]].offset == c;
  return keeps;
}

// The output's channels among the source's packed pixels. It has none if they are not all there.
WindowLayout ChosenChannels(const Reader& reader, const RowReader& rows, int channels) {
  WindowLayout layout = {rows.type(), channels, rows.PackedStep(), {}};
  if (reader.channels < channels || reader.AddsAlpha()) layout.channels = 0;
  for (int c = 0; c < layout.channels; ++c)
    layout.offsets[c] = reader.components[reader.output_channel_from[c]].offset;
  return layout;
}

void CopyUnchanged(const RowKernels& kernels, const ResizeJob& job, bool dense, RowWriter& writer,
                   Scratch& scratch) {
  RowReader reader(kernels, job.source, job.reader, scratch.read);
  const WindowLayout layout = ChosenChannels(job.reader, reader, writer.channels());
  const bool splits = writer.Splits(layout);
  // Floats that pass through scratch should stay in the L1 cache.
  const bool whole_rows = (job.reader.depth == DataType::kU8 && dense) ||
                          (splits && job.reader.source_type == DataType::kF32);
  const int32_t strip = whole_rows ? kStripColumns : kFloatColumns;
  const bool packed = splits || KeepsPixels(job.reader, writer);
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    for (int32_t x = job.columns.begin, count = 0; x < job.columns.end; x += count) {
      count = reader.Piece(job.columns.SourceOf(x), Min(strip, job.columns.end - x));
      reader.WillWriteTo(writer.InPlace(true, x, y));
      const auto [type, step, planes] = reader.Read(job.columns.SourceOf(x), job.rows.SourceOf(y),
                                                    count, packed, scratch.runs[0]);
      if (splits) {
        writer.Split(layout, planes[0], x, y, count);
      } else {
        writer.Write({type, step > 1, {planes[0], planes[1], planes[2], planes[3]}}, x, y, count);
      }
    }
  }
}

}  // namespace

void ResizeBand(const RowKernels& kernels, const Writer& writer, ResizeJob job, int32_t begin,
                int32_t end, Scratch& scratch) {
  const int32_t width = job.target.size.width;
  RowWriter rows(kernels, writer, job.reader, job.target, scratch.write);
  job.rows = job.rows.Within(begin, end);
  for (int32_t y = begin; y < end; ++y) {
    const bool sampled = job.rows.Samples(y);
    rows.Pad(0, y, sampled ? job.columns.begin : width);
    if (sampled) rows.Pad(job.columns.end, y, width - job.columns.end);
  }
  if (job.rows.begin == job.rows.end) return;
  if (job.IsUnchanged()) {
    CopyUnchanged(kernels, job, writer.step <= writer.channels, rows, scratch);
  } else if (job.arithmetic == Arithmetic::kTwoTaps) {
    BlendTwoTaps(kernels, job, rows, scratch.read, scratch.two_taps);
  } else if (TakesManyTaps(job)) {
    SumManyTaps(kernels, job, rows, scratch.many_taps);
  } else if (TakesPicks(job)) {
    PickValues(kernels, job, rows, scratch.picks);
  } else {
    SumWindows(kernels, job, rows, scratch.read, scratch.windows);
  }
}

}  // namespace twincv::internal::cpu
