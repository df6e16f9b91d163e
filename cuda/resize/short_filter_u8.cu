// A resize of packed 8-bit pixels with up to eight taps each way.
//
// A thread goes down one column of the output. It sums each source row across its window, and keeps
// the last few sums in a ring of registers. Whenever a vertical window is complete, it sums the
// ring and puts the pixel in a shared-memory tile.

#include <cstdint>

#include "common/math/window_sum.h"
#include "cuda/device/instructions.cuh"
#include "cuda/device/lanes.cuh"
#include "cuda/resize/padding.cuh"
#include "cuda/resize/short_window.cuh"

namespace twincv::internal::cuda {
namespace {

// A window's bytes in one row. What lies past the window has no weight.
template <int kStep, int kTaps>
struct WindowBytes {
  static constexpr int kWords = kTaps * kStep / 4;
  uint32_t words[kWords];

  __device__ uint32_t operator[](int i) const { return i < kWords ? words[i] : 0; }
};

// The source rows that one tile needs, in order, and its windows over that list.
template <typename Sum, int kTaps>
struct RowPlan {
  RowWindow<Sum, kTaps> windows[kMaxTileRows + 1];    // A row of padding has one that never ends.
  int32_t sources[kMaxTileRows * kTaps + kWarpSize];  // The last is repeated, for prefetches.
  int32_t count;
};

// A warp calls this. Source rows take turns in kRing registers, and weights are turned to match.
template <int kRing, typename Sum, int kTaps>
__device__ __forceinline__ void PlanRows(const Axis& axis, int32_t top, int32_t end,
                                         RowPlan<Sum, kTaps>& plan) {
  const int lane = threadIdx.x % kWarpSize;
  const bool sampled = top + lane < end && axis.Samples(top + lane);
  Sum weights[kTaps];
  const Reach reach = sampled ? FindWindow<kTaps>(axis, top + lane, weights) : Reach{};
  const int32_t above = __shfl_up_sync(kAllLanes, reach.end, 1);
  const int32_t fresh = sampled ? reach.end - Max(reach.first, lane == 0 ? 0 : above) : 0;
  const int32_t listed = SumUpToLane(fresh);
  for (int32_t i = 1; i <= fresh; ++i) plan.sources[listed - i] = reach.end - i;
  const int last = 31 - __clz(__ballot_sync(kAllLanes, sampled) | 1);
  const int32_t count = __shfl_sync(kAllLanes, listed, last);
  plan.sources[count + lane] = __shfl_sync(kAllLanes, reach.end, last) - 1;

  constexpr Reach kNever = {INT32_MAX, INT32_MAX};
  const uint32_t first = listed - reach.count();
  plan.windows[lane].reach = sampled ? Reach{static_cast<int32_t>(first), listed} : kNever;
#pragma unroll
  for (int tap = 0; sampled && tap < kTaps; ++tap)
    plan.windows[lane].weights[(first % kRing + tap) % kTaps] = weights[tap];
  if (lane > 0) return;
  plan.windows[kMaxTileRows].reach = kNever;
  plan.count = count;
}

// One thread's window in each of a plan's source rows. It loads a row ahead of its use.
template <int kStep, int kTaps>
class ColumnReader {
 public:
  using Bytes = WindowBytes<kStep, kTaps>;

  // Whole words are loaded only if they lie inside the view at every misalignment that a row has.
  __device__ ColumnReader(const Source& source, int64_t source_offset, Reach columns)
      : top_(source.planes[0] + source_offset + columns.first * kStep),
        pitch_(static_cast<int32_t>(source.pitches[0])),
        bytes_(columns.count() * kStep) {
    const bool in_phase = pitch_ % 4 == 0;
    const int32_t lead = in_phase ? reinterpret_cast<uintptr_t>(top_) % 4 : 3;
    const int32_t tail = in_phase ? -(lead + bytes_) & 3 : 3;
    const int32_t start = columns.first * kStep;
    in_words_ = start >= lead && start + bytes_ + tail <= source.row_bytes[0];
  }

  // How many rows have been taken.
  __device__ int32_t taken() const { return taken_; }

  __device__ void Start(const int32_t* sources) {
    sources_ = sources;
    taken_ = 0;
    Load<Bytes::kWords>();
  }

  // Neighbouring threads share cache lines, so each prefetches a different one of kRows rows.
  template <unsigned kRows>
  __device__ void Prefetch(int ahead = kPrefetchedRows) const {
    PrefetchLine(Row(taken_ + ahead + threadIdx.x % kRows));
  }

  template <int kWords = Bytes::kWords>
  __device__ Bytes Next() {
    Bytes bytes = {};
#pragma unroll
    for (int i = 0; i < kWords; ++i)
      bytes.words[i] = __funnelshift_r(loaded_[i], loaded_[i + 1], shift_);
    ++taken_;
    Load<kWords>();
    return bytes;
  }

 private:
  __device__ const uint8_t* Row(int32_t index) const {
    return RowAt(top_, sources_[index], pitch_);
  }

  // What lies past the window has no weight, so it may keep an earlier row's bytes.
  template <int kWords>
  __device__ void Load() {
    const uint8_t* first = Row(taken_);
    if (__builtin_expect(in_words_, 1)) {
      const auto address = reinterpret_cast<uintptr_t>(first);
      const auto* words = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3});
      const int32_t span = address % 4 + bytes_;
      shift_ = 8 * address;
#pragma unroll
      for (int i = 0; i <= kWords; ++i) {
        if (i == 0 || 4 * i < span) loaded_[i] = __ldg(words + i);
      }
    } else {
      // Pixels are loaded from the last to the first, and each shifts the earlier ones up.
#pragma unroll 1
      for (int32_t at = bytes_ - kStep; at >= 0; at -= kStep) {
        uint32_t pixel = 0;
#pragma unroll
        for (int c = 0; c < kStep; ++c)
          pixel |= uint32_t{__ldg(first + at + c)} << 8 * (4 - kStep + c);
#pragma unroll
        for (int i = kWords - 1; i >= 0; --i)
          loaded_[i] =
              __funnelshift_lc(i > 0 ? loaded_[Max(i - 1, 0)] : pixel, loaded_[i], 8 * kStep);
      }
    }
  }

  const uint8_t* top_;
  int32_t pitch_;
  int32_t bytes_;
  bool in_words_;
  const int32_t* sources_ = nullptr;
  int32_t taken_ = 0;
  uint32_t shift_ = 0;
  uint32_t loaded_[Bytes::kWords + 1] = {};
};

// A thread's position in the rows of a tile.
template <typename Sum, int kStep, int kTaps>
struct Cursor {
  ColumnReader<kStep, kTaps> source;
  TileSlots<kStep> slots;
  const RowWindow<Sum, kTaps>* window = nullptr;
  TileRow<Max(kStep, 3)>* out = nullptr;

  __device__ void Put(const Writer& writer, const Pixel& pixel) {
    slots.Store(writer, pixel, *out++);
    ++window;
  }
};

// Fixed point. Each two taps of a channel are one dot product with 16-bit weights, or two where the
// sums across are rounded, since Pillow's weights are longer.
template <int kStep, int kTaps>
class FixedColumn {
 public:
  using Sum = int32_t;
  static constexpr int kRing = kTaps;

  __device__ FixedColumn(const ImageJob& job, const Sum* weights)
      : column_shift_(job.column_shift), row_shift_(job.row_shift) {
#pragma unroll
    for (int j = 0; j < kTaps / 2; ++j) {
      const uint32_t low = __byte_perm(weights[2 * j], weights[2 * j + 1], 0x5410);
      low_[j] = column_shift_ > 0 ? low & (((1 << kSplit) - 1) * 0x10001) : low;
      high_[j] = __byte_perm(weights[2 * j] >> kSplit, weights[2 * j + 1] >> kSplit, 0x5410);
    }
  }

  __device__ __forceinline__ void Run(const ResizeLaunch& launch, Cursor<Sum, kStep, kTaps>& cursor,
                                      int32_t end) {
    column_shift_ > 0 ? Run<true>(launch, cursor, end) : Run<false>(launch, cursor, end);
  }

 private:
  static constexpr int kSplit = 11;

  template <bool kRounds>
  __device__ __forceinline__ void Run(const ResizeLaunch& launch, Cursor<Sum, kStep, kTaps>& cursor,
                                      int32_t end) {
    const int32_t column_bias = kRounds ? FixedBias(column_shift_) : 0;
    const int32_t row_bias = FixedBias(row_shift_);
    Sum ring[kRing][kStep] = {};
    int32_t window_end = cursor.window->reach.end;
#pragma unroll 1
    while (cursor.source.taken() < end) {
#pragma unroll
      for (int turn = 0; turn < kRing; ++turn) {
        if (turn % 4 == 0) cursor.source.template Prefetch<4>();
        const WindowBytes<kStep, kTaps> bytes = cursor.source.Next();
        Sum sums[kStep] = {};
        if constexpr (kRounds) Dot(high_, bytes, launch.max_taps, sums);
#pragma unroll
        for (Sum& sum : sums) sum = sum * (1 << kSplit) + column_bias;
        Dot(low_, bytes, launch.max_taps, sums);
#pragma unroll
        for (int c = 0; c < kStep; ++c)
          ring[turn][c] = kRounds ? PackBytes(sums[c] >> column_shift_) : sums[c];
#pragma unroll 1
        for (; window_end == cursor.source.taken(); window_end = cursor.window->reach.end) {
          Pixel pixel{};
#pragma unroll
          for (int c = 0; c < kStep; ++c) {
            Sum sum = row_bias;
#pragma unroll
            for (int tap = 0; tap < kTaps; ++tap) sum += ring[tap][c] * cursor.window->weights[tap];
            pixel.channel[c] = PackBytes(sum >> row_shift_);
          }
          cursor.Put(launch.writer, pixel);
        }
      }
    }
  }

  static __device__ void Dot(const uint32_t* weights, const WindowBytes<kStep, kTaps>& bytes,
                             int taps, Sum* sums) {
#pragma unroll
    for (int j = 0; j < kTaps / 2; ++j) {
      if (j == 3 && 2 * j >= taps) break;
      const int word = 2 * j * kStep / 4;
#pragma unroll
      for (int c = 0; c < kStep; c += 2) {
        const int first = 2 * j * kStep % 4 + c;
        const uint32_t selector = (first * 0x1111 + 0x1100 + kStep * 0x1010) & 0x7777;
        const uint32_t pairs = __byte_perm(bytes[word], bytes[word + 1], selector);
        sums[c] = DotOfLowPair(weights[j], pairs, sums[c]);
        if (c + 1 < kStep) sums[c + 1] = DotOfHighPair(weights[j], pairs, sums[c + 1]);
      }
    }
  }

  uint32_t low_[kTaps / 2];
  uint32_t high_[kTaps / 2];
  int column_shift_;
  int row_shift_;
};

// An area, in floats. Its windows leave no row out, and share at most one.
template <int kStep, int kTaps>
class FloatColumn {
 public:
  using Sum = float;
  static constexpr int kRing = 1;

  __device__ FloatColumn(const ImageJob& job, const Sum* weights)
      : scale_(job.scale * kByteSumScale) {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) weights_[tap] = weights[tap] * kByteWeightScale;
  }

  __device__ __forceinline__ void Run(const ResizeLaunch& launch, Cursor<Sum, kStep, kTaps>& cursor,
                                      int32_t end) {
    if (launch.max_taps <= 3) return Run<3>(launch, cursor, end);

    if (launch.max_taps <= 5) return Run<5>(launch, cursor, end);
    Run<kTaps>(launch, cursor, end);
  }

 private:
  template <int kUsed>
  __device__ __forceinline__ void Run(const ResizeLaunch& launch, Cursor<Sum, kStep, kTaps>& cursor,
                                      int32_t end) {
    Reach rows = cursor.window->reach;
    const float* weight = cursor.window->weights;
    float sums[kStep] = {};
#pragma unroll 1
    while (cursor.source.taken() < end) {
      cursor.source.template Prefetch<2>();
#pragma unroll
      for (int turn = 0; turn < 2; ++turn) {
        const WindowBytes<kStep, kTaps> bytes =
            cursor.source.template Next<DivideRoundingUp(kUsed * kStep, 4)>();
        float across[kStep];
#pragma unroll
        for (int i = 0; i < kUsed * kStep; ++i) {
          const float product =
              __uint_as_float(__byte_perm(bytes[i / 4], 0, 0x4440 + i % 4)) * weights_[i / kStep];
          across[i % kStep] = i < kStep ? product : across[i % kStep] + product;
        }
#pragma unroll
        for (int c = 0; c < kStep; ++c) sums[c] += across[c] * *weight;
        ++weight;
#pragma unroll 1
        while (rows.end == cursor.source.taken()) {
          Pixel pixel{};
#pragma unroll
          for (int c = 0; c < kStep; ++c)
            pixel.channel[c] = __float_as_int(fminf(sums[c] * scale_, 255) + kIntegerBase);
          cursor.Put(launch.writer, pixel);
          rows = cursor.window->reach;
          weight = cursor.window->weights;
          const float shared = rows.first < cursor.source.taken() ? *weight++ : 0;
#pragma unroll
          for (int c = 0; c < kStep; ++c) sums[c] = across[c] * shared;
        }
      }
    }
  }

  float weights_[kTaps];
  float scale_;
};

// A block makes up to four tiles, one above the other, which spreads the cost of its horizontal
// weights. Each warp plans the rows of one.
template <template <int, int> typename ColumnOf, int kStep, int kTaps>
__global__ void __launch_bounds__(kTileColumns,
                                  kTaps* kStep > 16 && ColumnOf<kStep, kTaps>::kRing > 1
                                      ? 6
                                      : kBlocksPerMultiprocessor)
    SlideWindows(const __grid_constant__ ResizeLaunch launch) {
  using Column = ColumnOf<kStep, kTaps>;
  using Sum = typename Column::Sum;
  static_assert(kMaxSlidingRows == kTileColumns && kMaxTileRows == kWarpSize);
  __shared__ RowPlan<Sum, kTaps> plans[kMaxSlidingRows / kMaxTileRows];
  __shared__ TileRow<Max(kStep, 3)> tile[kMaxTileRows];

  TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const ImageJob& job = ListedJob(launch);
  const int32_t bottom = bounds.y + bounds.rows;
  // The last warp is the likeliest to have no columns.
  if (const int part = (kTileColumns - 1 - threadIdx.x) / kWarpSize;
      part * kMaxTileRows < bounds.rows)
    PlanRows<Column::kRing>(job.rows, bounds.y + part * kMaxTileRows, bottom, plans[part]);
  const int32_t x = bounds.x + threadIdx.x;
  const bool samples = job.columns.Samples(x);
  // A warp that stays together runs shorter code, so its padding samples the nearest column.
  const bool warp_samples = __any_sync(kAllLanes, samples);
  Sum weights[kTaps] = {};
  const Reach reach =
      warp_samples ? FindWindow<kTaps>(job.columns,
                                       Clamp(x, job.columns.begin, job.columns.end - 1), weights)
                   : Reach{};
  Column column(job, weights);
  const Reader& reader = launch.reader;
  Cursor<Sum, kStep, kTaps> cursor = {
      {job.source, ImageIndex(launch.grid) * launch.grid.source_stride, reach},
      {launch.writer,
       [&](int c) { return reader.components[reader.output_channel_from[c]].offset; }}};
#pragma unroll 1
  for (const RowPlan<Sum, kTaps>* plan = plans; bounds.y < bottom;
       bounds.y += kMaxTileRows, ++plan) {
    __syncthreads();
    bounds.rows = Min(bottom - bounds.y, kMaxTileRows);
    const int first_row = Clamp(job.rows.begin - bounds.y, 0, bounds.rows);
    const int end_row = Clamp(job.rows.end - bounds.y, first_row, bounds.rows);
    if (warp_samples && first_row < end_row) {
      cursor.source.Start(plan->sources);
      cursor.source.template Prefetch<4>(1);
      cursor.window = plan->windows + first_row;
      cursor.out = tile + first_row;
      column.Run(launch, cursor, plan->count);
    }
    PadAndWriteTile(launch, bounds, first_row, samples ? end_row : first_row, tile);
  }
}

// For each kind of column, pixels of 1, 3 and 4 bytes.
constexpr Function<ResizeLaunch> kFunctions[] = {
    SlideWindows<FloatColumn, 1, 8>, SlideWindows<FloatColumn, 3, 8>,
    SlideWindows<FloatColumn, 4, 8>, SlideWindows<FixedColumn, 1, 4>,
    SlideWindows<FixedColumn, 3, 4>, SlideWindows<FixedColumn, 4, 4>,
    SlideWindows<FixedColumn, 1, 8>, SlideWindows<FixedColumn, 3, 8>,
    SlideWindows<FixedColumn, 4, 8>};

int Variant(const ResizeCase& which) {
  const int kind = which.job.arithmetic == Arithmetic::kFloat ? 0 : which.MaxTaps() <= 4 ? 1 : 2;
  return 3 * kind + PixelSizeIndex(which.job.reader.components[0].step);
}

bool CanRun(const ResizeCase& which) {
  const ResizeJob& job = which.job;
  return !which.indirect &&
         (job.arithmetic == Arithmetic::kFixed || job.arithmetic == Arithmetic::kFloat) &&
         which.FitsByteTile() && job.reader.IsPacked() && job.reader.components[0].step != 2 &&
         !job.rows_first && which.MaxTaps() <= kMaxFilterTaps && which.HasShortPitches();
}

Tiling Prepare(ResizeLaunch& /*launch*/, const LaunchSize& batch) {
  return {DivideRoundingUp(batch.size.width, kTileColumns), kTileColumns, kMaxSlidingRows,
          kRowsAtOnce, kWindowTilesPerMultiprocessor};
}

}  // namespace

extern const ResizeKernel kShortFilterU8 = {.name = "cuda/resize/short_filter_u8",
                                            .can_run = CanRun,
                                            .functions = kFunctions,
                                            .variant = Variant,
                                            .prepare = Prepare};

}  // namespace twincv::internal::cuda
