#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/separable/vertical.h"

#include <algorithm>
#include <bit>

#include "cpu/simd/rows.h"

namespace twincv::internal::cpu {
namespace {

// One window down rows of sums.
struct RowSum {
  SumType type;
  const uint32_t* const* rows;
  const uint32_t* weights;
  int32_t taps;
  const uint32_t* earlier;  // The sum of the window's earlier rows, or null.
  int shift;                // These two are for the final rounding to bytes.
  float scale;
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/separable/vertical.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Saturate<T> of as many sums as fill a vector. Those of integers are finite.
template <typename T>
HWY_INLINE hn::Vec<Bytes> SaturateSums(const WordVector* sums) {
  const auto sum = [&](int v) HWY_ATTR { return hn::BitCast(Floats(), sums[v]); };
  if constexpr (sizeof(T) == 4) {
    return SaturateLanes<T>(sum(0));
  } else if constexpr (TypeTraits<T>::kIsFloat) {
    return hn::Combine(Bytes(), SaturateLanes<T>(sum(1)), SaturateLanes<T>(sum(0)));
  } else {
    const auto rounded = [&](int v)
                             HWY_ATTR { return hn::ConvertInRangeTo(Ints(), hn::Round(sum(v))); };
    return hn::BitCast(Bytes(), hn::OrderedDemote2To(hn::ScalableTag<T>(), rounded(0), rounded(1)));
  }
}

// Four vectors at a time, which make one of bytes. T is a depth, or uint32_t for sums. kTaps is
// that of a whole window, whose weights then stay in registers, or 0 for any part of one.
template <SumType kType, typename T, int kTaps>
void SumRowsLoop(RowSum window, ptrdiff_t count, uint8_t* out) {
  const Words d;
  constexpr ptrdiff_t kValueBytes = sizeof(T);
  const uint32_t* rows[Max(kTaps, 1)];
  WordVector weights[Max(kTaps, 1)];
  for (int tap = 0; tap < Max(kTaps, 1); ++tap) {
    rows[tap] = window.rows[tap];
    weights[tap] = hn::Set(d, window.weights[tap]);
  }
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    WordVector totals[4];
    for (ptrdiff_t v = 0; v < 4; ++v) {
      totals[v] = Product<kType>(hn::LoadU(d, rows[0] + i + v * kFloats), weights[0]);
      if (kTaps == 0 && window.earlier != nullptr)
        totals[v] = Plus<kType>(hn::LoadU(d, window.earlier + i + v * kFloats), totals[v]);
    }
    for (int32_t tap = 1; tap < (kTaps > 0 ? kTaps : window.taps); ++tap) {
      const auto weight = kTaps > 0 ? weights[tap] : hn::Set(d, window.weights[tap]);
      const uint32_t* row = (kTaps > 0 ? rows : window.rows)[tap] + i;
      for (ptrdiff_t v = 0; v < 4; ++v)
        totals[v] = Plus<kType>(totals[v], Product<kType>(hn::LoadU(d, row + v * kFloats), weight));
    }
    if constexpr (sizeof(T) == 1) {
      hn::Vec<Ints> rounded[4];
      for (int v = 0; v < 4; ++v) {
        rounded[v] = kType == SumType::kFloat
                         ? hn::NearestInt(hn::Mul(hn::BitCast(Floats(), totals[v]),
                                                  hn::Set(Floats(), window.scale)))
                         : RoundOff(totals[v], window.shift);
      }
      StoreUpTo(
          hn::OrderedDemote2To(Bytes(), hn::OrderedDemote2To(Shorts(), rounded[0], rounded[1]),
                               hn::OrderedDemote2To(Shorts(), rounded[2], rounded[3])),
          Bytes(), static_cast<int32_t>(count - i), out + i);
    } else if constexpr (std::is_same_v<T, uint32_t>) {
      for (ptrdiff_t v = 0; v < 4; ++v) StoreAs(totals[v], out + (i + v * kFloats) * kValueBytes);
    } else {
      PrefetchBeyond<kBytes * kValueBytes>(out + i * kValueBytes);
      const auto left = static_cast<int32_t>((count - i) * kValueBytes);
#pragma GCC unroll 4
      for (int v = 0; v < kValueBytes; ++v) {
        if (v * kBytes >= left) break;
        StoreUpTo(SaturateSums<T>(totals + v * 4 / kValueBytes), Bytes(), left - v * kBytes,
                  out + i * kValueBytes + v * ptrdiff_t{kBytes});
      }
    }
  }
}

template <SumType kType, typename T>
void SumRowsOf(const RowSum& window, int32_t count, uint8_t* out) {
  const int32_t taps = window.earlier == nullptr ? window.taps : 0;
  (taps == 2   ? SumRowsLoop<kType, T, 2>
   : taps == 4 ? SumRowsLoop<kType, T, 4>
               : SumRowsLoop<kType, T, 0>)(window, count, out);
}

void SumRows(const RowSum& window, int32_t count, uint32_t* sums) {
  (window.type == SumType::kFloat
       ? SumRowsOf<SumType::kFloat, uint32_t>
       : SumRowsOf<SumType::kInt, uint32_t>)(window, count, reinterpret_cast<uint8_t*>(sums));
}

// The same sums, rounded to a reader's depth.
void FinishRows(const RowSum& window, DataType depth, int32_t count, uint8_t* out) {
  using enum DataType;
  using enum SumType;
  (window.type == kInt         ? SumRowsOf<kInt, uint8_t>
   : window.type == kNarrowInt ? SumRowsOf<kNarrowInt, uint8_t>
   : depth == kU8              ? SumRowsOf<kFloat, uint8_t>
   : depth == kU16             ? SumRowsOf<kFloat, uint16_t>
   : depth == kI16             ? SumRowsOf<kFloat, int16_t>
   : depth == kF16             ? SumRowsOf<kFloat, Float16>
                               : SumRowsOf<kFloat, float>)(window, count, out);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  // Up to four planes, with room for whole vectors after each. An odd number of cache lines, so
  // that rows do not compete for the same sets of a cache.
  static constexpr int32_t kRowValues =
      (kStripValues + kMaxChannels * kSlackBytes / 4 + 2 * kVectorBytes) | kMaxLanes;
  // More windows than any filter has open at once where they outgrow the ring.
  static constexpr int kOpenWindows = 8;

  alignas(kVectorBytes) uint32_t ring[2 * kMaxLanes][kRowValues];
  alignas(kVectorBytes) uint32_t open[kOpenWindows][kRowValues];
  int64_t long_sums[kRowValues];
  alignas(kVectorBytes) uint32_t sampled[kRowValues];
  RunBuffer rounded;
};

// The ring holds two groups of rows. Only the source rows that some window needs pass through it. A
// window that might be taller than the ring is summed a group at a time, and stays open meanwhile.
class VerticalPass {
 public:
  VerticalPass(const Strip& strip, HorizontalPass& horizontal)
      : simd_(strip.workspace.simd),
        job_(strip.job),
        table_(strip.vertical),
        horizontal_(horizontal),
        writer_(strip.writer),
        scratch_(strip.workspace.Get<Scratch>()),
        group_(Clamp(static_cast<int>(std::bit_ceil(table_.stride - 1u)), horizontal.rows_at_once,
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
      for (int r = 0; r < count; r += horizontal_.rows_at_once) horizontal_.Sum(rows + r, sums + r);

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
  // Lists the source rows of the next group. If too few remain, the last one is repeated.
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
    const int32_t count = horizontal_.plane_values;
    const bool interleaved = horizontal_.planes < job_.reader.channels;
    uint8_t* in_place =
        closes ? writer_.InPlace(interleaved, place.x, place.y + y, job_.reader.depth) : nullptr;
    SampledRow result = {bytes ? DataType::kU8 : DataType::kF32, interleaved, {}};
    for (int p = 0; p < horizontal_.planes; ++p) {
      const int32_t offset = p * horizontal_.plane_pitch;
      const uint32_t* rows[kMaxLanes + 1];
      for (int32_t tap = 0; tap < part.count(); ++tap)
        rows[tap] = scratch_.ring[(first_slot + tap) & (2 * group_ - 1)] + offset;
      uint32_t* open = scratch_.open[y % Scratch::kOpenWindows] + offset;
      const RowSum window = {SumTypeOf(job_, job_.rows, job_.column_shift != 0),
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
        TWINCV_DISPATCH(simd_, FinishRows)(window, job_.reader.depth, count, sampled);
      } else if (closes && writer_.NeedsRounding()) {
        TWINCV_DISPATCH(simd_, FinishRows)(window, job_.reader.depth, count,
                                           scratch_.rounded.bytes);
        WidenRow(simd_, job_.reader.depth, scratch_.rounded.bytes, count, sampled);
      } else {
        TWINCV_DISPATCH(simd_, SumRows)(window, count, closes ? scratch_.sampled + offset : open);
      }
    }
    if (closes && in_place == nullptr) writer_.Write(result, place.x, place.y + y, place.width);
  }

  // Boxes do not overlap, so only one is ever open.
  void SumLong(const RowSum& window, int64_t* sums, uint8_t* out) const {
    const int32_t count = horizontal_.plane_values;
    if (window.earlier == nullptr) std::fill_n(sums, count, 0);
    for (int32_t tap = 0; tap < window.taps; ++tap) {
      for (int32_t i = 0; i < count; ++i) sums[i] += window.rows[tap][i];
    }
    for (int32_t i = 0; out != nullptr && i < count; ++i)
      out[i] = static_cast<uint8_t>(RoundLongSum(sums[i], job_));
  }

  const Simd& simd_;
  const ResizeJob& job_;
  const WindowTable& table_;
  HorizontalPass& horizontal_;
  RowWriter& writer_;
  Scratch& scratch_;
  const int group_;
  int32_t fetching_ = 0;  // The window whose rows are being listed.
  int32_t next_row_ = 0;
};

}  // namespace

void SumVertically(const Strip& strip, HorizontalPass& horizontal) {
  VerticalPass(strip, horizontal)
      .Run({strip.columns.begin, strip.top, strip.horizontal.count, strip.vertical.count});
}

void ReserveVertical(Workspace& workspace) { workspace.Get<Scratch>(); }

}  // namespace twincv::internal::cpu
#endif
