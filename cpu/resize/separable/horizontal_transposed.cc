// The general horizontal pass: any format, type and length of window.
//
// As many source rows as a vector has lanes are read, converted and transposed, a chunk of columns
// at a time. Each value is then a vector with a lane for each row, so a weight is the same in every
// lane whatever the ratio. The sums are transposed back.
//
//   row 0  [a0 b0 c0 ...]        a: [a0 a1 a2 a3]
//   row 1  [a1 b1 c1 ...]   ->   b: [b0 b1 b2 b3]   ->   sum = wa·a + wb·b + ...
//   ...                          c: [c0 c1 c2 c3]

#ifndef HWY_TARGET_INCLUDE
#include <algorithm>

#include "cpu/resize/separable/vertical.h"

namespace twincv::internal::cpu {
namespace {

// The windows of one chunk of columns.
struct ColumnSums {
  SumType type;
  const Reach* reaches;
  const uint32_t* weights;  // Bits of float or int32, `stride` for each column.
  int32_t stride;
  int32_t columns;
  int channels;
  int shift;     // For RoundFixedSum.
  bool resumes;  // Whether to add to the sums that are there.
  // Channel c of source column x is vector x * source_step + source_offsets[c], and likewise for
  // the sums.
  int32_t source_step;
  int32_t source_offsets[kMaxChannels];
  int32_t sum_step;
  int32_t sum_offsets[kMaxChannels];
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/separable/horizontal_transposed.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// A block from every fourth row, so that block b of four vectors belongs to rows 4b to 4b+3.
template <class D>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const uint8_t* const* rows, ptrdiff_t offset) {
  constexpr size_t kRows = hn::MaxLanes(D());
  if constexpr (kRows == 4) {
    return LoadAs(d, rows[0] + offset);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBlocks(half, rows + kRows / 2, offset),
                       LoadBlocks(half, rows, offset));
  }
}

template <class D>
HWY_INLINE void StoreBlocks(hn::Vec<D> blocks, D d, uint32_t* const* rows, ptrdiff_t offset) {
  constexpr size_t kRows = hn::MaxLanes(D());
  if constexpr (kRows == 4) {
    hn::StoreU(blocks, d, rows[0] + offset);
  } else {
    const hn::Half<D> half;
    StoreBlocks(hn::LowerHalf(half, blocks), half, rows, offset);
    StoreBlocks(hn::UpperHalf(half, blocks), half, rows + kRows / 2, offset);
  }
}

template <bool kFromBytes, bool kToFloats>
void TransposeInLoop(const uint8_t* const* rows, ptrdiff_t bytes, uint32_t* vectors) {
  const Words d;
  for (ptrdiff_t i = 0; i < bytes; i += kBlockBytes) {
    WordVector v[4];
    for (int r = 0; r < 4; ++r) v[r] = LoadBlocks(d, rows + r, i);
    TransposeBlocks(v);
    for (const WordVector words : v) {
      for (int b = 0; b < (kFromBytes ? 4 : 1); ++b, vectors += kFloats) {
        WordVector value = b == 0 ? words : hn::ShiftRightSame(words, 8 * b);
        if (kFromBytes && b < 3) value = hn::And(value, hn::Set(d, 0xFF));
        if (kFromBytes && kToFloats)
          value = hn::BitCast(d, hn::ConvertTo(Floats(), hn::BitCast(Ints(), value)));
        hn::Store(value, d, vectors);
      }
    }
  }
}

void TransposeIn(const uint8_t* const* rows, bool bytes, SumType type, int32_t count,
                 uint32_t* vectors) {
  if (!bytes) return TransposeInLoop<false, true>(rows, 4 * count, vectors);
  (type == SumType::kFloat ? TransposeInLoop<true, true>
                           : TransposeInLoop<true, false>)(rows, count, vectors);
}

void TransposeOut(const uint32_t* vectors, int32_t count, uint32_t* const* rows) {
  const Words d;
  for (ptrdiff_t i = 0; i < count; i += 4) {
    WordVector v[4];
    for (int j = 0; j < 4; ++j) v[j] = hn::Load(d, vectors + (i + j) * kFloats);
    TransposeBlocks(v);
    for (int r = 0; r < 4; ++r) StoreBlocks(v[r], d, rows + r, i);
  }
}

// A sum starts as its first product, which is what adding that to kEmptySum gives.
template <SumType kType, int kChannels>
void SumColumnsLoop(ColumnSums windows, const uint32_t* vectors, uint32_t* sums) {
  const Words d;
  const ptrdiff_t step = windows.source_step * kFloats;
  ptrdiff_t offsets[kChannels];
  for (int c = 0; c < kChannels; ++c) offsets[c] = ptrdiff_t{windows.source_offsets[c]} * kFloats;
  const uint32_t* weights = windows.weights;
  for (int32_t x = 0; x < windows.columns;
       ++x, weights += windows.stride, sums += windows.sum_step * kFloats) {
    const Reach reach = windows.reaches[x];
    ptrdiff_t at = reach.first * step;
    WordVector totals[kChannels];
    for (int c = 0; c < kChannels; ++c) {
      totals[c] = Product<kType>(hn::Load(d, vectors + (at + offsets[c])), hn::Set(d, weights[0]));
      if (HWY_UNLIKELY(windows.resumes))
        totals[c] = Plus<kType>(hn::Load(d, sums + windows.sum_offsets[c] * kFloats), totals[c]);
    }
    for (int32_t tap = 1; tap < reach.count(); ++tap) {
      at += step;
      const auto weight = hn::Set(d, weights[tap]);
      for (int c = 0; c < kChannels; ++c) {
        totals[c] = Plus<kType>(totals[c],
                                Product<kType>(hn::Load(d, vectors + (at + offsets[c])), weight));
      }
    }
    for (int c = 0; c < kChannels; ++c) {
      if (kType != SumType::kFloat && windows.shift != 0)
        totals[c] = RoundFixedSums(totals[c], windows.shift);
      hn::Store(totals[c], d, sums + windows.sum_offsets[c] * kFloats);
    }
  }
}

template <SumType kType>
void SumColumnsOf(const ColumnSums& windows, const uint32_t* vectors, uint32_t* sums) {
  static constexpr decltype(&SumColumnsLoop<kType, 1>) kLoops[] = {
      SumColumnsLoop<kType, 1>, SumColumnsLoop<kType, 2>, SumColumnsLoop<kType, 3>,
      SumColumnsLoop<kType, 4>};
  kLoops[windows.channels - 1](windows, vectors, sums);
}

void SumColumns(const ColumnSums& windows, const uint32_t* vectors, uint32_t* sums) {
  if (windows.type == SumType::kFloat) return SumColumnsOf<SumType::kFloat>(windows, vectors, sums);
  if (windows.type == SumType::kInt) return SumColumnsOf<SumType::kInt>(windows, vectors, sums);
  SumColumnsOf<SumType::kNarrowInt>(windows, vectors, sums);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  RunBuffer source_rows[kMaxLanes];
  alignas(kVectorBytes) uint32_t
      transposed[(kMaxChunkValues + kMaxChannels * kBlockBytes) * kMaxLanes];
  alignas(kVectorBytes) uint32_t column_sums[(kChunkValues + kMaxChannels * 4) * kMaxLanes];
};

class TransposedPass final : public HorizontalPass {
 public:
  explicit TransposedPass(const Strip& strip)
      : HorizontalPass(strip, strip.writer.Interleaves(), strip.workspace.simd.lanes),
        simd_(strip.workspace.simd),
        job_(strip.job),
        table_(strip.horizontal),
        interleaves_(strip.writer.Interleaves()),
        reader_(simd_, job_.source, job_.reader, strip.workspace.read),
        scratch_(strip.workspace.Get<Scratch>()) {}

  void Sum(const int32_t* source_rows, uint32_t* const* sums) override {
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
      windows.type = SumTypeOf(job_, job_.columns, true);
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
        TWINCV_DISPATCH(simd_, SumColumns)(windows, scratch_.transposed, scratch_.column_sums);
      }
      for (int p = 0; p < planes; ++p) {
        uint32_t* rows[kMaxLanes];
        for (int r = 0; r < simd_.lanes; ++r)
          rows[r] = sums[r] + p * plane_pitch + begin * windows.sum_step;
        TWINCV_DISPATCH(simd_, TransposeOut)(scratch_.column_sums + p * plane * simd_.lanes,
                                             windows.columns * windows.sum_step, rows);
      }
    }
  }

 private:
  // Reads and transposes these columns of the rows, and tells `windows` where their values went.
  void Transpose(const int32_t* source_rows, Reach columns, ColumnSums& windows) {
    const Reader& reader = job_.reader;
    const uint8_t* rows[kMaxChannels][kMaxLanes];
    ReadRow row = {};
    const int64_t in_place = reader_.InPlaceOffset(columns.first, columns.count());
    for (int r = 0; r < simd_.lanes; ++r) {
      if (r > 0 && in_place >= 0) {
        rows[0][r] = job_.source.planes[0] + source_rows[r] * job_.source.pitches[0] + in_place;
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
      TWINCV_DISPATCH(simd_, TransposeIn)(rows[p], row.type == DataType::kU8, windows.type,
                                          columns.count() * row.step,
                                          scratch_.transposed + p * plane * simd_.lanes);
    }
    windows.source_step = row.step;
    for (int c = 0; c < reader.channels; ++c) {
      const int from = interleaves_ ? reader.output_channel_from[c] : c;
      windows.source_offsets[c] =
          (packed ? reader.components[from].offset : from * plane) - columns.first * row.step;
    }
  }

  const Simd& simd_;
  const ResizeJob& job_;
  const WindowTable& table_;
  const bool interleaves_;
  RowReader reader_;
  Scratch& scratch_;
};

void RunStrip(const Strip& strip) {
  TransposedPass pass(strip);
  SumVertically(strip, pass);
}

bool CanRun(const ResizeCase& which) { return HasWindows(which.job); }

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip, .transposes = true}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHorizontalTransposed = {
    .name = "cpu/resize/separable/horizontal_transposed",
    .can_run = CanRun,
    .reserve = ReserveSeparable<Scratch>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
