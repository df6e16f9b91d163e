// PyTorch's resizes of floats (common/math/torch_float.h), from any format.
//
// The write stage first brings a source row to planes of floats, with the steps of the
// normalisation that precede the resize. The horizontal pass has a lane for each output and gathers
// its terms. Its rows are kept in a ring, from which the vertical pass adds them up.

#ifndef HWY_TARGET_INCLUDE
#include <algorithm>

#include "common/math/torch_float.h"
#include "cpu/convert/copy_rows.h"
#include "cpu/resize/kernels.h"

namespace twincv::internal::cpu {
namespace {

constexpr int32_t kTableTerms = 32 * kMaxTorchFloatTerms;

// The windows of a strip. Those of a vector of outputs lie together, term by term.
struct ColumnTerms {
  int32_t columns;
  int32_t terms;
  int32_t counts[kTorchFloatColumns];
  int32_t first_fused[kTorchFloatColumns];
  int32_t indices[kTableTerms];
  float weights[kTableTerms];
};

using Planes = float[kMaxChannels][kTorchFloatColumns];

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/torch_float.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector Fused(FloatVector value, FloatVector weight, FloatVector sum) {
  if constexpr (HWY_NATIVE_FMA) return hn::MulAdd(value, weight, sum);
  float lanes[3][kFloats];
  hn::StoreU(value, Floats(), lanes[0]);
  hn::StoreU(weight, Floats(), lanes[1]);
  hn::StoreU(sum, Floats(), lanes[2]);
  for (int i = 0; i < kFloats; ++i) lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(Floats(), lanes[0]);
}

void SumColumns(const ColumnTerms& table, const float* values, float* sums) {
  const Floats d;
  for (ptrdiff_t x = 0, at = 0; x < table.columns; x += kFloats) {
    const auto counts = hn::LoadU(Ints(), table.counts + x);
    const auto first_fused = hn::LoadU(Ints(), table.first_fused + x);
    FloatVector sum = hn::Set(d, kEmptySum);
    for (int32_t term = 0; term < table.terms; ++term, at += kFloats) {
      const FloatVector value = hn::GatherIndex(d, values, hn::LoadU(Ints(), table.indices + at));
      const FloatVector weight = hn::LoadU(d, table.weights + at);
      const auto terms = hn::Set(Ints(), term);
      const FloatVector next =
          hn::IfThenElse(hn::RebindMask(d, hn::Lt(terms, first_fused)),
                         hn::Add(sum, hn::Mul(value, weight)), Fused(value, weight, sum));
      sum = hn::IfThenElse(hn::RebindMask(d, hn::Lt(terms, counts)), next, sum);
    }
    hn::StoreU(sum, d, sums + x);
  }
}

void AddRow(const float* values, float weight, bool fuses, int32_t count, float* sums) {
  const Floats d;
  const FloatVector weights = hn::Set(d, weight);
  for (ptrdiff_t x = 0; x < count; x += kFloats) {
    const FloatVector value = hn::LoadU(d, values + x);
    const FloatVector sum = hn::LoadU(d, sums + x);
    hn::StoreU(fuses ? Fused(value, weights, sum) : hn::Add(sum, hn::Mul(value, weights)), d,
               sums + x);
  }
}

void RoundRow(DataType depth, int32_t count, float* values) {
  VisitType(depth, [&]<typename T>(T) HWY_ATTR {
    for (ptrdiff_t x = 0; x < count; x += kFloats) {
      uint8_t rounded[kBytes];
      StoreAs(SaturateLanes<T>(hn::LoadU(Floats(), values + x)), rounded);
      hn::StoreU(LoadFloats<T>(rounded), Floats(), values + x);
    }
  });
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  ColumnTerms table;
  float source[kMaxChannels][kTorchFloatPixels];
  Planes ring[kTorchFloatRows];
  Planes sums;
  uint8_t slack[kSlackBytes];  // For the write stage to overread.
  WriteScratch source_writer;
};

// The source columns that a run of outputs reads.
Reach FillTable(const Axis& axis, int32_t lanes, ColumnTerms& table) {
  const Reach span = {TorchWindow(axis, axis.begin).reach().first,
                      TorchWindow(axis, axis.end - 1).reach().end};
  table.columns = axis.end - axis.begin;
  table.terms = TorchWindow::MostTerms(axis);
  for (int32_t x = 0; x < DivideRoundingUp(table.columns, lanes) * lanes; ++x) {
    const TorchWindow window(axis, Min(axis.begin + x, axis.end - 1));
    table.counts[x] = window.count();
    table.first_fused[x] = window.first_fused();
    for (int32_t term = 0; term < table.terms; ++term) {
      const int32_t own = Min(term, window.count() - 1);
      const int32_t at = (x / lanes * table.terms + term) * lanes + x % lanes;
      table.indices[at] = window.Index(own) - span.first;
      table.weights[at] = window.Weight(own);
    }
  }
  return span;
}

// The two parts of a writer: to the planes that are resized, and from their sums to the output.
struct SplitWriter {
  explicit SplitWriter(const Writer& whole)
      : before(PlainWriter(whole.channels, DataType::kF32, Layout::kNchw)), after(whole) {
    before.divides = whole.divides;
    before.normalizes =
        whole.resize_on == ResizeOn::kScaled || whole.resize_on == ResizeOn::kNormalized;
    if (before.normalizes) before.method = WriteMethod::kDefinition;
    reader.depth = DataType::kF32;
    reader.channels = static_cast<uint8_t>(whole.channels);
    for (uint8_t c = 0; c < reader.channels; ++c) {
      before.normalizers[c] = StepsBefore(whole.resize_on, whole.normalizers[c]);
      after.normalizers[c] = StepsAfter(whole.resize_on, whole.normalizers[c]);
      reader.output_channel_from[c] = c;
    }
  }

  Writer before;
  Writer after;
  Reader reader = {};  // Of the sums.
};

void ResizeStrip(const ResizeJob& job, const Axis& columns, const SplitWriter& writers,
                 Workspace& workspace) {
  const Simd& simd = workspace.simd;
  Scratch& scratch = workspace.Get<Scratch>();
  const Reach span = FillTable(columns, simd.lanes, scratch.table);
  const int channels = writers.after.channels;
  const int32_t width = scratch.table.columns;
  const Target source = {
      reinterpret_cast<uint8_t*>(scratch.source), 0, sizeof(scratch.source[0]), {span.count(), 1}};
  RowWriter to_source(simd, writers.before, job.reader, source, scratch.source_writer);
  RowWriter to_output(simd, writers.after, writers.reader, job.target, workspace.write);
  int32_t held[kTorchFloatRows];
  std::ranges::fill(held, -1);
  const auto summed_row = [&](int32_t y) -> const Planes& {
    Planes& row = scratch.ring[y % kTorchFloatRows];
    if (std::exchange(held[y % kTorchFloatRows], y) == y) return row;
    CopyRows(job.source, job.reader, {Whole(source.size), span.first, y}, to_source, workspace);
    for (int c = 0; c < channels; ++c)
      TWINCV_DISPATCH(simd, SumColumns)(scratch.table, scratch.source[c], row[c]);
    return row;
  };
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    const TorchWindow window(job.rows, y);
    for (int c = 0; c < channels; ++c)
      std::fill_n(scratch.sums[c], DivideRoundingUp(width, kMaxLanes) * kMaxLanes, kEmptySum);
    for (int32_t term = 0; term < window.count(); ++term) {
      const Planes& row = summed_row(window.Index(term));
      const float weight = window.Weight(term);
      for (int c = 0; c < channels; ++c)
        TWINCV_DISPATCH(simd, AddRow)(row[c], weight, term >= window.first_fused(), width,
                                      scratch.sums[c]);
    }
    SampledRow sampled = {DataType::kF32, false, {}};
    for (int c = 0; c < channels; ++c) {
      if (writers.after.resize_on == ResizeOn::kPixels)
        TWINCV_DISPATCH(simd, RoundRow)(job.reader.depth, width, scratch.sums[c]);
      sampled.planes[c] = reinterpret_cast<const uint8_t*>(scratch.sums[c]);
    }
    to_output.Write(sampled, columns.begin, y, width);
  }
}

bool CanRun(const ResizeCase& which) { return which.job.arithmetic == Arithmetic::kTorchFloat; }

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  const int32_t terms = TorchWindow::MostTerms(job.columns);
  if (job.by_corners || terms > kMaxTorchFloatTerms) return ResizeAsTorch(job, writer.writer());
  // Positions in float32 can be off by a pixel or two.
  const double fitting = (kTorchFloatPixels - terms - 8) / job.columns.step + 1;
  const auto strip = static_cast<int32_t>(
      Min<double>(fitting, Min(kTableTerms / terms & -kMaxLanes, kTorchFloatColumns)));
  const SplitWriter writers(writer.writer());
  for (int32_t left = job.columns.begin; left < job.columns.end; left += strip)
    ResizeStrip(job, job.columns.Within(left, left + strip), writers, workspace);
}

}  // namespace

extern const ResizeKernel kTorchFloatResize = {
    .name = "cpu/resize/torch_float", .can_run = CanRun, .reserve = Reserve<Scratch>, .run = Run};

}  // namespace twincv::internal::cpu
#endif
