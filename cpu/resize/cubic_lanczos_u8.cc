// OpenCV's cubic and Lanczos resizes of packed 8-bit pixels, with 16-bit multiplications alone.
//
// These filters round only once, after both passes, so a horizontal sum needs about 20 bits. It is
// kept as two int16: the sum of the weights' high parts less kHighBias, and that of their low
// parts. The vertical pass then weighs both with one pairwise multiply-add. Neighbouring taps
// differ in sign, so no pair of products saturates.

#ifndef HWY_TARGET_INCLUDE
#include <algorithm>
#include <cstring>

#include "cpu/resize/byte_weights.h"
#include "cpu/resize/kernels.h"
#include "cpu/resize/table_cache.h"

namespace twincv::internal::cpu {
namespace {

// A ColumnBlend for each two of a filter's four or eight taps.
struct TapPairs {
  int pairs = 0;
  int32_t values = 0;
  ColumnBlend blends[kMaxFilterTaps / 2];
};

}  // namespace

}  // namespace twincv::internal::cpu

#define HWY_TARGET_INCLUDE "cpu/resize/cubic_lanczos_u8.cc"
#endif
#include "cpu/simd/for_each_target.h"

#include "cpu/simd/gather-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twincv::internal::cpu::HWY_NAMESPACE {
namespace {

// Mid-grey, which centres the overshoots in an int16.
constexpr int32_t kHighBias = 255 * (kWeightOne >> kColumnShift) / 2;

template <int kLayers, int kPairs>
void SumPairsLoop(TapPairs table, const uint8_t* const* row_list, uint32_t* const* sums) {
  const Shorts d;
  const hn::ScalableTag<int8_t> weights;
  const uint8_t* const rows[2] = {row_list[0], row_list[1]};
  int16_t* const halves[2] = {reinterpret_cast<int16_t*>(sums[0]),
                              reinterpret_cast<int16_t*>(sums[1])};
  for (size_t i = 0; i < static_cast<size_t>(table.blends[0].pairs.bytes); i += kBytes) {
    hn::Vec<Shorts> high[2] = {hn::Set(d, -kHighBias), hn::Set(d, -kHighBias)};
    hn::Vec<Shorts> low[2] = {hn::Zero(d), hn::Zero(d)};
    for (int pair = 0; pair < kPairs; ++pair) {
      const ColumnBlend& blend = table.blends[pair];
      hn::Vec<Bytes> bytes[2];
      GatherVectors<kLayers, 2>(blend.pairs, i, rows, bytes);
      for (int r = 0; r < 2; ++r) {
        high[r] = hn::Add(
            high[r], hn::SatWidenMulPairwiseAdd(d, bytes[r], hn::Load(weights, blend.high + i)));
        low[r] = hn::Add(low[r],
                         hn::SatWidenMulPairwiseAdd(d, bytes[r], hn::Load(weights, blend.low + i)));
      }
    }
    for (int r = 0; r < 2; ++r) {
      hn::Store(hn::InterleaveLower(d, high[r], low[r]), d, halves[r] + i);
      hn::Store(hn::InterleaveUpper(d, high[r], low[r]), d, halves[r] + i + kBytes / 2);
    }
  }
}

// The horizontal pass of two rows.
void SumPairs(const TapPairs& table, const uint8_t* const* rows, uint32_t* const* sums) {
  bool one_layer = true;
  for (int pair = 0; pair < table.pairs; ++pair)
    one_layer = one_layer && table.blends[pair].pairs.layers == 1;
  if (table.pairs == 2)
    return (one_layer ? SumPairsLoop<1, 2> : SumPairsLoop<0, 2>)(table, rows, sums);
  (one_layer ? SumPairsLoop<1, 4> : SumPairsLoop<0, 4>)(table, rows, sums);
}

// The weights are negated, because kWeightOne << kColumnShift fits an int16 only as a negative.
template <int kTaps>
void SumSplitRowsLoop(const uint32_t* const* row_list, const int32_t* weights, int32_t count,
                      uint8_t* out) {
  constexpr int kShift = 2 * kWeightBits;
  const Shorts d;
  const int16_t* rows[kTaps];
  hn::Vec<Shorts> factors[kTaps];
  int32_t start = 1 << (kShift - 1);
  for (int tap = 0; tap < kTaps; ++tap) {
    rows[tap] = reinterpret_cast<const int16_t*>(row_list[tap]);
    factors[tap] =
        hn::OddEven(hn::Set(d, -weights[tap]), hn::Set(d, -weights[tap] * (1 << kColumnShift)));
    start += weights[tap] * (kHighBias << kColumnShift);
  }
  for (ptrdiff_t i = 0; i < count; i += kBytes) {
    PrefetchBeyond(out + i);
    hn::Vec<Ints> sums[4];
    for (ptrdiff_t v = 0; v < 4; ++v) {
      sums[v] = hn::Set(Ints(), start);
      for (int tap = 0; tap < kTaps; ++tap) {
        sums[v] = hn::Sub(
            sums[v], hn::WidenMulPairwiseAdd(Ints(), hn::Load(d, rows[tap] + 2 * (i + v * kFloats)),
                                             factors[tap]));
      }
      sums[v] = hn::ShiftRight<kShift>(sums[v]);
    }
    // Narrowing within blocks undoes the interleaving of SumPairs.
    StoreUpTo(hn::OrderedDemote2To(Bytes(), hn::ReorderDemote2To(d, sums[0], sums[1]),
                                   hn::ReorderDemote2To(d, sums[2], sums[3])),
              Bytes(), static_cast<int32_t>(count - i), out + i);
  }
}

// The vertical pass.
void SumSplitRows(const uint32_t* const* rows, const int32_t* weights, int taps, int32_t count,
                  uint8_t* out) {
  (taps == 4 ? SumSplitRowsLoop<4> : SumSplitRowsLoop<kMaxFilterTaps>)(rows, weights, count, out);
}

}  // namespace

}  // namespace twincv::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twincv::internal::cpu {
namespace {

struct Scratch {
  static constexpr int32_t kPairBytes = 2 * kStripValues;

  TableCache<ColumnKey, TapPairs,
             kMaxFilterTaps / 2 * (Gather::MaxBytes(kPairBytes) + 2 * kPairBytes)>
      tables;
  int32_t offsets[kPairBytes];
  alignas(kVectorBytes) uint8_t short_rows[2][kBlockBytes];
  // An odd number of cache lines, so that rows do not compete for the same sets of a cache.
  alignas(kVectorBytes) uint32_t ring[kMaxFilterTaps + 1][kStripValues + kMaxLanes];
  alignas(kVectorBytes) uint8_t sampled[kStripValues + kSlackBytes];
};

// Beyond an edge, taps repeat its pixel. Folding them would give weights too large for the kernels.
template <typename F>
TapPairs BuildPairs(const ColumnKey& key, int32_t* offsets, Arena& arena) {
  const Reader& reader = key.reader;
  const int channels = reader.channels;
  const int32_t columns = key.columns.end - key.columns.begin;

  TapPairs table = {F::kTaps / 2, columns * channels, {}};
  for (int pair = 0; pair < table.pairs; ++pair) {
    const int32_t bytes = RoundUpToVector(2 * table.values);
    auto* high = reinterpret_cast<int8_t*>(arena.Take(bytes));
    auto* low = reinterpret_cast<int8_t*>(arena.Take(bytes));
    int32_t count = 0;
    for (int32_t x = 0; x < columns; ++x) {
      const FixedTaps<F> taps(key.columns, key.columns.begin + x);
      for (int c = 0; c < channels; ++c) {
        for (int tap = 2 * pair; tap < 2 * pair + 2; ++tap, ++count) {
          offsets[count] = reader.components[reader.output_channel_from[c]].Column(taps.index[tap]);
          SplitWeight(taps.weight[tap], high[count], low[count]);
        }
      }
    }
    std::fill(high + count, high + bytes, 0);
    std::fill(low + count, low + bytes, 0);
    table.blends[pair] = {BuildGather(offsets, count, key.row_bytes[0], arena), high, low};
  }
  return table;
}

template <typename F>
void SumStrip(const Simd& simd, const ResizeJob& job, const Axis& columns, RowWriter& writer,
              Scratch& scratch) {
  const ColumnKey key(job, columns, F::kTaps);
  const TapPairs& table = scratch.tables.Get(
      key, [&](Arena& arena) { return BuildPairs<F>(key, scratch.offsets, arena); });
  const Component plane = job.reader.components[0];
  const bool interleaved = job.reader.channels > 1;
  const int32_t last_row = job.rows.source_begin + job.rows.source_length - 1;
  const auto ring = [&](int32_t row) { return scratch.ring[row % (F::kTaps + 1)]; };
  int32_t summed = -1;  // The last source row in the ring.
  for (int32_t y = job.rows.begin; y < job.rows.end; ++y) {
    const FixedTaps<F> taps(job.rows, y);
    const uint32_t* rows[F::kTaps];
    for (int tap = 0; tap < F::kTaps; ++tap) {
      const int32_t index = taps.index[tap];
      rows[tap] = ring(index);
      if (index <= summed) continue;
      summed = index + 1;
      const uint8_t* sources[2];
      for (int r = 0; r < 2; ++r) {
        sources[r] = job.source.Row(plane, Min(index + r, last_row));
        if (key.row_bytes[0] < kBlockBytes)
          sources[r] = static_cast<uint8_t*>(
              std::memcpy(scratch.short_rows[r], sources[r], key.row_bytes[0]));
      }
      uint32_t* const sums[2] = {ring(index), ring(index + 1)};
      TWINCV_DISPATCH(simd, SumPairs)(table, sources, sums);
    }
    uint8_t* in_place = writer.InPlace(interleaved, columns.begin, y);
    TWINCV_DISPATCH(simd, SumSplitRows)(rows, taps.weight, F::kTaps, table.values,
                                        in_place != nullptr ? in_place : scratch.sampled);
    if (in_place == nullptr)
      writer.Write({DataType::kU8, interleaved, {scratch.sampled}}, columns.begin, y,
                   columns.end - columns.begin);
  }
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  return job.arithmetic == Arithmetic::kFixed && job.column_shift == 0 && job.reader.IsPacked();
}

bool IsFaster(const ResizeCase& which) {
  return which.job.reader.channels < 3 || which.job.columns.step <= kCubicColourStep;
}

void Run(const ResizeJob& job, RowWriter& writer, Workspace& workspace) {
  const int32_t strip = Min(kStripValues / job.reader.channels, kStripColumns);
  // An unchanged axis samples at whole pixels, where every filter has one weight.
  const Axis& changed = job.columns.sampling == Sampling::kUnchanged ? job.rows : job.columns;
  VisitFilter(changed.sampling, [&]<typename F>(F) {
    if constexpr (F::kTaps > 2) {
      for (int32_t left = job.columns.begin; left < job.columns.end; left += strip) {
        SumStrip<F>(workspace.simd, job, job.columns.Within(left, left + strip), writer,
                    workspace.Get<Scratch>());
      }
    }
  });
}

}  // namespace

extern const ResizeKernel kCubicLanczosU8 = {.name = "cpu/resize/cubic_lanczos_u8",
                                             .can_run = CanRun,
                                             .is_faster = IsFaster,
                                             .reserve = Reserve<Scratch>,
                                             .run = Run};

}  // namespace twincv::internal::cpu
#endif
