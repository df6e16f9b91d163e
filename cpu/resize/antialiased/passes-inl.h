// The two passes of strip.h. `Multiply::Add(sums, taps, weights)` adds the products of each lane's
// two 16-bit halves to that lane.

#if defined(TWINCV_CPU_RESIZE_ANTIALIASED_PASSES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_RESIZE_ANTIALIASED_PASSES_INL_H_
#undef TWINCV_CPU_RESIZE_ANTIALIASED_PASSES_INL_H_
#else
#define TWINCV_CPU_RESIZE_ANTIALIASED_PASSES_INL_H_
#endif

#include "common/math/window_sum.h"
#include "cpu/resize/antialiased/strip.h"
#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

using IntVector = hn::Vec<Ints>;

// The accumulators of one output vector, for each part of its weights.
template <typename Multiply, int kParts>
struct PairSum {
  HWY_INLINE void Start(IntVector bias) {
    parts[0] = bias;
    if constexpr (kParts > 1) parts[1] = hn::Zero(Ints());
  }

  HWY_INLINE void Add(const uint32_t* taps, const WordVector* weights) {
    const WordVector loaded = hn::Load(Words(), taps);
    for (int p = 0; p < kParts; ++p) parts[p] = Multiply::Add(parts[p], loaded, weights[p]);
  }

  // RoundFixedSum before it saturates.
  HWY_INLINE IntVector Finish(int shift) const {
    IntVector sum = parts[0];
    if constexpr (kParts > 1) sum = hn::Add(sum, hn::ShiftLeft<kLowWeightBits>(parts[1]));
    // From AVX2 on, a count for each lane is the cheaper shift.
    return kFloats > 4 ? hn::Shr(sum, hn::Set(Ints(), shift)) : hn::ShiftRightSame(sum, shift);
  }

  IntVector parts[kParts];
};

// Word v of each block gets the four lanes of that block of vector v.
HWY_INLINE WordVector SaturateBlocks(IntVector v0, IntVector v1, IntVector v2, IntVector v3) {
  return hn::BitCast(Words(), hn::ReorderDemote2To(Bytes(), hn::ReorderDemote2To(Shorts(), v0, v1),
                                                   hn::ReorderDemote2To(Shorts(), v2, v3)));
}

template <int kBlock = 0>
HWY_INLINE void StoreBlocks(WordVector words, ptrdiff_t pitch, uint32_t* out) {
  hn::Store(hn::ExtractBlock<kBlock>(words), hn::Full128<uint32_t>(), out + kBlock * pitch);
  if constexpr (kBlock + 1 < kFloats / 4) StoreBlocks<kBlock + 1>(words, pitch, out);
}

HWY_INLINE void Prefetch(RowPrefetches& next) {
  if (next.row == next.end) return;
  const int32_t end = Min(next.offset + next.step_bytes, next.row_bytes);
  for (; next.offset < end; next.offset += kVectorBytes) PrefetchLine(*next.row, next.offset);
  if (next.offset < next.row_bytes) return;
  next.offset = 0;
  ++next.row;
}

template <typename Multiply, int kParts, int kChannels>
void SumColumnsLoop(const ColumnSums& arguments, RowPrefetches& prefetches) {
  // Enough accumulators to hide the latency of a multiplication, and few enough for the registers.
  constexpr int kOutputs = kChannels == 1 ? 4 : kFloats < 16 && kChannels * kParts > 4 ? 1 : 2;
  constexpr ptrdiff_t kPairWords = ptrdiff_t{kChannels} * kFloats;
  const ColumnSums pass = arguments;  // Copies, which the stores below cannot alias.
  RowPrefetches next = prefetches;
  const IntVector bias = hn::Set(Ints(), FixedBias(pass.shift));
  const ptrdiff_t window_words = ptrdiff_t{pass.terms} * kParts;
  for (ptrdiff_t x = 0; x < pass.columns; x += kColumnsAtOnce) {
    Prefetch(next);
    IntVector values[kColumnsAtOnce * kChannels];
#pragma GCC unroll 4
    for (int first = 0; first < kColumnsAtOnce; first += kOutputs) {
      PairSum<Multiply, kParts> sums[kOutputs * kChannels];
      for (auto& sum : sums) sum.Start(bias);
      const uint32_t* taps[kOutputs];
      for (int i = 0; i < kOutputs; ++i)
        taps[i] = pass.pairs + (pass.starts[x + first + i] - pass.first_pair) * kPairWords;
      const uint32_t* term = pass.weights + (x + first) * window_words;
      const uint32_t* const end = term + window_words;
      do {
        for (int i = 0; i < kOutputs; ++i) {
          WordVector weights[kParts];
          for (int p = 0; p < kParts; ++p)
            weights[p] = hn::Set(Words(), term[i * window_words + p]);
          for (ptrdiff_t c = 0; c < kChannels; ++c)
            sums[i * kChannels + c].Add(taps[i] + c * kFloats, weights);
          taps[i] += kPairWords;
        }
      } while ((term += kParts) != end);
      for (int i = 0; i < kOutputs * kChannels; ++i)
        values[first * kChannels + i] = sums[i].Finish(pass.shift);
    }
    // Four values, which are `step` apart in `values`.
    const auto store = [&](const IntVector* four, ptrdiff_t step, uint32_t* out) HWY_ATTR {
      const WordVector bytes = SaturateBlocks(four[0], four[step], four[2 * step], four[3 * step]);
      StoreBlocks(EvenBytes(bytes), ptrdiff_t{2} * pass.pair_pitch, out);
      StoreBlocks(OddBytes(bytes), ptrdiff_t{2} * pass.pair_pitch, out + pass.pair_pitch);
    };
    if (pass.plane_pitch == 0) {
      for (ptrdiff_t i = 0; i < kChannels; ++i)
        store(values + 4 * i, 1, pass.out + x * kChannels + 4 * i);
    } else {
      for (ptrdiff_t c = 0; c < kChannels; ++c)
        store(values + c, kChannels, pass.out + c * pass.plane_pitch + x);
    }
  }
  prefetches = next;
}

template <typename Multiply, int kParts>
void SumColumnsOf(const ColumnSums& pass, RowPrefetches& prefetches) {
  (pass.channels == 1   ? SumColumnsLoop<Multiply, kParts, 1>
   : pass.channels == 2 ? SumColumnsLoop<Multiply, kParts, 2>
   : pass.channels == 3 ? SumColumnsLoop<Multiply, kParts, 3>
                        : SumColumnsLoop<Multiply, kParts, 4>)(pass, prefetches);
}

template <typename Multiply>
void SumColumns(const ColumnSums& pass, RowPrefetches& prefetches) {
  (pass.parts == 1 ? SumColumnsOf<Multiply, 1> : SumColumnsOf<Multiply, 2>)(pass, prefetches);
}

// kTerms is the window's, whose weights then stay in registers, or 0 for any number.
template <typename Multiply, int kParts, int kTerms>
void SumRowsLoop(const RowSums& arguments, int32_t first, int32_t count, uint8_t* out) {
  const RowSums pass = arguments;
  const uint32_t* kept_pairs[Max(kTerms, 1)];
  WordVector kept_weights[Max(kTerms, 1) * kParts];
  for (int t = 0; t < kTerms; ++t) kept_pairs[t] = pass.pairs[t];
  for (int i = 0; i < kTerms * kParts; ++i) kept_weights[i] = hn::Set(Words(), pass.weights[i]);
  const IntVector bias = hn::Set(Ints(), FixedBias(pass.shift));
  // Undoes the order of SaturateBlocks.
  const IntVector word = hn::Iota(Ints(), 0);
  constexpr int kBlockBits = std::countr_zero(kFloats / 4u);
  const auto in_order = hn::IndicesFromVec(
      Words(), hn::Add(hn::ShiftLeft<2>(hn::And(word, hn::Set(Ints(), kFloats / 4 - 1))),
                       hn::ShiftRight<kBlockBits>(word)));
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    PairSum<Multiply, kParts> sums[4];
    for (auto& sum : sums) sum.Start(bias);
    int32_t t = 0;
    do {
      WordVector weights[kParts];
      for (int p = 0; p < kParts; ++p) {
        weights[p] = kTerms > 0 ? kept_weights[t * kParts + p]
                                : hn::Set(Words(), pass.weights[t * kParts + p]);
      }
      const uint32_t* taps = (kTerms > 0 ? kept_pairs : pass.pairs)[t] + first + i;
      for (ptrdiff_t v = 0; v < 4; ++v) sums[v].Add(taps + v * kFloats, weights);
    } while (++t < (kTerms > 0 ? kTerms : pass.terms));
    WordVector bytes = SaturateBlocks(sums[0].Finish(pass.shift), sums[1].Finish(pass.shift),
                                      sums[2].Finish(pass.shift), sums[3].Finish(pass.shift));
    if constexpr (kFloats > 4) bytes = hn::TableLookupLanes(bytes, in_order);
    PrefetchBeyond(out + i);
    StoreUpTo(hn::BitCast(Bytes(), bytes), Bytes(), static_cast<int32_t>(count - i), out + i);
  }
}

template <typename Multiply, int kParts>
void SumRowsOf(const RowSums& pass, int32_t first, int32_t count, uint8_t* out) {
  (pass.terms == 2   ? SumRowsLoop<Multiply, kParts, 2>
   : pass.terms == 3 ? SumRowsLoop<Multiply, kParts, 3>
                     : SumRowsLoop<Multiply, kParts, 0>)(pass, first, count, out);
}

template <typename Multiply>
void SumRows(const RowSums& pass, int32_t first, int32_t count, uint8_t* out) {
  (pass.parts == 1 ? SumRowsOf<Multiply, 1> : SumRowsOf<Multiply, 2>)(pass, first, count, out);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
