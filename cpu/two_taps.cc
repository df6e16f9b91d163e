#include "cpu/two_taps.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace twincv::internal::cpu {
namespace {

// The read and sample stages for one strip of columns.
class StripSampler {
 public:
  StripSampler(const RowKernels& kernels, const ResizeJob& job, const ColumnPlan& plan,
               ReadScratch& read, TwoTapScratch::Rows& scratch)
      : kernels_(kernels),
        job_(job),
        plan_(plan),
        scratch_(scratch),
        reader_(kernels, job.source, job.reader, read),
        converts_(!job.reader.IsPacked()),
        planes_(converts_ ? job.reader.channels : 1),
        ring_{{scratch.blended[0]}, {scratch.blended[1]}} {}

  bool interleaved() const { return !converts_ && job_.reader.channels > 1; }

  // If `in_place` is not null, the row goes there instead of into scratch.
  SampledRow Sample(const Taps& rows, int32_t rows_ahead, uint8_t* in_place) {
    rows_ahead_ = rows_ahead;
    SampledRow row = {DataType::kU8, interleaved(), {}};
    if (plan_.picks && converts_) {
      std::ranges::copy(ReadAndConvert(rows.index[0]).planes, row.planes);
      if (in_place != nullptr) std::memcpy(in_place, row.planes[0], plan_.values);
      return row;
    }
    if (!plan_.picks) FillRing(rows);
    for (ptrdiff_t p = 0; p < planes_; ++p) {
      uint8_t* out = in_place != nullptr ? in_place : scratch_.sampled + p * kStripColumns;
      row.planes[p] = out;
      if (plan_.picks) {
        kernels_.gather(plan_.pick, SourceRow(0, rows.index[0], 0), Ahead(0), plan_.values, out);
      } else {
        const Blended& lower = ring_[rows.index[1] == rows.index[0] ? 0 : 1];
        kernels_.blend_rows(ring_[0].values + p * kStripColumns, lower.values + p * kStripColumns,
                            rows, plan_.values, out);
      }
    }
    return row;
  }

 private:
  // A source row after BlendColumns.
  struct Blended {
    int16_t* values;
    int32_t row = -1;
  };

  // A row too short for one load is copied to where it can be overread.
  const uint8_t* SourceRow(int component_index, int32_t y, int slot) {
    const Component component = job_.reader.components[component_index];
    const uint8_t* row = job_.source.Row(component, y);
    const int32_t bytes = job_.source.row_bytes[component.plane];
    if (bytes >= kBlockBytes) return row;
    std::memcpy(scratch_.short_rows[slot], row, bytes);
    return scratch_.short_rows[slot];
  }

  ptrdiff_t Ahead(int component_index) const {
    const Component component = job_.reader.components[component_index];
    return RowsAhead(job_.source.pitches[component.plane], rows_ahead_ >> component.shift_y);
  }

  ReadRow ReadAndConvert(int32_t y) {
    if (plan_.run_start >= 0)
      return reader_.Read(plan_.run_start, y, plan_.converted_columns, false, scratch_.run);
    uint8_t* const planes[3] = {scratch_.converted[0], scratch_.converted[1],
                                scratch_.converted[2]};
    for (int c = 0; c < job_.reader.inputs; ++c) {
      kernels_.gather(plan_.components[c], SourceRow(c, y, c), Ahead(c), plan_.components[c].bytes,
                      planes[c]);
    }
    if (job_.reader.conversion != Conversion::kNone)
      kernels_.convert(job_.reader, planes, false, plan_.converted_columns, planes);
    return {DataType::kU8, 1, {planes[0], planes[1], planes[2]}};
  }

  // Puts the taps' rows in the ring, in order, and blends only those that were not there.
  void FillRing(const Taps& rows) {
    if (ring_[1].row == rows.index[0]) std::swap(ring_[0], ring_[1]);
    const uint8_t* sources[3];
    int16_t* blended[3];
    int count = 0;
    for (int t = 0; t < (rows.index[1] == rows.index[0] ? 1 : 2); ++t) {
      if (std::exchange(ring_[t].row, rows.index[t]) == rows.index[t]) continue;
      if (converts_) {
        const ReadRow row = ReadAndConvert(rows.index[t]);
        for (ptrdiff_t p = 0; p < planes_; ++p) blended[p] = ring_[t].values + p * kStripColumns;
        kernels_.blend_columns(plan_.blend, planes_, row.planes, 0, blended);
      } else {
        sources[count] = SourceRow(0, rows.index[t], t);
        blended[count++] = ring_[t].values;
      }
    }
    if (count > 0) kernels_.blend_columns(plan_.blend, count, sources, Ahead(0), blended);
  }

  const RowKernels& kernels_;
  const ResizeJob& job_;
  const ColumnPlan& plan_;
  TwoTapScratch::Rows& scratch_;
  RowReader reader_;
  const bool converts_;
  const int planes_;
  Blended ring_[2];
  int32_t rows_ahead_ = 0;
};

bool AllWhole(const Axis& rows) {
  for (int32_t y = rows.begin; y < rows.end; ++y) {
    if (!TapsAt(rows, Direction::kRows, y).IsWhole()) return false;
  }
  return true;
}

}  // namespace

void BlendTwoTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                  ReadScratch& read, TwoTapScratch& scratch) {
  const bool rows_are_whole = AllWhole(job.rows);
  for (int32_t left = job.columns.begin; left < job.columns.end; left += kStripColumns) {
    const Axis columns = job.columns.Within(left, left + kStripColumns);
    const ColumnPlan& plan = scratch.plans.Get(
        kernels, {rows_are_whole, job.reader, columns, std::to_array(job.source.row_bytes)});
    StripSampler sampler(kernels, job, plan, read, scratch.rows);
    const int32_t lead =
        Min(DivideRoundingUp(kTwoTapPixelsAhead, columns.end - left), kMaxRowsAhead);
    for (int32_t top = job.rows.begin; top < job.rows.end; top += kListedRows) {
      Taps taps[kListedRows + kMaxRowsAhead];
      const int32_t listed = Min(kListedRows + lead, job.rows.end - top);
      kernels.list_taps(job.rows, Direction::kRows, top, listed, taps);
      for (int32_t i = 0; i < Min(listed, kListedRows); ++i) {
        const int32_t ahead = taps[Min(i + lead, listed - 1)].index[0] - taps[i].index[0];
        uint8_t* in_place = writer.InPlace(sampler.interleaved(), left, top + i);
        const SampledRow row = sampler.Sample(taps[i], Max(ahead, kMinRowsAhead), in_place);
        if (in_place == nullptr) writer.Write(row, left, top + i, columns.end - left);
      }
    }
  }
}

}  // namespace twincv::internal::cpu
