// Each 16-byte block of a vector is loaded from another row. A shuffle sorts it into four words,
// each with four pixels of one channel, and transposing 4x4 words then gives each lane a row.
//
//   packed  [r0 g0 b0 r1 g1 b1 r2 g2 b2 r3 g3 b3 ...]  ->  [r0 r2 r1 r3 | g0 g2 g1 g3 | b0 ... ]
//
// In that order, the even bytes of a word are the first pair of columns, and the odd bytes the
// second. The rows of a block's lanes have the same order, which SumColumns needs for its pairs.

#ifndef HWY_TARGET_INCLUDE
#include "cpu/resize/antialiased/transpose.h"

#define HWY_TARGET_INCLUDE "cpu/resize/antialiased/transpose.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

constexpr int kEvenThenOdd[4] = {0, 2, 1, 3};

// Block b comes from rows[4 * b].
template <class D>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const uint8_t* const* rows, ptrdiff_t offset) {
  constexpr size_t kBlocks = hn::MaxLanes(D()) / kBlockBytes;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, rows[0] + offset);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  } else if constexpr (kBlocks == 4) {
    // A masked broadcast from memory leaves the shuffle port free.
    hn::Vec<D> blocks = hn::LoadDup128(d, rows[0] + offset);
    for (ptrdiff_t b = 1; b < 4; ++b) {
      blocks.raw =
          _mm512_mask_broadcast_i32x4(blocks.raw, static_cast<__mmask16>(0xF << 4 * b),
                                      hn::LoadU(hn::Full128<uint8_t>(), rows[4 * b] + offset).raw);
    }
    return blocks;
#endif
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBlocks(half, rows + 2 * kBlocks, offset),
                       LoadBlocks(half, rows, offset));
  }
}

// A load gives kWords words: channels of four pixels, or sixteen pixels of a plane.
template <int kWords>
void TransposeLoop(const GroupRows& group, int32_t x, int32_t count, ptrdiff_t pair_words,
                   uint32_t* HWY_RESTRICT pairs) {
  const bool is_plane = group.step == 1;
  HWY_ALIGN uint8_t places[kBlockBytes] = {};
  for (int i = 0; i < 4 * kWords; ++i) {
    places[i] = static_cast<uint8_t>(kEvenThenOdd[i % 4] * group.step +
                                     (is_plane ? i / 4 * 4 : group.offsets[i / 4]));
  }
  const ptrdiff_t word_pitch = is_plane ? 2 * pair_words : kFloats;
  const ptrdiff_t pixels = is_plane ? kBlockBytes : 4;
  const auto transpose = [&](ptrdiff_t offset, hn::Vec<Bytes> picks) HWY_ATTR {
    WordVector words[4];
    for (int lane = 0; lane < 4; ++lane) {
      const auto bytes = LoadBlocks(Bytes(), group.rows + kEvenThenOdd[lane], offset);
      words[lane] = hn::BitCast(Words(), hn::TableLookupBytes(bytes, picks));
    }
    TransposeBlocks(words);
    for (ptrdiff_t w = 0; w < kWords; ++w) {
      hn::Store(EvenBytes(words[w]), Words(), pairs + w * word_pitch);
      hn::Store(OddBytes(words[w]), Words(), pairs + w * word_pitch + pair_words);
    }
    pairs += pixels / 2 * pair_words;
  };
  const auto picks = hn::LoadDup128(Bytes(), places);
  const ptrdiff_t advance = pixels * group.step;
  const ptrdiff_t end = ptrdiff_t{x + count} * group.step;
  const ptrdiff_t last = group.row_bytes - kBlockBytes;
  ptrdiff_t offset = ptrdiff_t{x} * group.step;
  for (const ptrdiff_t whole = Min(end, last + 1); offset < whole; offset += advance)
    transpose(offset, picks);
  // At the end of the rows, the loads start further left.
  for (; offset < Min<ptrdiff_t>(end, group.row_bytes); offset += advance) {
    const auto moved = hn::Add(picks, hn::Set(Bytes(), static_cast<uint8_t>(offset - last)));
    transpose(last, hn::And(moved, hn::Set(Bytes(), kBlockBytes - 1)));
  }
}

void Transpose(const GroupRows& group, int32_t x, int32_t count, int channels, uint32_t* pairs) {
  const int words = group.step == 1 ? 4 : group.channels;
  (words == 1   ? TransposeLoop<1>
   : words == 2 ? TransposeLoop<2>
   : words == 3 ? TransposeLoop<3>
                : TransposeLoop<4>)(group, x, count, ptrdiff_t{channels} * kFloats, pairs);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {

void TransposeToPairs(const Simd& simd, const GroupRows& group, int32_t x, int32_t count,
                      int channels, uint32_t* pairs) {
  TWINCV_DISPATCH(simd, Transpose)(group, x, count, channels, pairs);
}

}  // namespace twincv::internal::cpu
#endif
