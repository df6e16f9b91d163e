#include "cpu/windows.h"

#include <algorithm>
#include <bit>

namespace twincv::internal::cpu {
namespace {

Lanes LanesFor(const ResizeJob& job, const Axis& axis, bool values_are_bytes) {
  if (job.arithmetic == Arithmetic::kFloat) return Lanes::kFloat;
  // PyTorch's weights fit 16 bits by design, and OpenCV's have 11.
  return values_are_bytes && axis.weight_bits < kPillowBits ? Lanes::kNarrowInt : Lanes::kInt;
}

// How far on the next kRowsAtOnce source rows are. Windows may skip some.
int32_t RowsToNextGroup(const Axis& rows) {
  const int32_t taps = MaxTaps(rows);
  if (taps >= rows.step) return kRowsAtOnce;
  return static_cast<int32_t>(rows.step * DivideRoundingUp(kRowsAtOnce, taps) + 0.5);
}

// Sums across the columns of one strip, for a group of source rows at a time. A row of sums holds
// pixels in the output's order, or else a plane for each of the reader's channels.
class ColumnPass {
 public:
  ColumnPass(const RowKernels& kernels, const ResizeJob& job, const Axis& columns, bool interleaves,
             ReadScratch& read, WindowScratch& scratch)
      : kernels_(kernels),
        job_(job),
        table_(scratch.columns.Get(
            {columns, job.arithmetic == Arithmetic::kFloat, !IsFloat(job.reader.depth)})),
        blocks_(TakesPixelBlocks(job)
                    ? &scratch.blocks.Get(job, columns, table_, LanesFor(job, columns, true),
                                          kernels.lanes)
                    : nullptr),
        lookups_(LookupColumns(job) > 0 ? &scratch.lookups.Get(job, columns, table_, kernels.lanes)
                                        : nullptr),
        interleaves_(Transposes() ? interleaves : job.reader.IsPacked()),
        rows_ahead_(RowsToNextGroup(job.rows)),
        reader_(kernels, job.source, job.reader, read),
        scratch_(scratch) {}

  const Lookups* lookups() const { return lookups_; }
  int planes() const { return interleaves_ ? 1 : job_.reader.channels; }
  int32_t plane_values() const { return table_.count * (interleaves_ ? job_.reader.channels : 1); }
  int32_t plane_pitch() const { return RoundUpToVector(plane_values() + 3); }

  int rows_at_once() const { return Transposes() ? kernels_.lanes : kRowsAtOnce; }

  // That many source rows and rows of sums.
  void Sum(const int32_t* source_rows, uint32_t* const* sums) {
    if (!Transposes() && job_.reader.IsPacked()) return SumPacked(source_rows, sums);
    if (!Transposes()) return SumConverted(source_rows, sums);
    const int channels = job_.reader.channels;
    const Reach* reaches = table_.reaches;
    const int32_t widest = kMaxChunkValues / reader_.ValuesPerPixel();
    const int32_t span = Clamp(4 * table_.stride, kChunkValues / reader_.ValuesPerPixel(), widest);
    for (int32_t begin = 0, end = 0; begin < table_.count; begin = end) {
      const int32_t first = reaches[begin].first;
      end = static_cast<int32_t>(
          std::partition_point(reaches + begin + 1,
                               reaches + Min(table_.count, begin + kChunkValues / channels),
                               [&](Reach reach) { return reach.end - first <= span; }) -
          reaches);
      ColumnSums windows = {};
      windows.lanes = LanesFor(job_, job_.columns, true);
      windows.stride = table_.stride;
      windows.columns = end - begin;
      windows.channels = channels;
      windows.sum_step = interleaves_ ? channels : 1;
      const int32_t plane = DivideRoundingUp(windows.columns, 4) * 4;
      for (int c = 0; c < channels; ++c) windows.sum_offsets[c] = interleaves_ ? c : c * plane;
      // Only a chunk of one window takes more than one piece.
      const int32_t last = reaches[end - 1].end;
      for (int32_t from = first; from < last; from += widest) {
        const Reach piece = {from, Min(from + widest, last)};
        windows.reaches = windows.columns == 1 ? &piece : reaches + begin;
        windows.weights = table_.weights + begin * table_.stride + (from - first);
        windows.resumes = from != first;
        windows.shift = piece.end == last ? job_.column_shift : 0;
        Transpose(source_rows, piece, windows);
        kernels_.sum_columns(windows, scratch_.transposed, scratch_.column_sums);
      }
      for (int p = 0; p < planes(); ++p) {
        uint32_t* rows[kMaxLanes];
        for (int r = 0; r < kernels_.lanes; ++r)
          rows[r] = sums[r] + p * plane_pitch() + begin * windows.sum_step;
        kernels_.transpose_out(scratch_.column_sums + p * plane * kernels_.lanes,
                               windows.columns * windows.sum_step, rows);
      }
    }
  }

 private:
  bool Transposes() const { return blocks_ == nullptr && lookups_ == nullptr; }

  void SumPacked(const int32_t* source_rows, uint32_t* const* sums) {
    const uint8_t* rows[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r)
      rows[r] = job_.source.Row(job_.reader.components[0], source_rows[r]);
    const ptrdiff_t ahead = RowsAhead(job_.source.pitches[0], rows_ahead_);
    if (lookups_ != nullptr) return kernels_.sum_lookups(*lookups_, rows, ahead, sums);
    scratch_.blocks.Sum(kernels_, *blocks_, rows, ahead, sums);
  }

  void SumConverted(const int32_t* source_rows, uint32_t* const* sums) {
    const Reach span = table_.span();
    ReadRow read[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r)
      read[r] =
          reader_.Read(span.first, source_rows[r], span.count(), false, scratch_.source_rows[r]);
    for (int p = 0; p < planes(); ++p) {
      const uint8_t* rows[kRowsAtOnce];
      uint32_t* results[kRowsAtOnce];
      for (int r = 0; r < kRowsAtOnce; ++r) {
        rows[r] = read[r].planes[p];
        results[r] = sums[r] + p * plane_pitch();
      }
      kernels_.sum_lookups(*lookups_, rows, 0, results);
    }
  }

  // Also tells `windows` where the values went.
  void Transpose(const int32_t* source_rows, Reach columns, ColumnSums& windows) {
    const Reader& reader = job_.reader;
    const uint8_t* rows[kMaxChannels][kMaxLanes];
    ReadRow row = {};
    const int64_t direct = reader_.DirectOffset(columns.first, columns.count());
    for (int r = 0; r < kernels_.lanes; ++r) {
      if (r > 0 && direct >= 0) {
        rows[0][r] = job_.source.planes[0] + source_rows[r] * job_.source.pitches[0] + direct;
        continue;
      }
      if (r == 0 || source_rows[r] != source_rows[r - 1]) {
        row = reader_.Read(columns.first, source_rows[r], columns.count(), true,
                           scratch_.source_rows[r]);
      }
      for (int c = 0; c < kMaxChannels; ++c) rows[c][r] = row.planes[c];
    }
    const bool packed = row.step > 1;
    const int32_t plane = DivideRoundingUp(columns.count(), kBlockBytes) * kBlockBytes;
    for (int p = 0; p < (packed ? 1 : reader.channels); ++p) {
      kernels_.transpose_in(rows[p], row.type == DataType::kU8, windows.lanes,
                            columns.count() * row.step,
                            scratch_.transposed + p * plane * kernels_.lanes);
    }
    windows.source_step = row.step;
    for (int c = 0; c < reader.channels; ++c) {
      const int from = interleaves_ ? reader.output_channel_from[c] : c;
      windows.source_offsets[c] =
          (packed ? reader.components[from].offset : from * plane) - columns.first * row.step;
    }
  }

  const RowKernels& kernels_;
  const ResizeJob& job_;
  const WindowTable& table_;
  const BlockPlan* blocks_;
  const Lookups* lookups_;
  const bool interleaves_;
  const int32_t rows_ahead_;
  RowReader reader_;
  WindowScratch& scratch_;
};

// Sums down the rows of one strip. Only the source rows that some window needs pass through the
// ring, in groups. A window that might outgrow it is summed a group at a time.
class RowPass {
 public:
  RowPass(const RowKernels& kernels, const ResizeJob& job, const WindowTable& table,
          ColumnPass& columns, RowWriter& writer, WindowScratch& scratch)
      : kernels_(kernels),
        job_(job),
        table_(table),
        columns_(columns),
        writer_(writer),
        scratch_(scratch),
        group_(Clamp(static_cast<int>(std::bit_ceil(table.stride - 1u)), columns.rows_at_once(),
                     kMaxLanes)) {}

  // `place` is the strip's part of the output.
  void Run(const Rect& place) {
    const Reach* reaches = table_.reaches;
    const bool in_parts = table_.stride > group_ + 1;
    for (int32_t done = 0, slot = 0; done < table_.count; slot = group_ - slot) {
      int32_t rows[kMaxLanes];
      const int count = NextRows(rows);
      uint32_t* sums[kMaxLanes];
      for (int r = 0; r < group_; ++r) sums[r] = scratch_.ring[slot + r];
      for (int r = 0; r < count; r += columns_.rows_at_once()) columns_.Sum(rows + r, sums + r);

      const int32_t group_end = rows[count - 1] + 1;
      for (int32_t y = done; y < table_.count && reaches[y].first < group_end; ++y) {
        const bool closes = reaches[y].end <= group_end;
        if (!closes && !in_parts) break;
        const Reach part = {in_parts ? Max(reaches[y].first, rows[0]) : reaches[y].first,
                            Min(reaches[y].end, group_end)};
        const auto end_slot =
            static_cast<int>(slot + (std::lower_bound(rows, rows + count, part.end) - rows));
        SumPart(y, part, end_slot - part.count() + 2 * group_, place);
        if (closes) done = y + 1;
      }
    }
  }

 private:
  // Lists the next group, and repeats its last row if they run out.
  int NextRows(int32_t* rows) {
    int count = 0;
    while (count < group_ && fetching_ < table_.count) {
      next_row_ = Max(next_row_, table_.reaches[fetching_].first);
      if (next_row_ < table_.reaches[fetching_].end) {
        rows[count++] = next_row_++;
      } else {
        ++fetching_;
      }
    }
    std::fill(rows + count, rows + group_, rows[count - 1]);
    return count;
  }

  void SumPart(int32_t y, Reach part, int first_slot, const Rect& place) {
    const Reach whole = table_.reaches[y];
    const bool opens = part.first == whole.first;
    const bool closes = part.end == whole.end;
    const bool bytes = job_.reader.depth == DataType::kU8;
    const int32_t count = columns_.plane_values();
    const bool interleaved = columns_.planes() < job_.reader.channels;
    uint8_t* in_place =
        closes ? writer_.InPlace(interleaved, place.x, place.y + y, job_.reader.depth) : nullptr;
    SampledRow result = {bytes ? DataType::kU8 : DataType::kF32, interleaved, {}};
    for (int p = 0; p < columns_.planes(); ++p) {
      const int32_t offset = p * columns_.plane_pitch();
      const uint32_t* rows[kMaxLanes + 1];
      for (int32_t tap = 0; tap < part.count(); ++tap)
        rows[tap] = scratch_.ring[(first_slot + tap) & (2 * group_ - 1)] + offset;
      uint32_t* open = scratch_.open[y % WindowScratch::kOpenWindows] + offset;
      const RowSum window = {LanesFor(job_, job_.rows, job_.column_shift != 0),
                             rows,
                             table_.weights + y * table_.stride + (part.first - whole.first),
                             part.count(),
                             opens ? nullptr : open,
                             job_.row_shift,
                             job_.scale};
      uint8_t* sampled =
          in_place != nullptr ? in_place : reinterpret_cast<uint8_t*>(scratch_.sampled + offset);
      result.planes[p] = sampled;
      if (job_.arithmetic == Arithmetic::kLongSum) {
        SumLong(window, scratch_.long_sums + offset, closes ? sampled : nullptr);
      } else if (in_place != nullptr || (bytes && closes)) {
        kernels_.finish_rows(window, job_.reader.depth, count, sampled);
      } else if (closes && writer_.NeedsRounding()) {
        kernels_.finish_rows(window, job_.reader.depth, count, scratch_.rounded.bytes);
        kernels_.widen(job_.reader.depth, scratch_.rounded.bytes, count, sampled);
      } else {
        kernels_.sum_rows(window, count, closes ? scratch_.sampled + offset : open);
      }
    }
    if (closes && in_place == nullptr) writer_.Write(result, place.x, place.y + y, place.width);
  }

  // Boxes do not overlap, so only one is ever open.
  void SumLong(const RowSum& window, int64_t* sums, uint8_t* out) const {
    const int32_t count = columns_.plane_values();
    if (window.earlier == nullptr) std::fill_n(sums, count, 0);
    for (int32_t tap = 0; tap < window.taps; ++tap) {
      for (int32_t i = 0; i < count; ++i) sums[i] += window.rows[tap][i];
    }
    for (int32_t i = 0; out != nullptr && i < count; ++i)
      out[i] = static_cast<uint8_t>(RoundLongSum(sums[i], job_));
  }

  const RowKernels& kernels_;
  const ResizeJob& job_;
  const WindowTable& table_;
  ColumnPass& columns_;
  RowWriter& writer_;
  WindowScratch& scratch_;
  const int group_;
  int32_t fetching_ = 0;  // The window whose rows are being listed.
  int32_t next_row_ = 0;
};

// An axis that passes on `length` pixels, to the output indices from `begin`.
Axis UnchangedAxis(int32_t source_begin, int32_t begin, int32_t length) {
  return {1,          source_begin, length,         length,
          begin,      begin,        begin + length, Sampling::kUnchanged,
          kWeightBits};
}

// As two resizes, a vertical and then a horizontal one, through blocks of packed rows. Those have
// the source's width, but only the columns that the horizontal pass needs are filled.
void SumRowsFirst(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                  ReadScratch& read, WindowScratch& scratch) {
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
    SumWindows(kernels, first, between, read, scratch);
    SumWindows(kernels, second, writer, read, scratch);
  }
}

}  // namespace

void SumWindows(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                ReadScratch& read, WindowScratch& scratch) {
  if (job.columns.begin == job.columns.end) return;
  if (job.rows_first) return SumRowsFirst(kernels, job, writer, read, scratch);
  const bool floats = job.arithmetic == Arithmetic::kFloat;
  const bool small_groups =
      (TakesPixelBlocks(job) || LookupColumns(job) > 0) && MaxTaps(job.rows) <= kMaxFilterTaps;
  int32_t strip = Min(WindowTables::Capacity(job.columns),
                      (small_groups ? kStripValues : kLargeGroupValues) / writer.channels());
  if (const int32_t most = LookupColumns(job); most > 0) strip = Min(strip, most);
  // A narrow last strip would wait for memory in every row.
  const int32_t width = job.columns.end - job.columns.begin;
  if (width > strip) strip = DivideRoundingUp(width, DivideRoundingUp(width, strip));
  const int32_t block = WindowTables::Capacity(job.rows);
  for (int32_t top = job.rows.begin; top < job.rows.end; top += block) {
    const WindowTable& rows = scratch.rows.Get({job.rows.Within(top, top + block), floats, false});
    for (int32_t left = job.columns.begin; left < job.columns.end; left += strip) {
      const Axis columns = job.columns.Within(left, left + strip);
      ColumnPass column_pass(kernels, job, columns, writer.Interleaves(), read, scratch);
      const Rect place = {left, top, columns.end - left, rows.count};
      const Lookups* lookups = column_pass.lookups();
      if (lookups != nullptr && TryBlend(kernels, job, *lookups, rows, place, writer)) continue;
      RowPass(kernels, job, rows, column_pass, writer, scratch).Run(place);
    }
  }
}

}  // namespace twincv::internal::cpu
