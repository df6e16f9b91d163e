#include "cpu/resize/separable/strips.h"

#include "cpu/resize/separable/vertical.h"

namespace twincv::internal::cpu {
namespace {

struct Scratch {
  WindowTables columns;
  WindowTables rows;
  // For an image whose vertical pass goes first. It holds at least one row of any image.
  uint8_t between_passes[kMaxChannels * kMaxSide];
};

// An axis that passes on `length` pixels, to the output indices from `begin`.
Axis UnchangedAxis(int32_t source_begin, int32_t begin, int32_t length) {
  return {1,          source_begin, length,         length,
          begin,      begin,        begin + length, Sampling::kUnchanged,
          kWeightBits};
}

// As two resizes, a vertical and then a horizontal one, through blocks of packed rows. Those have
// the source's width, but only the columns that the horizontal pass needs are filled.
void SumRowsFirst(const StripKernel& kernel, const ResizeJob& job, RowWriter& writer,
                  Workspace& workspace) {
  Scratch& scratch = workspace.Get<Scratch>();
  const int channels = job.reader.channels;
  const int32_t width = job.columns.source_length;
  const int32_t row_bytes = width * channels;
  const auto fitting = static_cast<int32_t>(sizeof(scratch.between_passes) / row_bytes);
  const int32_t block = Min(Max(kBetweenPassBytes / row_bytes, kMaxLanes), fitting);
  const int32_t left = Window(job.columns, job.columns.begin).reach().first;
  const int32_t right = Window(job.columns, job.columns.end - 1).reach().end;
  for (int32_t top = job.rows.begin; top < job.rows.end; top += block) {
    const int32_t height = Min(block, job.rows.end - top);
    ResizeJob first = job;
    ResizeJob second = job;
    first.rows_first = second.rows_first = false;
    first.column_shift = second.row_shift = kWeightBits;
    first.columns = UnchangedAxis(job.columns.source_begin, 0, width)
                        .Within(left - job.columns.source_begin, right - job.columns.source_begin);
    first.rows.origin -= top;
    first.rows.begin = 0;
    first.rows.end = height;
    first.target = {scratch.between_passes, row_bytes, 0, {width, height}};
    second.source = {{scratch.between_passes}, {row_bytes}, {row_bytes}};
    second.columns.source_begin = 0;
    second.rows = UnchangedAxis(0, top, height);
    second.reader.conversion = Conversion::kNone;
    second.reader.source_type = DataType::kU8;
    second.reader.inputs = job.reader.channels;
    for (uint8_t c = 0; c < job.reader.channels; ++c) {
      first.reader.output_channel_from[c] = c;
      second.reader.components[c] = {0, c, job.reader.channels, 0, 0};
    }
    const Writer plain = PlainWriter(channels, DataType::kU8);
    RowWriter between = writer.Redirected(plain, first.reader, first.target);
    ForEachStrip(kernel, first, between, workspace);
    ForEachStrip(kernel, second, writer, workspace);
  }
}

}  // namespace

ptrdiff_t Strip::NextGroup() const {
  const int32_t taps = MaxTaps(job.rows);
  const double rows = taps >= job.rows.step
                          ? kRowsAtOnce
                          : job.rows.step * DivideRoundingUp(kRowsAtOnce, taps) + 0.5;
  return RowsAhead(job.source.pitches[0], static_cast<int32_t>(rows));
}

void ForEachStrip(const StripKernel& kernel, const ResizeJob& job, RowWriter& writer,
                  Workspace& workspace) {
  if (job.rows_first) return SumRowsFirst(kernel, job, writer, workspace);
  Scratch& scratch = workspace.Get<Scratch>();
  const bool floats = job.arithmetic == Arithmetic::kFloat;
  const bool small_groups = !kernel.transposes && MaxTaps(job.rows) <= kMaxFilterTaps;
  int32_t strip = Min(Min(WindowTables::Capacity(job.columns), kernel.max_columns),
                      (small_groups ? kStripValues : kLargeGroupValues) / writer.channels());
  // The strips are made equally wide: a narrow last one would wait for memory in every row.
  const int32_t width = job.columns.end - job.columns.begin;
  if (width > strip) strip = DivideRoundingUp(width, DivideRoundingUp(width, strip));
  const int32_t block = WindowTables::Capacity(job.rows);
  for (int32_t top = job.rows.begin; top < job.rows.end; top += block) {
    const WindowTable& vertical =
        scratch.rows.Get({job.rows.Within(top, top + block), floats, false});
    for (int32_t left = job.columns.begin; left < job.columns.end; left += strip) {
      const Axis columns = job.columns.Within(left, left + strip);
      const WindowTable& horizontal =
          scratch.columns.Get({columns, floats, !IsFloat(job.reader.depth)});
      kernel.run({job, columns, top, horizontal, vertical, writer, workspace, kernel.argument});
    }
  }
}

void ReserveStrips(Workspace& workspace) {
  workspace.Get<Scratch>();
  ReserveVertical(workspace);
}

}  // namespace twincv::internal::cpu
