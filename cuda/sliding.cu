// A resize with short windows over packed 8-bit pixels. A thread goes down its output column: it
// sums each source row across, and keeps in registers what it needs of those sums to sum down.

#include <cstdint>

#include "cuda/prefetch.cuh"
#include "cuda/route.cuh"
#include "cuda/window.cuh"
#include "cuda/write.cuh"

namespace twincv::internal::cuda {
namespace {

// A window's bytes in one row.
template <int kStep, int kTaps>
struct WindowBytes {
  static constexpr int kWords = kTaps * kStep / 4;
  uint32_t words[kWords];

  __device__ uint32_t operator[](int i) const { return i < kWords ? words[i] : 0; }
};

// One thread's window in each source row, from the top down. It loads a row ahead of its use.
template <int kStep, int kTaps>
class ColumnReader {
 public:
  using Bytes = WindowBytes<kStep, kTaps>;

  // Whole words serve only where they lie inside the view, whatever a row's misalignment can be.
  __device__ ColumnReader(const Source& source, int64_t source_offset, Reach columns, int32_t end)
      : at_(reinterpret_cast<uintptr_t>(source.planes[0] + source_offset + columns.first * kStep)),
        pitch_(source.pitches[0]),
        end_(end),
        bytes_(columns.count() * kStep) {
    const bool in_phase = pitch_ % 4 == 0;
    Move(0);
    const int32_t lead = in_phase ? lead_ : 3;
    const int32_t span = (lead + bytes_ + 3) / 4 * 4;
    const int32_t start = columns.first * kStep;
    span_ = start >= lead && start - (in_phase ? lead : 0) + span <= source.row_bytes[0] ? span : 0;
  }

  __device__ int32_t row() const { return row_; }

  __device__ void SkipTo(int32_t row) {
    Move((row - Max(row_, 0)) * pitch_);
    row_ = row;
    Load();
  }

  __device__ Bytes Next() {
    Bytes bytes;
#pragma unroll
    for (int i = 0; i < Bytes::kWords; ++i)
      bytes.words[i] = __funnelshift_r(loaded_[i], loaded_[i + 1], shift_);
    Move(pitch_);
    if (++row_ < end_) Load();
    if (row_ + kPrefetchedRows < end_)
      PrefetchLine(reinterpret_cast<const void*>(at_ + kPrefetchedRows * pitch_));
    return bytes;
  }

 private:
  __device__ void Move(int64_t bytes) {
    at_ += bytes + lead_;
    lead_ = at_ % 4;
    at_ -= lead_;
  }

  // What lies past the window has no weight, so it may keep an earlier row's bytes.
  __device__ void Load() {
    const auto* words = reinterpret_cast<const uint32_t*>(at_);
    const auto* bytes = reinterpret_cast<const uint8_t*>(at_ + lead_);
    shift_ = 8 * lead_;
#pragma unroll
    for (int i = 0; i <= Bytes::kWords; ++i) {
      if (4 * i < span_) loaded_[i] = __ldg(words + i);
    }
    if (__builtin_expect(span_ != 0, 1)) return;
    shift_ = 0;
#pragma unroll
    for (int i = 0; i < kTaps * kStep; ++i) {
      if (i < bytes_)
        loaded_[i / 4] = __byte_perm(loaded_[i / 4], __ldg(bytes + i),
                                     (0x3210 & ~(0xF << i % 4 * 4)) | 4 << i % 4 * 4);
    }
  }

  uintptr_t at_;       // Of the word that holds the window's first byte,
  uint32_t lead_ = 0;  // and of that byte in it.
  int64_t pitch_;
  int32_t row_ = -1;
  int32_t end_;
  int32_t bytes_;
  int32_t span_;  // The bytes of the words to load, or 0 to load bytes.
  uint32_t shift_ = 0;
  uint32_t loaded_[Bytes::kWords + 1] = {};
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
  // A window's weights end with its last row, after as many zeros as it takes.
  static constexpr bool kAlignsEnds = true;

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

  __device__ Pixel Sample(ColumnReader<kStep, kTaps>& source, const RowWindow<Sum, kTaps>& window,
                          Reach rows, int taps) {
#pragma unroll 1
    while (source.row() < rows.end) {
#pragma unroll
      for (int i = 0; i < (kTaps - 1) * kStep; ++i)
        recent_[i / kStep][i % kStep] = recent_[i / kStep + 1][i % kStep];
      Across(source.Next(), taps, recent_[kTaps - 1]);
    }
    __builtin_assume(row_shift_ > 0);
    Pixel pixel{};
#pragma unroll
    for (int c = 0; c < kStep; ++c) {
      Sum sum = 0;
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) sum += recent_[tap][c] * window.weights[tap];
      pixel.channel[c] = RoundFixedSum(sum, row_shift_);
    }
    return pixel;
  }

 private:
  static constexpr int kSplit = 11;

  __device__ void Across(const WindowBytes<kStep, kTaps>& bytes, int taps, Sum* sums) const {
    Dot(low_, bytes, taps, sums);
    if (column_shift_ == 0) return;
    Sum upper[kStep] = {};
    if (splits_) Dot(high_, bytes, taps, upper);
#pragma unroll
    for (int c = 0; c < kStep; ++c)
      sums[c] = RoundFixedSum(sums[c] + upper[c] * (1 << kSplit), column_shift_);
  }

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
  Sum recent_[kTaps][kStep] = {};
};

// An area, in floats. Its weights are at most 1, and its windows share at most one row.
//
// A byte's bits are a subnormal float, its value times 2^-149, so it needs no conversion. Scaled
// weights keep all else normal, and so rounded the same.
template <int kStep, int kTaps>
class FloatColumn {
 public:
  using Sum = float;
  static constexpr bool kAlignsEnds = false;

  __device__ FloatColumn(const Route& route, const Sum* weights) : scale_(route.scale * 0x1p23f) {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) weights_[tap] = weights[tap] * 0x1p126f;
  }

  __device__ Pixel Sample(ColumnReader<kStep, kTaps>& source, const RowWindow<Sum, kTaps>& window,
                          Reach rows, int taps) {
    const float* weight = window.weights;
    const float shared = rows.first < source.row() ? *weight++ : 0;
    float sums[kStep];
#pragma unroll
    for (int c = 0; c < kStep; ++c) sums[c] = last_[c] * shared;
#pragma unroll 1
    for (; source.row() < rows.end; ++weight) {
      Across(source.Next(), taps);
#pragma unroll
      for (int c = 0; c < kStep; ++c) sums[c] += last_[c] * *weight;
    }
    Pixel pixel{};
#pragma unroll
    for (int c = 0; c < kStep; ++c) pixel.channel[c] = SaturateNumber<uint8_t>(sums[c] * scale_);
    return pixel;
  }

 private:
  __device__ void Across(const WindowBytes<kStep, kTaps>& bytes, int taps) {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
      if (tap >= 3 && tap >= taps) break;
#pragma unroll
      for (int c = 0; c < kStep; ++c) {
        const int index = tap * kStep + c;
        const float product =
            __uint_as_float(__byte_perm(bytes[index / 4], 0, 0x4440 + index % 4)) * weights_[tap];
        last_[c] = tap == 0 ? product : last_[c] + product;
      }
    }
  }

  float weights_[kTaps];
  float scale_;
  float last_[kStep] = {};
};

template <template <int, int> typename ColumnOf, int kStep, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kTaps* kStep > 24 ? 6 : kBlocksPerMultiprocessor)
    SlideWindows(const __grid_constant__ ResizeLaunch launch) {
  using Column = ColumnOf<kStep, kTaps>;
  using Sum = typename Column::Sum;
  __shared__ RowWindow<Sum, kTaps> rows[kMaxTileRows];
  __shared__ TileRow<Max(kStep, 3)> tile[kMaxTileRows];

  const TileBounds bounds = BoundsOf(launch, kTileColumns);
  if (bounds.empty()) return;
  const Route& route = ListedRoute(launch);
  const int thread = threadIdx.x;
  const int first_row = Clamp(route.rows.begin - bounds.y, 0, bounds.rows);
  const int end_row = Clamp(route.rows.end - bounds.y, first_row, bounds.rows);
  const bool samples = first_row < end_row && route.columns.Samples(bounds.x + thread);
  // The last warp is the likeliest to have no columns.
  if (const int r = kTileColumns - 1 - thread; r >= first_row && r < end_row) {
    rows[r].reach =
        FindWindow(route.rows, bounds.y + r, kTaps, Column::kAlignsEnds, rows[r].weights);
  }
  Sum weights[kTaps] = {};
  const Reach reach =
      samples ? FindWindow(route.columns, bounds.x + thread, kTaps, false, weights) : Reach{};
  Column column(route, weights);
  __syncthreads();
  if (samples) {
    const Reader& reader = launch.reader;
    const TileSlots<kStep> slots(launch.writer, [&](int c) {
      return reader.components[reader.output_channel_from[c]].offset;
    });
    ColumnReader<kStep, kTaps> source(route.source,
                                      ImageIndex(launch.grid) * launch.grid.source_stride, reach,
                                      rows[end_row - 1].reach.end);
#pragma unroll 1
    for (int r = first_row; r < end_row; ++r) {
      const Reach needed = rows[r].reach;
      if (source.row() < needed.first) source.SkipTo(needed.first);
      slots.Store(launch.writer, column.Sample(source, rows[r], needed, launch.max_taps), tile[r]);
    }
  }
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
