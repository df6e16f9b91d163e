// A resize of 16-bit or float values with up to eight taps each way.
//
// A thread has one value of the output in each row of a tile. It loads its own taps from global
// memory and stores its own results, so neighbouring threads touch neighbouring addresses.

#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/resize/job.cuh"
#include "cuda/resize/short_window.cuh"

namespace twincv::internal::cuda {
namespace {

// One thread's horizontal window. A window of fewer than kTaps loads its last tap again.
template <typename T, int kTaps>
struct Across {
  struct Loaded {
    T taps[kTaps];
  };

  __device__ __forceinline__ Loaded Load(int32_t row) const {
    Loaded loaded;
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap)
      loaded.taps[tap] = LoadReadOnly<T>(RowAt(tops[tap], row, pitch));
    return loaded;
  }

  // Taps past a window's end are skipped, not weighed by 0: they might be infinite.
  __device__ __forceinline__ float Sum(const Loaded& loaded) const {
    float sum = ToWork(loaded.taps[0]) * weights[0];
#pragma unroll
    for (int tap = 1; tap < kTaps; ++tap) {
      if (tap < count) sum += ToWork(loaded.taps[tap]) * weights[tap];
    }
    return sum;
  }

  const uint8_t* tops[kTaps];
  int32_t pitch;
  int count;
  float weights[kTaps];
};

// `sum_of` gives the sum across of one of the window's rows.
template <int kTaps, typename SumOf>
__device__ __forceinline__ float SumDown(const RowWindow<float, kTaps>& window,
                                         const SumOf& sum_of) {
  float total = sum_of(0) * window.weights[0];
#pragma unroll
  for (int line = 1; line < kTaps; ++line) {
    const float share = sum_of(line) * window.weights[line];
    if (line < window.reach.count()) total += share;
  }
  return total;
}

// Calls put(index, sum) for `count` vertical windows. With up to two taps, each window loads its
// own rows, and the cache serves those that two share. Windows go in groups, padded with the last
// one.
template <typename T, int kTaps, typename Put>
  requires(kTaps <= 2)
__device__ __forceinline__ void SumWindows(const Across<T, kTaps>& across,
                                           const RowWindow<float, kTaps>* windows, int count,
                                           const Put& put) {
  constexpr int kGroup = kValueLoads / kTaps;
#pragma unroll 1
  for (int first = 0; first < count; first += kGroup) {
    typename Across<T, kTaps>::Loaded loaded[kGroup][kTaps];
#pragma unroll
    for (int i = 0; i < kGroup * kTaps; ++i) {
      const Reach reach = windows[first + i / kTaps].reach;
      loaded[i / kTaps][i % kTaps] = across.Load(i % kTaps == 0 ? reach.first : reach.end - 1);
    }
    float sums[kGroup];
#pragma unroll
    for (int i = 0; i < kGroup; ++i)
      sums[i] = SumDown(windows[first + i], [&](int line) { return across.Sum(loaded[i][line]); });
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      if (i == 0 || first + i < count) put(first + i, sums[i]);
    }
  }
}

template <unsigned kRows>
__device__ __forceinline__ auto& SharedRing() {
  __shared__ float ring[kRows][kTileColumns];
  return ring;
}

// With more taps, each source row is summed across once, into a ring that is the thread's own.
template <typename T, int kTaps, typename Put>
  requires(kTaps > 2)
__device__ __forceinline__ void SumWindows(const Across<T, kTaps>& across,
                                           const RowWindow<float, kTaps>* windows, int count,
                                           const Put& put) {
  constexpr int kGroup = 2 * kValueLoads / kTaps;
  constexpr unsigned kRing = 2 * kTaps;
  auto& ring = SharedRing<kRing>();
  const int32_t last = windows[count - 1].reach.end - 1;
  int32_t next = 0;
#pragma unroll 1
  for (int index = 0; index < count; ++index) {
    const Reach reach = windows[index].reach;
#pragma unroll 1
    for (next = Max(next, reach.first); next < reach.end; next += kGroup) {
      PrefetchLine(RowAt(across.tops[0],
                         Min<int32_t>(next + kPrefetchedRows + threadIdx.x % kGroup, last),
                         across.pitch));
      typename Across<T, kTaps>::Loaded loaded[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) loaded[i] = across.Load(Min(next + i, last));
#pragma unroll
      for (int i = 0; i < kGroup; ++i)
        ring[(next + i) % kRing][threadIdx.x] = across.Sum(loaded[i]);
    }
    put(index, SumDown(windows[index],
                       [&](int line) { return ring[(reach.first + line) % kRing][threadIdx.x]; }));
  }
}

template <typename T, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    SumShortWindows(const __grid_constant__ ResizeLaunch launch) {
  __shared__ RowWindow<float, kTaps> windows[kMaxValueRows + kValueLoads];

  const ImageJob& job = ListedJob(launch);
  const Writer& writer = launch.writer;
  const Target target = TargetOf(launch);
  const int32_t top = launch.grid.first_row + blockIdx.y * launch.grid.tile_rows;
  const int32_t rows = Min(target.size.height - top, launch.grid.tile_rows);
  const int first_row = Clamp(job.rows.begin - top, 0, Max(rows, 0));
  const int end_row = Clamp(job.rows.end - top, first_row, Max(rows, 0));
  if (const int r = first_row + threadIdx.x; first_row < end_row && r < end_row + kValueLoads)
    windows[r].reach = FindWindow<kTaps>(job.rows, top + Min(r, end_row - 1), windows[r].weights);
  __syncthreads();

  // A block is a run of values from pixels, or from one plane.
  const int32_t index = blockIdx.x / writer.Planes() * kTileColumns + threadIdx.x;
  const int channel = writer.planar ? blockIdx.x % writer.channels : index % writer.channels;
  const int32_t x = writer.planar ? index : index / writer.channels;
  if (x >= target.size.width) return;
  const bool samples = job.columns.Samples(x);
  for (int r = 0; r < rows && (!samples || end_row - first_row < rows); ++r) {
    if (!samples || r < first_row || r >= end_row)
      StoreValue(writer, target, channel, x, top + r, writer.padding[channel]);
  }
  if (!samples || first_row == end_row) return;

  float weights[kTaps];
  const Reach reach = FindWindow<kTaps>(job.columns, x, weights);
  const Component component = launch.reader.components[launch.reader.output_channel_from[channel]];
  const uint8_t* plane =
      job.source.Row(component, 0) + ImageIndex(launch.grid) * launch.grid.source_stride;
  Across<T, kTaps> across = {
      {}, static_cast<int32_t>(job.source.pitches[component.plane]), reach.count(), {}};
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) {
    across.tops[tap] = plane + component.Column(Min(reach.first + tap, reach.end - 1)) * sizeof(T);
    across.weights[tap] = weights[tap];
  }
  uint8_t* out = writer.At(target, sizeof(T), channel, x, top + first_row);
  if (!writer.normalizes && writer.type == TypeTraits<T>::kType &&
      (reinterpret_cast<uintptr_t>(out) | target.row_pitch) % sizeof(T) == 0) {
    return SumWindows(across, windows + first_row, end_row - first_row, [&](int, float sum) {
      StoreAligned(Saturate<T>(sum), out);
      out += target.row_pitch;
    });
  }
  SumWindows(across, windows + first_row, end_row - first_row, [&](int index, float sum) {
    WriteValue(writer, TargetOf(launch), channel, x, top + first_row + index,
               ToWork(Saturate<T>(sum)));
  });
}

constexpr Function<ResizeLaunch> kFunctions[] = {
    SumShortWindows<float, 1>,    SumShortWindows<float, 2>,    SumShortWindows<float, 4>,
    SumShortWindows<float, 8>,    SumShortWindows<Float16, 1>,  SumShortWindows<Float16, 2>,
    SumShortWindows<Float16, 4>,  SumShortWindows<Float16, 8>,  SumShortWindows<uint16_t, 1>,
    SumShortWindows<uint16_t, 2>, SumShortWindows<uint16_t, 4>, SumShortWindows<uint16_t, 8>,
    SumShortWindows<int16_t, 1>,  SumShortWindows<int16_t, 2>,  SumShortWindows<int16_t, 4>,
    SumShortWindows<int16_t, 8>,
};

int Variant(const ResizeCase& which) {
  using enum DataType;
  const DataType type = which.job.reader.depth;
  return 4 * (type == kF32   ? 0
              : type == kF16 ? 1
              : type == kU16 ? 2
                             : 3) +
         TapsIndex(which.MaxTaps());
}

bool CanRun(const ResizeCase& which) {
  const Reader& reader = which.job.reader;
  return !which.indirect && !which.job.IsUnchanged() &&
         which.job.arithmetic == Arithmetic::kFloat && reader.depth != DataType::kU8 &&
         reader.conversion == Conversion::kNone && which.MaxTaps() <= kMaxFilterTaps &&
         which.HasAlignedSource() && which.HasShortPitches();
}

Tiling Prepare(ResizeLaunch& launch, const LaunchSize& batch) {
  const Writer& writer = launch.writer;
  return {DivideRoundingUp(batch.size.width * writer.step, kTileColumns) * writer.Planes(),
          kTileColumns, launch.max_taps <= 2 ? kTwoTapValueRows : kMaxValueRows, kRowsAtOnce,
          kWindowTilesPerMultiprocessor};
}

}  // namespace

extern const ResizeKernel kShortFilter16And32Bit = {.name = "cuda/resize/short_filter_16_32bit",
                                                    .can_run = CanRun,
                                                    .functions = kFunctions,
                                                    .variant = Variant,
                                                    .prepare = Prepare};

}  // namespace twincv::internal::cuda
