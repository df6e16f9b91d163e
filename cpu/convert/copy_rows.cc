#include "cpu/convert/copy_rows.h"

#include "cpu/resize/kernels.h"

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
PixelLayout ChosenChannels(const Reader& reader, const RowReader& rows, int channels) {
  PixelLayout layout = {rows.type(), channels, rows.PackedStep(), {}};
  if (reader.channels < channels || reader.AddsAlpha()) layout.channels = 0;
  for (int c = 0; c < layout.channels; ++c)
    layout.offsets[c] = reader.components[reader.output_channel_from[c]].offset;
  return layout;
}

bool CanRun(const ResizeCase& which) { return which.job.IsUnchanged(); }

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  const Rect place = {job.columns.begin, job.rows.begin, job.columns.end - job.columns.begin,
                      job.rows.end - job.rows.begin};
  CopyRows(job.source, job.reader, {place, job.columns.SourceOf(0), job.rows.SourceOf(0)}, writer,
           workspace);
}

}  // namespace

void CopyRows(const Source& source, const Reader& reader, const Shift& shift, RowWriter& writer,
              Workspace& workspace) {
  RowReader rows(workspace.simd, source, reader, workspace.read);
  const PixelLayout layout = ChosenChannels(reader, rows, writer.channels());
  const bool splits = writer.Splits(layout);
  // Floats that pass through scratch should stay in the L1 cache.
  const bool whole_rows = (reader.depth == DataType::kU8 && writer.IsDense()) ||
                          (splits && reader.source_type == DataType::kF32);
  const int32_t strip = whole_rows ? kStripColumns : kFloatColumns;
  const bool packed = splits || KeepsPixels(reader, writer);
  const auto& [place, dx, dy] = shift;
  const int32_t right = place.x + place.width;
  for (int32_t y = place.y; y < place.y + place.height; ++y) {
    for (int32_t x = place.x, count = 0; x < right; x += count) {
      count = rows.Piece(x + dx, Min(strip, right - x));
      rows.WillWriteTo(writer.InPlace(true, x, y));
      const auto [type, step, planes] = rows.Read(x + dx, y + dy, count, packed, workspace.runs[0]);
      if (splits) {
        writer.Split(layout, planes[0], x, y, count);
      } else {
        writer.Write({type, step > 1, {planes[0], planes[1], planes[2], planes[3]}}, x, y, count);
      }
    }
  }
}

extern const ResizeKernel kCopyRows = {
    .name = "cpu/convert/copy_rows", .can_run = CanRun, .run = Run};

}  // namespace twincv::internal::cpu
