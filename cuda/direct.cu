// A resize of 16-bit or float values with short windows. A thread has one value of the output in
// each row of a tile, and loads its taps itself.

#include <cstdint>

#include "cuda/instructions.cuh"
#include "cuda/route.cuh"
#include "cuda/window.cuh"

namespace twincv::internal::cuda {
namespace {

// One thread's window across, in its channel, with its last tap in place of those that it lacks.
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

// These two call put(index, sum) for `count` windows. With up to two taps, each window loads its
// own rows, and the cache serves those that are shared. They go in groups, which the last window
// fills up.
template <typename T, int kTaps, typename Put>
  requires(kTaps <= 2)
__device__ __forceinline__ void SumWindows(const Across<T, kTaps>& across,
                                           const RowWindow<float, kTaps>* windows, int count,
                                           const Put& put) {
  constexpr int kGroup = kDirectLoads / kTaps;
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

// With more, each source row is summed across once, into a ring that is the thread's own.
template <typename T, int kTaps, typename Put>
  requires(kTaps > 2)
__device__ __forceinline__ void SumWindows(const Across<T, kTaps>& across,
                                           const RowWindow<float, kTaps>* windows, int count,
                                           const Put& put) {
  constexpr int kGroup = 2 * kDirectLoads / kTaps;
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
    SumDirectly(const __grid_constant__ ResizeLaunch launch) {
  __shared__ RowWindow<float, kTaps> windows[kMaxDirectRows + kDirectLoads];

  const Route& route = ListedRoute(launch);
  const Writer& writer = launch.writer;
  const Target target = TargetOf(launch);
  const int32_t top = launch.grid.first_row + blockIdx.y * launch.grid.tile_rows;
  const int32_t rows = Min(target.size.height - top, launch.grid.tile_rows);
  const int first_row = Clamp(route.rows.begin - top, 0, Max(rows, 0));
  const int end_row = Clamp(route.rows.end - top, first_row, Max(rows, 0));
  if (const int r = first_row + threadIdx.x; first_row < end_row && r < end_row + kDirectLoads)
    windows[r].reach = FindWindow<kTaps>(route.rows, top + Min(r, end_row - 1), windows[r].weights);
  __syncthreads();

  // A block is a run of values from pixels, or from one plane.
  const int32_t index = blockIdx.x / writer.Planes() * kTileColumns + threadIdx.x;
  const int channel = writer.planar ? blockIdx.x % writer.channels : index % writer.channels;
  const int32_t x = writer.planar ? index : index / writer.channels;
  if (x >= target.size.width) return;
  const bool samples = route.columns.Samples(x);
  for (int r = 0; r < rows && (!samples || end_row - first_row < rows); ++r) {
    if (!samples || r < first_row || r >= end_row)
      StoreValue(writer, target, channel, x, top + r, writer.padding[channel]);
  }
  if (!samples || first_row == end_row) return;

  float weights[kTaps];
  const Reach reach = FindWindow<kTaps>(route.columns, x, weights);
  const Component component = launch.reader.components[launch.reader.output_channel_from[channel]];
  const uint8_t* plane =
      route.source.Row(component, 0) + ImageIndex(launch.grid) * launch.grid.source_stride;
  Across<T, kTaps> across = {
      {}, static_cast<int32_t>(route.source.pitches[component.plane]), reach.count(), {}};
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

template <typename T>
const void* KernelOf(int max_taps) {
  return reinterpret_cast<const void*>(max_taps == 1   ? SumDirectly<T, 1>
                                       : max_taps == 2 ? SumDirectly<T, 2>
                                       : max_taps <= 4 ? SumDirectly<T, 4>
                                                       : SumDirectly<T, kMaxDirectTaps>);
}

}  // namespace

const void* DirectKernel(DataType type, int max_taps) {
  if (type == DataType::kF32) return KernelOf<float>(max_taps);
  if (type == DataType::kF16) return KernelOf<Float16>(max_taps);
  return type == DataType::kU16 ? KernelOf<uint16_t>(max_taps) : KernelOf<int16_t>(max_taps);
}

}  // namespace twincv::internal::cuda
