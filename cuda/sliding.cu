// A resize with short windows over packed 8-bit pixels. A thread goes down its output column: it
// sums each source row across, and keeps the last few of those sums in registers to sum down.

#include <cstdint>

#include "cuda/route.cuh"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {
namespace {

// A window's bytes in one row, from the aligned word that holds the first.
template <int kStep, int kTaps>
struct WindowBytes {
  static constexpr int kWords = (kTaps * kStep + 6) / 4;
  uint32_t words[kWords + 1];
  uint32_t shift;

  // Word i of the window itself.
  __device__ uint32_t operator[](int i) const {
    return i < kWords ? __funnelshift_r(words[i], words[i + 1], shift) : 0;
  }
};

__device__ int32_t DotOfLowPair(uint32_t weights, uint32_t bytes, int32_t sum) {
  asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  return sum;
}

__device__ int32_t DotOfHighPair(uint32_t weights, uint32_t bytes, int32_t sum) {
  asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  return sum;
}

// Fixed point. Each two taps of a channel are one dot product with 16-bit weights, or two for
// Pillow's longer ones.
template <int kStep, int kTaps>
class FixedColumn {
 public:
  using Sum = int32_t;

  __device__ FixedColumn(const Route& route, const Sum* weights)
      : splits_(route.columns.weight_bits == kPillowBits),
        column_shift_(route.column_shift),
        row_shift_(route.row_shift) {
#pragma unroll
    for (int j = 0; j < kTaps / 2; ++j) {
      const uint32_t low = __byte_perm(weights[2 * j], weights[2 * j + 1], 0x5410);
      low_[j] = splits_ ? low & (((1 << kSplit) - 1) * 0x10001) : low;
      high_[j] = __byte_perm(weights[2 * j] >> kSplit, weights[2 * j + 1] >> kSplit, 0x5410);
    }
  }

  __device__ void Across(const WindowBytes<kStep, kTaps>& bytes, int taps, Sum* sums) const {
    Dot(low_, bytes, taps, sums);
    if (column_shift_ == 0) return;
    Sum upper[kStep] = {};
    if (splits_) Dot(high_, bytes, taps, upper);
#pragma unroll
    for (int c = 0; c < kStep; ++c)
      sums[c] = RoundFixedSum(sums[c] + upper[c] * (1 << kSplit), column_shift_);
  }

  __device__ int32_t Finish(Sum sum) const {
    __builtin_assume(row_shift_ > 0);
    return RoundFixedSum(sum, row_shift_);
  }

 private:
  static constexpr int kSplit = 11;

  static __device__ void Dot(const uint32_t* weights, const WindowBytes<kStep, kTaps>& bytes,
                             int taps, Sum* sums) {
#pragma unroll
    for (int c = 0; c < kStep; ++c) sums[c] = 0;
#pragma unroll
    for (int j = 0; j < kTaps / 2; ++j) {
      if (j >= 2 && 2 * j >= taps) break;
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
  bool splits_;
  int column_shift_;
  int row_shift_;
};

// Floats, whose weights here are at most 1. A byte's bits are a subnormal float, its value times
// 2^-149, so it needs no conversion. Scaled weights keep all else normal, and so rounded the same.
template <int kStep, int kTaps>
class FloatColumn {
 public:
  using Sum = float;

  __device__ FloatColumn(const Route& route, const Sum* weights) : scale_(route.scale * 0x1p23f) {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) weights_[tap] = weights[tap] * 0x1p126f;
  }

  __device__ void Across(const WindowBytes<kStep, kTaps>& bytes, int taps, Sum* sums) const {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
      if (tap >= 4 && tap >= taps) break;
#pragma unroll
      for (int c = 0; c < kStep; ++c) {
        const int index = tap * kStep + c;
        const float product =
            __uint_as_float(__byte_perm(bytes[index / 4], 0, 0x4440 + index % 4)) * weights_[tap];
        sums[c] = tap == 0 ? product : sums[c] + product;
      }
    }
  }

  __device__ int32_t Finish(Sum sum) const { return SaturateNumber<uint8_t>(sum * scale_); }

 private:
  float weights_[kTaps];
  float scale_;
};

// Weights end with the window's last row, after as many zeros as it takes.
template <typename Sum, int kTaps>
struct alignas(16) RowWindow {
  Sum weights[kTaps];
  Reach reach;
};

// One thread's window in each source row.
template <int kStep, int kTaps>
class ColumnReader {
 public:
  using Bytes = WindowBytes<kStep, kTaps>;

  __device__ ColumnReader(const Source& source, Reach reach, int taps)
      : top_(source.planes[0] + reach.first * kStep),
        pitch_(source.pitches[0]),
        bytes_(reach.count() * kStep),
        words_((Max(taps, 4) * kStep + 6) / 4),
        inside_(reach.first * kStep >= 3 &&
                reach.first * kStep + 4 * words_ <= source.row_bytes[0]) {}

  __device__ const uint8_t* Row(int32_t y) const { return top_ + y * pitch_; }
  __device__ int64_t pitch() const { return pitch_; }

  // Whole words serve only where they lie inside the view, whatever a row's misalignment is.
  __device__ Bytes Load(const uint8_t* row) const {
    Bytes loaded = {};
    if (inside_) {
      const auto address = reinterpret_cast<uintptr_t>(row);
      loaded.shift = 8 * static_cast<uint32_t>(address);
#pragma unroll
      for (int i = 0; i < Bytes::kWords; ++i) {
        if (4 * i < 4 * kStep + 3 || i < words_)
          loaded.words[i] = __ldg(reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3}) + i);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kTaps * kStep; ++i) {
        if (i < bytes_) loaded.words[i / 4] |= uint32_t{__ldg(row + i)} << (i % 4 * 8);
      }
    }
    return loaded;
  }

 private:
  const uint8_t* top_;
  int64_t pitch_;
  int32_t bytes_;
  int32_t words_;
  bool inside_;
};

template <typename Column, int kStep, int kTaps, typename Row>
__device__ __forceinline__ void SlideDown(const ResizeLaunch& launch, const Route& route,
                                          const Column& column, Reach reach,
                                          const RowWindow<typename Column::Sum, kTaps>* rows,
                                          int first_row, int end_row, Row* tile) {
  using Sum = typename Column::Sum;
  const Reader& reader = launch.reader;
  const ColumnReader<kStep, kTaps> source(route.source, reach, launch.max_taps);
  const TileSlots<kStep> slots(launch.writer, [&](int c) {
    return reader.components[reader.output_channel_from[c]].offset;
  });
  const int32_t source_end = rows[end_row - 1].reach.end;
  Sum recent[kTaps][kStep] = {};
  int32_t next = -1;  // The source row that `loaded` is from, at `at`.
  const uint8_t* at = nullptr;
  WindowBytes<kStep, kTaps> loaded = {};
#pragma unroll 1
  for (int r = first_row; r < end_row; ++r) {
    const Reach needed = rows[r].reach;
    if (next < needed.first) {
      next = needed.first;
      at = source.Row(next);
      loaded = source.Load(at);
    }
#pragma unroll 1
    while (next < needed.end) {
#pragma unroll
      for (int i = 0; i < (kTaps - 1) * kStep; ++i)
        recent[i / kStep][i % kStep] = recent[i / kStep + 1][i % kStep];
      column.Across(loaded, launch.max_taps, recent[kTaps - 1]);
      at += source.pitch();
      if (++next < source_end) loaded = source.Load(at);
      if (next + kPrefetchedRows < source_end) {
        asm volatile("prefetch.global.L2 [%0];" : : "l"(at + kPrefetchedRows * source.pitch()));
      }
    }
    Pixel pixel{};
#pragma unroll
    for (int c = 0; c < kStep; ++c) {
      Sum sum = recent[0][c] * rows[r].weights[0];
#pragma unroll
      for (int tap = 1; tap < kTaps; ++tap) sum += recent[tap][c] * rows[r].weights[tap];
      pixel.channel[c] = column.Finish(sum);
    }
    slots.Store(launch.writer, pixel, tile[r]);
  }
}

// Out of line: the weights' code is long, and needs many registers.
template <typename Sum>
__device__ __noinline__ Reach FindWindow(const Axis& axis, int32_t output, int taps, bool at_end,
                                         Sum* weights) {
  const Window window(axis, output);
  const int count = window.reach().count();
  for (int i = 0; i < taps; ++i) {
    const int tap = at_end ? i - (taps - count) : i;
    weights[i] = tap >= 0 && tap < count ? window.Weight<Sum>(tap) : 0;
  }
  return window.reach();
}

template <template <int, int> typename ColumnOf, int kStep, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kTaps* kStep > 24 ? 6 : kBlocksPerMultiprocessor)
    SlideWindows(const __grid_constant__ ResizeLaunch launch) {
  using Column = ColumnOf<kStep, kTaps>;
  using Sum = typename Column::Sum;
  __shared__ RowWindow<Sum, kTaps> rows[kMaxTileRows];
  __shared__ TileRow<Max(kStep, 3)> tile[kMaxTileRows];
  __shared__ Route route;

  const TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  ShareRoute<false>(launch, route);
  const int thread = threadIdx.x;
  const int first_row = Clamp(route.rows.begin - bounds.y, 0, bounds.rows);
  const int end_row = Clamp(route.rows.end - bounds.y, first_row, bounds.rows);
  const bool samples = first_row < end_row && route.columns.Samples(bounds.x + thread);
  // The last warp is the likeliest to have no columns.
  if (const int r = kTileColumns - 1 - thread; r >= first_row && r < end_row) {
    rows[r].reach = FindWindow(route.rows, bounds.y + r, kTaps, true, rows[r].weights);
  }
  Sum weights[kTaps] = {};
  const Reach reach =
      samples ? FindWindow(route.columns, bounds.x + thread, kTaps, false, weights) : Reach{};
  const Column column(route, weights);
  __syncthreads();
  if (samples)
    SlideDown<Column, kStep, kTaps>(launch, route, column, reach, rows, first_row, end_row, tile);
  PadAndWriteTile(launch, bounds, first_row, samples ? end_row : first_row, tile);
}

template <template <int, int> typename ColumnOf, int kTaps>
const void* KernelOf(int step) {
  return reinterpret_cast<const void*>(step == 1   ? SlideWindows<ColumnOf, 1, kTaps>
                                       : step == 3 ? SlideWindows<ColumnOf, 3, kTaps>
                                                   : SlideWindows<ColumnOf, 4, kTaps>);
}

}  // namespace

const void* SlidingKernel(Arithmetic arithmetic, int step, int max_taps) {
  if (arithmetic == Arithmetic::kFloat) return KernelOf<FloatColumn, kMaxSlidingTaps>(step);
  return max_taps <= 4 ? KernelOf<FixedColumn, 4>(step)
                       : KernelOf<FixedColumn, kMaxSlidingTaps>(step);
}

}  // namespace twincv::internal::cuda
