// OpenCV's horizontal pass over packed 8-bit pixels of three or four channels, without transposing.
//
// Each 16-byte block of a vector makes one output pixel, with a 32-bit lane for each channel. It
// loads 16 bytes at its window, and a shuffle spreads one or two taps of each channel over the
// lanes.
//
//   load     [r0 g0 b0 r1 g1 b1 r2 g2 b2 ...]
//   shuffle  [r0 0 r1 0 | g0 0 g1 0 | b0 0 b1 0 | 0 0 0 0] · (w0, w1) in each lane

#ifndef HWY_TARGET_INCLUDE
#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/resize/separable/vertical.h"

namespace twincv::internal::cpu {
namespace {

// A term is what one multiplication takes: one tap in floats, or two in fixed point.
struct PixelBlocks {
  SumType type;
  int channels;
  int32_t columns;
  int32_t terms;
  int32_t terms_in_load;
  // Whether a load's last byte is spare, and picked as the top of each float. That saves
  // converting.
  bool is_biased;
  const int32_t* offsets;   // For each vector of pixels and each of its loads, one for each block.
  const uint32_t* weights;  // For each vector of pixels, one for each term.
  alignas(kBlockBytes) uint8_t shuffles[kBlockBytes / 3][kBlockBytes];  // For each term of a load.
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/separable/horizontal_pixels_u8.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/resize/separable/sums-inl.h"
#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Closes the gap after each three lanes.
HWY_INLINE WordVector DropFourthLanes(WordVector v) {
  alignas(kVectorBytes) static constexpr int32_t kKept[kMaxLanes] = {0, 1, 2,  4,  5,  6,
                                                                     8, 9, 10, 12, 13, 14};
  if constexpr (kFloats == 4) return v;
  return hn::TableLookupLanes(v, hn::IndicesFromVec(Words(), hn::Load(Ints(), kKept)));
}

// A lane with this as its top byte, and a value as its lowest, is the float kBias + value.
constexpr uint8_t kBiasExponent = 0x4B;
constexpr float kBias = std::bit_cast<float>(uint32_t{kBiasExponent} << 24);

HWY_INLINE hn::Vec<Bytes> WithBiasExponent(hn::Vec<Bytes> blocks) {
  const Bytes d;
  const auto last = hn::Set(d, kBlockBytes - 1);
  return hn::IfThenElse(hn::Eq(hn::And(hn::Iota(d, 0), last), last), hn::Set(d, kBiasExponent),
                        blocks);
}

// The products of one term.
template <SumType kType, bool kBiased>
HWY_INLINE WordVector TermOf(hn::Vec<Bytes> bytes, hn::Vec<Bytes> picks, WordVector weights) {
  const Words d;
  const auto taps = hn::TableLookupBytesOr0(bytes, picks);
  if constexpr (kType != SumType::kFloat) {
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
    return Product<kType>(hn::BitCast(d, hn::ConvertTo(Floats(), hn::BitCast(Ints(), taps))),
                          weights);
  }
}

template <SumType kType, bool kBiased = false>
void SumBlocksLoop(PixelBlocks blocks, const uint8_t* const* row_list, ptrdiff_t ahead,
                   uint32_t* const* sum_list) {
  const Words d;
  const uint8_t* rows[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) rows[r] = row_list[r];
  const uint32_t* weights = blocks.weights;
  const int32_t* offsets = blocks.offsets;
  for (ptrdiff_t x = 0; x < blocks.columns; x += kFloats / 4) {
    WordVector totals[kRowsAtOnce];
    for (WordVector& total : totals) total = hn::Zero(d);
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
          totals[r] =
              Plus<kType>(totals[r], TermOf<kType, kBiased>(bytes[r], picks, hn::Load(d, weights)));
        }
        weights += kFloats;
      } while (++shuffle != end);
    } while ((left -= blocks.terms_in_load) > 0);
    for (int r = 0; r < kRowsAtOnce; ++r) {
      hn::StoreU(blocks.channels == 3 ? DropFourthLanes(totals[r]) : totals[r], d,
                 sum_list[r] + x * blocks.channels);
    }
  }
}

void SumBlocks(const PixelBlocks& blocks, const uint8_t* const* rows, ptrdiff_t ahead,
               uint32_t* const* sums) {
  (blocks.is_biased ? SumBlocksLoop<SumType::kFloat, true>
   : blocks.type == SumType::kFloat
       ? SumBlocksLoop<SumType::kFloat>
       : SumBlocksLoop<SumType::kNarrowInt>)(blocks, rows, ahead, sums);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

int TapsInTerm(SumType type) { return type == SumType::kFloat ? 1 : 2; }

int32_t LoadsOf(const PixelBlocks& blocks) {
  return DivideRoundingUp(blocks.terms, blocks.terms_in_load);
}

// The offset of one of a window's loads, in bytes from the window's start.
int32_t LoadOffset(const PixelBlocks& blocks, int32_t step, int32_t load) {
  return load * blocks.terms_in_load * TapsInTerm(blocks.type) * step;
}

// Everything but the offsets and the weights.
PixelBlocks MakeLayout(const ResizeJob& job, SumType type, int32_t taps) {
  const Reader& reader = job.reader;
  const int step = reader.components[0].step;
  const int taps_in_term = TapsInTerm(type);
  PixelBlocks blocks = {};
  blocks.type = type;
  blocks.channels = reader.channels;
  blocks.terms = DivideRoundingUp(taps, taps_in_term);
  blocks.terms_in_load = kBlockBytes / step / taps_in_term;
  blocks.is_biased = type == SumType::kFloat && blocks.terms_in_load * step < kBlockBytes;

  std::memset(blocks.shuffles, 0x80, sizeof(blocks.shuffles));
  for (int tap = 0; tap < blocks.terms_in_load * taps_in_term; ++tap) {
    for (int c = 0; c < reader.channels; ++c) {
      if (blocks.is_biased) blocks.shuffles[tap][4 * c + 3] = kBlockBytes - 1;
      blocks.shuffles[tap / taps_in_term][4 * c + 2 * (tap % taps_in_term)] = static_cast<uint8_t>(
          tap * step + reader.components[reader.output_channel_from[c]].offset);
    }
  }
  return blocks;
}

// The windows in [begin, end), with their offsets counted from byte `start`. The last window is
// repeated to fill its vector.
PixelBlocks WithWindows(PixelBlocks blocks, const WindowTable& windows, int32_t begin, int32_t end,
                        int32_t step, int32_t start, int vector_lanes, Arena& arena) {
  const int in_vector = vector_lanes / 4;
  const int32_t pixels = DivideRoundingUp(end - begin, in_vector) * in_vector;
  const int32_t vectors = blocks.terms;
  const int32_t loads = LoadsOf(blocks);
  auto* offsets = reinterpret_cast<int32_t*>(arena.Take(4 * pixels * loads));
  auto* weights = reinterpret_cast<uint32_t*>(arena.Take(pixels * vectors * kBlockBytes));
  for (int32_t i = 0; i < pixels; ++i) {
    const int32_t x = Min(begin + i, end - 1);
    for (int32_t load = 0; load < loads; ++load) {
      offsets[(i / in_vector * loads + load) * in_vector + i % in_vector] =
          windows.reaches[x].first * step + LoadOffset(blocks, step, load) - start;
    }
    const auto weight = [&](int32_t tap) {
      return tap < windows.stride ? windows.weights[x * windows.stride + tap] : 0;
    };
    uint32_t* block =
        weights + ptrdiff_t{i / in_vector} * vectors * vector_lanes + ptrdiff_t{i % in_vector} * 4;
    for (int32_t v = 0; v < vectors; ++v, block += vector_lanes) {
      std::fill_n(block, 4,
                  blocks.type == SumType::kFloat
                      ? weight(v)
                      : (weight(2 * v) & 0xFFFF) | weight(2 * v + 1) << 16);
    }
  }
  blocks.columns = end - begin;
  blocks.offsets = offsets;
  blocks.weights = weights;
  return blocks;
}

// The windows of one strip. The loads of the last ones would pass the row's end, so those take a
// copy of its tail.
struct BlockPlan {
  PixelBlocks body;
  PixelBlocks tail;
  int32_t tail_start;  // In the row's bytes.
  int32_t tail_bytes;
};

struct Scratch {
  static constexpr int32_t kPixels = kStripValues / 3 + 2 * kMaxLanes;

  TableCache<ColumnKey, BlockPlan, (kMaxBlockTaps + 1) * (kBlockBytes + 1) * kPixels> plans;
  uint8_t tails[kRowsAtOnce][2 * (kMaxBlockTaps * kMaxChannels + kBlockBytes)];
};

BlockPlan BuildPlan(const Strip& strip, SumType type, Arena& arena) {
  const ResizeJob& job = strip.job;
  const WindowTable& windows = strip.horizontal;
  const int32_t row_bytes = job.source.row_bytes[0];
  const int vector_lanes = strip.workspace.simd.lanes;
  const PixelBlocks layout = MakeLayout(job, type, windows.stride);
  const int32_t step = job.reader.components[0].step;
  const int32_t loaded = LoadOffset(layout, step, LoadsOf(layout) - 1) + kBlockBytes;
  int32_t body = windows.count;
  while (body > 0 && windows.reaches[body - 1].first * step + loaded > row_bytes) --body;
  const int32_t start = body < windows.count ? windows.reaches[body].first * step : 0;
  return {WithWindows(layout, windows, 0, body, step, 0, vector_lanes, arena),
          WithWindows(layout, windows, body, windows.count, step, start, vector_lanes, arena),
          start, row_bytes - start};
}

class PixelPass final : public HorizontalPass {
 public:
  explicit PixelPass(const Strip& strip)
      : HorizontalPass(strip, true, kRowsAtOnce),
        strip_(strip),
        scratch_(strip.workspace.Get<Scratch>()),
        ahead_(strip.NextGroup()) {
    const SumType type = SumTypeOf(strip.job, strip.columns, true);
    const ColumnKey key(strip.job, strip.columns, static_cast<int>(type));
    plan_ = &scratch_.plans.Get(key, [&](Arena& arena) { return BuildPlan(strip, type, arena); });
  }

  void Sum(const int32_t* source_rows, uint32_t* const* sums) override {
    const auto sum_blocks = TWINCV_DISPATCH(strip_.workspace.simd, SumBlocks);
    const uint8_t* rows[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r)
      rows[r] = strip_.job.source.Row(strip_.job.reader.components[0], source_rows[r]);
    sum_blocks(plan_->body, rows, ahead_, sums);
    if (plan_->tail.columns == 0) return;
    uint32_t* rest[kRowsAtOnce];
    for (int r = 0; r < kRowsAtOnce; ++r) {
      std::memcpy(scratch_.tails[r], rows[r] + plan_->tail_start, plan_->tail_bytes);
      rows[r] = scratch_.tails[r];
      rest[r] = sums[r] + ptrdiff_t{plan_->body.columns} * plan_->body.channels;
    }
    sum_blocks(plan_->tail, rows, 0, rest);
  }

 private:
  const Strip& strip_;
  Scratch& scratch_;
  const ptrdiff_t ahead_;
  const BlockPlan* plan_;
};

void RunStrip(const Strip& strip) {
  PixelPass pass(strip);
  SumVertically(strip, pass);
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  return HasWindows(job) && !job.RoundsEachPass() && job.column_shift == 0 &&
         job.reader.depth == DataType::kU8 && job.reader.IsPacked() && job.reader.channels >= 3 &&
         MaxTaps(job.columns) <= kMaxBlockTaps;
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  ForEachStrip({.run = RunStrip}, job, writer, workspace);
}

}  // namespace

extern const ResizeKernel kHorizontalPixelsU8 = {
    .name = "cpu/resize/separable/horizontal_pixels_u8",
    .can_run = CanRun,
    .reserve = ReserveSeparable<Scratch>,
    .run = Run};

}  // namespace twincv::internal::cpu
#endif
