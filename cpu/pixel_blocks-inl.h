// The sums across of common/sampler.h, with a block of a vector for each pixel.

#if defined(TWINCV_CPU_PIXEL_BLOCKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#undef TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#else
#define TWINCV_CPU_PIXEL_BLOCKS_INL_H_
#endif

#include <bit>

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

// With this above it, a byte is a float of kBias more than its value.
inline constexpr uint8_t kBiasExponent = 0x4B;
inline constexpr float kBias = std::bit_cast<float>(uint32_t{kBiasExponent} << 24);

HWY_INLINE hn::Vec<Bytes> WithBiasExponent(hn::Vec<Bytes> blocks) {
  const Bytes d;
  const auto last = hn::Set(d, kBlockBytes - 1);
  return hn::IfThenElse(hn::Eq(hn::And(hn::Iota(d, 0), last), last), hn::Set(d, kBiasExponent),
                        blocks);
}

// The products of one term.
template <Lanes kLanes, bool kBiased>
HWY_INLINE WordVector TermOf(hn::Vec<Bytes> bytes, hn::Vec<Bytes> picks, WordVector weights) {
  const Words d;
  const auto taps = hn::TableLookupBytesOr0(bytes, picks);
  if constexpr (kLanes != Lanes::kFloat) {
    return hn::BitCast(d, hn::WidenMulPairwiseAdd(Ints(), hn::BitCast(Shorts(), taps),
                                                  hn::BitCast(Shorts(), weights)));
  } else if constexpr (kBiased) {
    // The bias is a power of two, so its product is exact, and only the byte's own rounds.
    const auto values = hn::BitCast(Floats(), taps);
    const auto weight = hn::BitCast(Floats(), weights);
    const auto bias = hn::Set(Floats(), kBias);
    return hn::BitCast(d, HWY_NATIVE_FMA ? hn::MulSub(values, weight, hn::Mul(bias, weight))
                                         : hn::Mul(hn::Sub(values, bias), weight));
  } else {
    return Product<kLanes>(hn::BitCast(d, hn::ConvertTo(Floats(), hn::BitCast(Ints(), taps))),
                           weights);
  }
}

template <Lanes kLanes, bool kBiased = false>
void SumBlocksLoop(PixelBlocks blocks, const uint8_t* const* row_list, ptrdiff_t ahead,
                   uint32_t* const* sum_list) {
  constexpr int kParts = kLanes == Lanes::kInt ? 2 : 1;
  const Words d;
  const uint8_t* rows[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) rows[r] = row_list[r];
  const uint32_t* weights = blocks.weights;
  const int32_t* offsets = blocks.offsets;
  for (ptrdiff_t x = 0; x < blocks.columns; x += kFloats / 4) {
    WordVector totals[kParts][kRowsAtOnce];
    for (int i = 0; i < kParts * kRowsAtOnce; ++i)
      totals[i / kRowsAtOnce][i % kRowsAtOnce] = hn::Zero(d);
    for (const uint8_t* row : rows) PrefetchLine(row + *offsets, ahead);
    int32_t left = blocks.terms;
    do {
      hn::Vec<Bytes> bytes[kRowsAtOnce];
      for (int r = 0; r < kRowsAtOnce; ++r) {
        bytes[r] = LoadWindows(Bytes(), rows[r], offsets);
        if constexpr (kBiased) bytes[r] = WithBiasExponent(bytes[r]);
      }
      offsets += kFloats / 4;
      const auto* shuffle = blocks.shuffles;
      const auto* end = shuffle + Min<ptrdiff_t>(left, blocks.terms_in_load);
      do {
        const auto picks = hn::LoadDup128(Bytes(), *shuffle);
        for (int r = 0; r < kRowsAtOnce; ++r) {
          for (ptrdiff_t part = 0; part < kParts; ++part) {
            totals[part][r] = Plus<kLanes>(
                totals[part][r],
                TermOf<kLanes, kBiased>(bytes[r], picks, hn::Load(d, weights + part * kFloats)));
          }
        }
        weights += ptrdiff_t{kParts} * kFloats;
      } while (++shuffle != end);
    } while ((left -= blocks.terms_in_load) > 0);
    for (int r = 0; r < kRowsAtOnce; ++r) {
      WordVector total = totals[0][r];
      if constexpr (kParts > 1)
        total = hn::Add(total, hn::ShiftLeft<PixelBlocks::kLowBits>(totals[1][r]));
      if (kLanes != Lanes::kFloat && blocks.shift != 0) total = RoundFixedSums(total, blocks.shift);
      hn::StoreU(blocks.channels == 3 ? DropFourthLanes(total) : total, d,
                 sum_list[r] + x * blocks.channels);
    }
  }
}

inline void SumBlocks(const PixelBlocks& blocks, const uint8_t* const* rows, ptrdiff_t ahead,
                      uint32_t* const* sums) {
  (blocks.is_biased                ? SumBlocksLoop<Lanes::kFloat, true>
   : blocks.lanes == Lanes::kFloat ? SumBlocksLoop<Lanes::kFloat>
   : blocks.lanes == Lanes::kInt   ? SumBlocksLoop<Lanes::kInt>
                                   : SumBlocksLoop<Lanes::kNarrowInt>)(blocks, rows, ahead, sums);
}

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
