#include "cpu/pixel_blocks.h"

#include <algorithm>
#include <cstring>

namespace twincv::internal::cpu {
namespace {

int TapsInTerm(Lanes lanes) { return lanes == Lanes::kFloat ? 1 : 2; }

int32_t LoadsOf(const PixelBlocks& blocks) {
  return DivideRoundingUp(blocks.terms, blocks.terms_in_load);
}

// From a window's start.
int32_t LoadOffset(const PixelBlocks& blocks, int32_t step, int32_t load) {
  return load * blocks.terms_in_load * TapsInTerm(blocks.lanes) * step;
}

// All but the windows.
PixelBlocks MakeLayout(const ResizeJob& job, Lanes lanes, int32_t taps) {
  const Reader& reader = job.reader;
  const int step = reader.components[0].step;
  const int taps_in_term = TapsInTerm(lanes);
  PixelBlocks blocks = {};
  blocks.lanes = lanes;
  blocks.channels = reader.channels;
  blocks.shift = job.column_shift;
  blocks.terms = DivideRoundingUp(taps, taps_in_term);
  blocks.terms_in_load = kBlockBytes / step / taps_in_term;
  blocks.is_biased = lanes == Lanes::kFloat && blocks.terms_in_load * step < kBlockBytes;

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

// The windows in [begin, end), with their offsets counted from byte `start`. The last fills up its
// vector.
PixelBlocks WithWindows(PixelBlocks blocks, const WindowTable& windows, int32_t begin, int32_t end,
                        int32_t step, int32_t start, int vector_lanes, Arena& arena) {
  const int in_vector = vector_lanes / 4;
  const int32_t pixels = DivideRoundingUp(end - begin, in_vector) * in_vector;
  const int32_t vectors = blocks.terms * (blocks.lanes == Lanes::kInt ? 2 : 1);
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
    const auto pair = [&](int32_t term, int shift, uint32_t mask) {
      return (weight(2 * term) >> shift & mask) | (weight(2 * term + 1) >> shift & mask) << 16;
    };
    uint32_t* block =
        weights + ptrdiff_t{i / in_vector} * vectors * vector_lanes + ptrdiff_t{i % in_vector} * 4;
    for (int32_t v = 0; v < vectors; ++v, block += vector_lanes) {
      std::fill_n(block, 4,
                  blocks.lanes == Lanes::kFloat       ? weight(v)
                  : blocks.lanes == Lanes::kNarrowInt ? pair(v, 0, 0xFFFF)
                  : v % 2 == 0 ? pair(v / 2, 0, (1 << PixelBlocks::kLowBits) - 1)
                               : pair(v / 2, PixelBlocks::kLowBits, 0xFFFF));
    }
  }
  blocks.columns = end - begin;
  blocks.offsets = offsets;
  blocks.weights = weights;
  return blocks;
}

}  // namespace

const BlockPlan& BlockPlans::Get(const ResizeJob& job, const Axis& columns,
                                 const WindowTable& windows, Lanes lanes, int vector_lanes) {
  const Key key = {job.reader, columns, job.source.row_bytes[0], lanes, job.column_shift};
  return cache_.Get(key, [&](Arena& arena) -> BlockPlan {
    const PixelBlocks layout = MakeLayout(job, lanes, windows.stride);
    const int32_t step = job.reader.components[0].step;
    const int32_t loaded = LoadOffset(layout, step, LoadsOf(layout) - 1) + kBlockBytes;
    int32_t body = windows.count;
    while (body > 0 && windows.reaches[body - 1].first * step + loaded > key.row_bytes) --body;
    const int32_t start = body < windows.count ? windows.reaches[body].first * step : 0;
    return {WithWindows(layout, windows, 0, body, step, 0, vector_lanes, arena),
            WithWindows(layout, windows, body, windows.count, step, start, vector_lanes, arena),
            start, key.row_bytes - start};
  });
}

void BlockPlans::Sum(const RowKernels& kernels, const BlockPlan& plan, const uint8_t* const* rows,
                     ptrdiff_t ahead, uint32_t* const* sums) {
  kernels.sum_blocks(plan.body, rows, ahead, sums);
  if (plan.tail.columns == 0) return;
  const uint8_t* tails[kRowsAtOnce];
  uint32_t* rest[kRowsAtOnce];
  for (int r = 0; r < kRowsAtOnce; ++r) {
    std::memcpy(tails_[r], rows[r] + plan.tail_start, plan.tail_bytes);
    tails[r] = tails_[r];
    rest[r] = sums[r] + ptrdiff_t{plan.body.columns} * plan.body.channels;
  }
  kernels.sum_blocks(plan.tail, tails, 0, rest);
}

}  // namespace twincv::internal::cpu
