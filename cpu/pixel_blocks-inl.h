// The sums across of common/sampler.h, with a block of a vector for each pixel.

#if defined(TWINCV_CPU_PIXEL_BLOCKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#undef TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#else
#define TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#endif

#include "cpu/gather-inl.h"
#include "cpu/windows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {

// Closes the gap after each three lanes.
HWY_INLINE WordVector DropFourthLanes(WordVector v) {
  alignas(kVectorBytes) static constexpr int32_t kKept[kMaxLanes] = {0, 1, 2,  4,  5,  6,
                                                                     8, 9, 10, 12, 13, 14};
  if constexpr (kFloats == 4) return v;
  return hn::TableLookupLanes(v, hn::IndicesFromVec(Words(), hn::Load(Ints(), kKept)));
}

template <Lanes kLanes>
void SumBlocksLoop(PixelBlocks blocks, const uint8_t* const* row_list, ptrdiff_t ahead,
                   uint32_t* const* sum_list) {
  constexpr Lanes kFactors = kLanes == Lanes::kFloat ? Lanes::kFloat : Lanes::kNarrowInt;
  constexpr int kParts = kLanes == Lanes::kInt ? 2 : 1;
  const Words d;
  const uint8_t* rows[kRowsAtOnce];
  uint32_t* sums[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) {
    rows[r] = row_list[r];
    sums[r] = sum_list[r];
  }
  const uint32_t* weights = blocks.weights;
  for (ptrdiff_t x = 0; x < blocks.columns; x += kFloats / 4) {
    WordVector totals[kParts][kRowsAtOnce];
    for (int i = 0; i < kParts * kRowsAtOnce; ++i)
      totals[i / kRowsAtOnce][i % kRowsAtOnce] = hn::Zero(d);
    for (ptrdiff_t left = blocks.terms, at = 0; left > 0;
         left -= blocks.terms_in_load, at += blocks.load_step) {
      hn::Vec<Bytes> bytes[kRowsAtOnce];
      for (int r = 0; r < kRowsAtOnce; ++r) {
        PrefetchLine(rows[r] + blocks.offsets[x], ahead);
        bytes[r] = LoadWindows(Bytes(), rows[r] + at, blocks.offsets + x);
      }
      const auto* shuffle = blocks.shuffles;
      const auto* end = shuffle + Min<ptrdiff_t>(left, blocks.terms_in_load);
      do {
        const auto picks = hn::LoadDup128(Bytes(), *shuffle);
        for (int r = 0; r < kRowsAtOnce; ++r) {
          const auto taps = hn::BitCast(Ints(), hn::TableLookupBytesOr0(bytes[r], picks));
          for (ptrdiff_t part = 0; part < kParts; ++part) {
            const auto weight = hn::Load(d, weights + part * kFloats);
            totals[part][r] = Plus<kFactors>(
                totals[part][r],
                kLanes == Lanes::kFloat
                    ? Product<Lanes::kFloat>(hn::BitCast(d, hn::ConvertTo(Floats(), taps)), weight)
                    : hn::BitCast(d, hn::WidenMulPairwiseAdd(Ints(), hn::BitCast(Shorts(), taps),
                                                             hn::BitCast(Shorts(), weight))));
          }
        }
        weights += ptrdiff_t{kParts} * kFloats;
      } while (++shuffle != end);
    }
    for (int r = 0; r < kRowsAtOnce; ++r) {
      WordVector total = totals[0][r];
      if constexpr (kParts > 1)
        total = hn::Add(total, hn::ShiftLeft<PixelBlocks::kLowBits>(totals[1][r]));
      if (kLanes != Lanes::kFloat && blocks.shift != 0) total = RoundFixedSums(total, blocks.shift);
      hn::StoreU(blocks.channels == 3 ? DropFourthLanes(total) : total, d,
                 sums[r] + x * blocks.channels);
    }
  }
}

inline void SumBlocks(const PixelBlocks& blocks, const uint8_t* const* rows, ptrdiff_t ahead,
                      uint32_t* const* sums) {
  (blocks.lanes == Lanes::kFloat ? SumBlocksLoop<Lanes::kFloat>
   : blocks.lanes == Lanes::kInt ? SumBlocksLoop<Lanes::kInt>
                                 : SumBlocksLoop<Lanes::kNarrowInt>)(blocks, rows, ahead, sums);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
