// OpenCV's nearest and linear resizes of 8-bit images, from any pixel format.
//
// The horizontal pass gathers each value's two taps side by side, and weighs them with one
// multiplication of byte pairs. Its results are 16-bit, in a ring of two rows that the vertical
// pass blends. Only the source pixels that are sampled are converted from YUV, unless those are
// nearly all. Where every tap is whole, as for nearest, the gather alone makes the output.

#ifndef HWY_TARGET_INCLUDE
#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/read/color.h"
#include "cpu/resize/kernels.h"
#include "cpu/resize/linear_u8_plan.h"

#define HWY_TARGET_INCLUDE "cpu/resize/linear_u8.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Compiled for each target to get its rounding instructions, which the baseline of x86 lacks.
void ListTaps(const Axis& shared, Direction direction, int32_t first, int32_t count, Taps* taps) {
  const Axis axis = shared;
  for (int32_t i = 0; i < count; ++i) taps[i] = TapsAt(axis, direction, first + i);
}

template <int kLayers, int kRows>
void BlendColumnsLoop(ColumnBlend blend, const uint8_t* const* row_list, ptrdiff_t ahead,
                      int16_t* const* blended_list) {
  const Shorts d;
  const hn::ScalableTag<int8_t> weights;
  const uint8_t* rows[kRows];
  int16_t* blended[kRows];
  for (int r = 0; r < kRows; ++r) {
    rows[r] = row_list[r];
    blended[r] = blended_list[r];
  }
  for (size_t i = 0; i < static_cast<size_t>(blend.pairs.bytes); i += kBytes) {
    PrefetchWindows<kRows>(blend.pairs, i, rows, ahead);
    hn::Vec<Bytes> pairs[kRows];
    GatherVectors<kLayers, kRows>(blend.pairs, i, rows, pairs);
    const auto high = hn::Load(weights, blend.high + i);
    const auto low = hn::Load(weights, blend.low + i);
    for (int r = 0; r < kRows; ++r) {
      const auto fraction =
          hn::ShiftRight<kColumnShift>(hn::SatWidenMulPairwiseAdd(d, pairs[r], low));
      hn::Store(hn::Add(hn::SatWidenMulPairwiseAdd(d, pairs[r], high), fraction), d,
                blended[r] + i / 2);
    }
  }
}

// One to three rows at once, which share the loads of the table.
void BlendColumnsOfRows(const ColumnBlend& blend, int row_count, const uint8_t* const* rows,
                        ptrdiff_t ahead, int16_t* const* blended) {
  VisitLayers(blend.pairs, [&](auto layers) {
    if (row_count == 1) return BlendColumnsLoop<layers, 1>(blend, rows, ahead, blended);
    if (row_count == 2) return BlendColumnsLoop<layers, 2>(blend, rows, ahead, blended);
    return BlendColumnsLoop<layers, 3>(blend, rows, ahead, blended);
  });
}

void BlendTwoRows(const int16_t* upper, const int16_t* lower, const Taps& taps, int32_t count,
                  uint8_t* out) {
  static_assert(kRowShift == 16, "MulHigh keeps the upper 16 bits.");
  const Shorts d;
  const auto upper_weight = hn::Set(d, static_cast<int16_t>(taps.weight[0]));
  const auto lower_weight = hn::Set(d, static_cast<int16_t>(taps.weight[1]));
  const auto bias = hn::Set(d, static_cast<int16_t>(kFinalBias));
  for (int32_t i = 0; i < count; i += kBytes) {
    PrefetchBeyond(out + i);
    hn::Vec<Shorts> halves[2];
    for (int h = 0; h < 2; ++h) {
      const int32_t at = i + h * kBytes / 2;
      const auto sum = hn::Add(hn::MulHigh(hn::Load(d, upper + at), upper_weight),
                               hn::MulHigh(hn::Load(d, lower + at), lower_weight));
      halves[h] = hn::ShiftRight<kFinalShift>(hn::Add(sum, bias));
    }
    StoreUpTo(hn::OrderedDemote2To(Bytes(), halves[0], halves[1]), Bytes(), count - i, out + i);
  }
}

void GatherBytes(const Gather& table, const uint8_t* row, ptrdiff_t ahead, int32_t count,
                 uint8_t* out) {
  GatherRow<uint8_t>(table, row, ahead, count, out);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  // Rows hold interleaved values, or up to three planes of kStripColumns.
  static constexpr int32_t kRowValues = kMaxChannels * kStripColumns;

  struct Rows {
    RunBuffer run;
    alignas(kVectorBytes) uint8_t short_rows[3][kBlockBytes];
    alignas(kVectorBytes) uint8_t converted[3][4 * kStripColumns];
    alignas(kVectorBytes) int16_t blended[2][kRowValues];
    alignas(kVectorBytes) uint8_t sampled[kRowValues + kSlackBytes];
  };

  Rows rows;
  ColumnPlanCache plans;
};

// The read and sample stages for one strip of columns.
class StripBlender {
 public:
  StripBlender(const Simd& simd, const ResizeJob& job, const ColumnPlan& plan, ReadScratch& read,
               Scratch::Rows& scratch)
      : simd_(simd),
        job_(job),
        plan_(plan),
        scratch_(scratch),
        reader_(simd, job.source, job.reader, read),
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
        TWINCV_DISPATCH(simd_, GatherBytes)(plan_.pick, SourceRow(0, rows.index[0], 0), Ahead(0),
                                            plan_.values, out);
      } else {
        const Blended& lower = ring_[rows.index[1] == rows.index[0] ? 0 : 1];
        TWINCV_DISPATCH(simd_, BlendTwoRows)(ring_[0].values + p * kStripColumns,
                                             lower.values + p * kStripColumns, rows, plan_.values,
                                             out);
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
      TWINCV_DISPATCH(simd_, GatherBytes)(plan_.components[c], SourceRow(c, y, c), Ahead(c),
                                          plan_.components[c].bytes, planes[c]);
    }
    if (job_.reader.conversion != Conversion::kNone)
      ConvertRow(simd_, job_.reader, planes, false, plan_.converted_columns, planes);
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
        TWINCV_DISPATCH(simd_, BlendColumnsOfRows)(plan_.blend, planes_, row.planes, 0, blended);
      } else {
        sources[count] = SourceRow(0, rows.index[t], t);
        blended[count++] = ring_[t].values;
      }
    }
    if (count > 0)
      TWINCV_DISPATCH(simd_, BlendColumnsOfRows)(plan_.blend, count, sources, Ahead(0), blended);
  }

  const Simd& simd_;
  const ResizeJob& job_;
  const ColumnPlan& plan_;
  Scratch::Rows& scratch_;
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

bool CanRun(const ResizeCase& which) {
  return which.job.arithmetic == Arithmetic::kTwoTaps && !which.job.IsUnchanged();
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  const Simd& simd = workspace.simd;
  Scratch& scratch = workspace.Get<Scratch>();
  const bool rows_are_whole = AllWhole(job.rows);
  for (int32_t left = job.columns.begin; left < job.columns.end; left += kStripColumns) {
    const Axis columns = job.columns.Within(left, left + kStripColumns);
    const ColumnPlan& plan =
        scratch.plans.Get({job, columns, rows_are_whole}, TWINCV_DISPATCH(simd, ListTaps));
    StripBlender blender(simd, job, plan, workspace.read, scratch.rows);
    const int32_t lead =
        Min(DivideRoundingUp(kTwoTapPixelsAhead, columns.end - left), kMaxRowsAhead);
    for (int32_t top = job.rows.begin; top < job.rows.end; top += kListedRows) {
      Taps taps[kListedRows + kMaxRowsAhead];
      const int32_t listed = Min(kListedRows + lead, job.rows.end - top);
      TWINCV_DISPATCH(simd, ListTaps)(job.rows, Direction::kRows, top, listed, taps);
      for (int32_t i = 0; i < Min(listed, kListedRows); ++i) {
        const int32_t ahead = taps[Min(i + lead, listed - 1)].index[0] - taps[i].index[0];
        uint8_t* in_place = writer.InPlace(blender.interleaved(), left, top + i);
        const SampledRow row = blender.Sample(taps[i], Max(ahead, kMinRowsAhead), in_place);
        if (in_place == nullptr) writer.Write(row, left, top + i, columns.end - left);
      }
    }
  }
}

}  // namespace

extern const ResizeKernel kLinearU8 = {
    .name = "cpu/resize/linear_u8", .can_run = CanRun, .reserve = Reserve<Scratch>, .run = Run};

}  // namespace twincv::internal::cpu
#endif
