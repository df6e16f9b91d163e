// The sums of common/sampler.h, in 32-bit lanes.

#if defined(TWINCV_CPU_WINDOWS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_WINDOWS_INL_H_
#undef TWINCV_CPU_WINDOWS_INL_H_
#else
#define TWINCV_CPU_WINDOWS_INL_H_
#endif

#include "common/sampler.h"
#include "cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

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

inline void TransposeIn(const uint8_t* const* rows, bool bytes, Lanes lanes, int32_t count,
                        uint32_t* vectors) {
  if (!bytes) return TransposeInLoop<false, true>(rows, 4 * count, vectors);
  (lanes == Lanes::kFloat ? TransposeInLoop<true, true> : TransposeInLoop<true, false>)(rows, count,
                                                                                        vectors);
}

inline void TransposeOut(const uint32_t* vectors, int32_t count, uint32_t* const* rows) {
  const Words d;
  for (ptrdiff_t i = 0; i < count; i += 4) {
    WordVector v[4];
    for (int j = 0; j < 4; ++j) v[j] = hn::Load(d, vectors + (i + j) * kFloats);
    TransposeBlocks(v);
    for (int r = 0; r < 4; ++r) StoreBlocks(v[r], d, rows + r, i);
  }
}

template <Lanes kLanes>
HWY_INLINE WordVector Product(WordVector value, WordVector weight) {
  const Words d;
  if constexpr (kLanes == Lanes::kFloat) {
    return hn::BitCast(d, hn::Mul(hn::BitCast(Floats(), value), hn::BitCast(Floats(), weight)));
  } else if constexpr (kLanes == Lanes::kNarrowInt && HWY_ARCH_X86) {
    // Half the cost there. The upper halves of the values are 0.
    return hn::BitCast(d, hn::WidenMulPairwiseAdd(Ints(), hn::BitCast(Shorts(), value),
                                                  hn::BitCast(Shorts(), weight)));
  } else {
    return hn::Mul(value, weight);
  }
}

template <Lanes kLanes>
HWY_INLINE WordVector Plus(WordVector a, WordVector b) {
  if constexpr (kLanes != Lanes::kFloat) return hn::Add(a, b);
  return hn::BitCast(Words(), hn::Add(hn::BitCast(Floats(), a), hn::BitCast(Floats(), b)));
}

// RoundFixedSum before it saturates.
HWY_INLINE hn::Vec<Ints> RoundOff(WordVector sum, int shift) {
  return hn::ShiftRightSame(hn::Add(hn::BitCast(Ints(), sum), hn::Set(Ints(), 1 << (shift - 1))),
                            shift);
}

HWY_INLINE WordVector RoundFixedSums(WordVector sums, int shift) {
  return hn::BitCast(Words(),
                     hn::Clamp(RoundOff(sums, shift), hn::Zero(Ints()), hn::Set(Ints(), 255)));
}

// A sum starts as its first product, which is what adding that to kEmptySum gives.
template <Lanes kLanes, int kChannels>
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
      totals[c] = Product<kLanes>(hn::Load(d, vectors + (at + offsets[c])), hn::Set(d, weights[0]));
      if (HWY_UNLIKELY(windows.resumes))
        totals[c] = Plus<kLanes>(hn::Load(d, sums + windows.sum_offsets[c] * kFloats), totals[c]);
    }
    for (int32_t tap = 1; tap < reach.count(); ++tap) {
      at += step;
      const auto weight = hn::Set(d, weights[tap]);
      for (int c = 0; c < kChannels; ++c) {
        totals[c] = Plus<kLanes>(totals[c],
                                 Product<kLanes>(hn::Load(d, vectors + (at + offsets[c])), weight));
      }
    }
    for (int c = 0; c < kChannels; ++c) {
      if (kLanes != Lanes::kFloat && windows.shift != 0)
        totals[c] = RoundFixedSums(totals[c], windows.shift);
      hn::Store(totals[c], d, sums + windows.sum_offsets[c] * kFloats);
    }
  }
}

template <Lanes kLanes>
void SumColumnsOf(const ColumnSums& windows, const uint32_t* vectors, uint32_t* sums) {
  static constexpr decltype(&SumColumnsLoop<kLanes, 1>) kLoops[] = {
      SumColumnsLoop<kLanes, 1>, SumColumnsLoop<kLanes, 2>, SumColumnsLoop<kLanes, 3>,
      SumColumnsLoop<kLanes, 4>};
  kLoops[windows.channels - 1](windows, vectors, sums);
}

inline void SumColumns(const ColumnSums& windows, const uint32_t* vectors, uint32_t* sums) {
  if (windows.lanes == Lanes::kFloat) return SumColumnsOf<Lanes::kFloat>(windows, vectors, sums);
  if (windows.lanes == Lanes::kInt) return SumColumnsOf<Lanes::kInt>(windows, vectors, sums);
  SumColumnsOf<Lanes::kNarrowInt>(windows, vectors, sums);
}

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
template <Lanes kLanes, typename T, int kTaps>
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
      totals[v] = Product<kLanes>(hn::LoadU(d, rows[0] + i + v * kFloats), weights[0]);
      if (kTaps == 0 && window.earlier != nullptr)
        totals[v] = Plus<kLanes>(hn::LoadU(d, window.earlier + i + v * kFloats), totals[v]);
    }
    for (int32_t tap = 1; tap < (kTaps > 0 ? kTaps : window.taps); ++tap) {
      const auto weight = kTaps > 0 ? weights[tap] : hn::Set(d, window.weights[tap]);
      const uint32_t* row = (kTaps > 0 ? rows : window.rows)[tap] + i;
      for (ptrdiff_t v = 0; v < 4; ++v)
        totals[v] =
            Plus<kLanes>(totals[v], Product<kLanes>(hn::LoadU(d, row + v * kFloats), weight));
    }
    if constexpr (sizeof(T) == 1) {
      hn::Vec<Ints> rounded[4];
      for (int v = 0; v < 4; ++v) {
        rounded[v] = kLanes == Lanes::kFloat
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

template <Lanes kLanes, typename T>
void SumRowsOf(const RowSum& window, int32_t count, uint8_t* out) {
  const int32_t taps = window.earlier == nullptr ? window.taps : 0;
  (taps == 2   ? SumRowsLoop<kLanes, T, 2>
   : taps == 4 ? SumRowsLoop<kLanes, T, 4>
               : SumRowsLoop<kLanes, T, 0>)(window, count, out);
}

inline void SumRows(const RowSum& window, int32_t count, uint32_t* sums) {
  (window.lanes == Lanes::kFloat
       ? SumRowsOf<Lanes::kFloat, uint32_t>
       : SumRowsOf<Lanes::kInt, uint32_t>)(window, count, reinterpret_cast<uint8_t*>(sums));
}

inline void FinishRows(const RowSum& window, DataType depth, int32_t count, uint8_t* out) {
  using enum DataType;
  using enum Lanes;
  (window.lanes == kInt         ? SumRowsOf<kInt, uint8_t>
   : window.lanes == kNarrowInt ? SumRowsOf<kNarrowInt, uint8_t>
   : depth == kU8               ? SumRowsOf<kFloat, uint8_t>
   : depth == kU16              ? SumRowsOf<kFloat, uint16_t>
   : depth == kI16              ? SumRowsOf<kFloat, int16_t>
   : depth == kF16              ? SumRowsOf<kFloat, Float16>
                                : SumRowsOf<kFloat, float>)(window, count, out);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
