// A resize of 16-bit or float values with up to four taps. A thread has one value of the output in
// each row of a tile, and loads all of its taps itself: the cache serves those that rows share.

#include <cstdint>

#include "cuda/instructions.cuh"
#include "cuda/route.cuh"
#include "cuda/window.cuh"

namespace twincv::internal::cuda {
namespace {

// A window down, with its last row in place of those that it lacks.
template <int kTaps>
struct alignas(16) Down {
  int32_t rows[kTaps];
  float weights[kTaps];
};

// One thread's window across, in its channel. Likewise.
template <int kTaps>
struct Across {
  const uint8_t* tops[kTaps];
  int32_t pitch;
  int count;
  float weights[kTaps];

  __device__ const uint8_t* At(int tap, int32_t row) const { return RowAt(tops[tap], row, pitch); }
};

// Taps past a window's end are skipped, not weighed by 0: they might be infinite.
template <typename T, int kTaps, int kRows>
__device__ __forceinline__ void SumRows(const Across<kTaps>& across, const Down<kTaps>* windows,
                                        T* values) {
  T loaded[kRows][kTaps][kTaps];
#pragma unroll
  for (int i = 0; i < kRows * kTaps; ++i) {
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap)
      loaded[i / kTaps][i % kTaps][tap] =
          LoadReadOnly<T>(across.At(tap, windows[i / kTaps].rows[i % kTaps]));
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const Down<kTaps> down = windows[r];
    float total = 0;
#pragma unroll
    for (int line = 0; line < kTaps; ++line) {
      float sum = ToWork(loaded[r][line][0]) * across.weights[0];
#pragma unroll
      for (int tap = 1; tap < kTaps; ++tap) {
        if (tap < across.count) sum += ToWork(loaded[r][line][tap]) * across.weights[tap];
      }
      if (line == 0) total = sum * down.weights[0];
      if (line > 0 && down.rows[line] != down.rows[Max(line - 1, 0)])
        total += sum * down.weights[line];
    }
    values[r] = Saturate<T>(total);
  }
}

template <typename T, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    SumDirectly(const __grid_constant__ ResizeLaunch launch) {
  constexpr int kRows = kTaps == 1 ? 8 : kTaps == 2 ? 4 : kTaps == 3 ? 2 : 1;
  __shared__ Down<kTaps> windows[kDirectRows + kRows];

  const Route& route = ListedRoute(launch);
  const Writer& writer = launch.writer;
  const Target target = TargetOf(launch);
  const int32_t top = launch.grid.first_row + blockIdx.y * launch.grid.tile_rows;
  const int32_t rows = Min(target.size.height - top, launch.grid.tile_rows);
  const int first_row = Clamp(route.rows.begin - top, 0, Max(rows, 0));
  const int end_row = Clamp(route.rows.end - top, first_row, Max(rows, 0));
  // Rows are taken in groups, so the last one stands in for those that a group overhangs.
  if (const int r = first_row + threadIdx.x; first_row < end_row && r < end_row + kRows - 1) {
    const Reach reach =
        FindWindow<kTaps>(route.rows, top + Min(r, end_row - 1), windows[r].weights);
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap)
      windows[r].rows[tap] = Min(reach.first + tap, reach.end - 1);
  }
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
  if (!samples) return;

  float weights[kTaps];
  const Reach reach = FindWindow<kTaps>(route.columns, x, weights);
  const Component component = launch.reader.components[launch.reader.output_channel_from[channel]];
  const uint8_t* plane =
      route.source.Row(component, 0) + ImageIndex(launch.grid) * launch.grid.source_stride;
  Across<kTaps> across = {
      {}, static_cast<int32_t>(route.source.pitches[component.plane]), reach.count(), {}};
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) {
    across.tops[tap] = plane + component.Column(Min(reach.first + tap, reach.end - 1)) * sizeof(T);
    across.weights[tap] = weights[tap];
  }
  const auto for_each_row = [&](const auto& put) {
#pragma unroll 1
    for (int first = first_row; first < end_row; first += kRows) {
      T values[kRows];
      SumRows<T, kTaps, kRows>(across, windows + first, values);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        if (r == 0 || first + r < end_row) put(first + r, values[r]);
      }
    }
  };
  uint8_t* out = writer.At(target, sizeof(T), channel, x, top + first_row);
  if (!writer.normalizes && writer.type == TypeTraits<T>::kType &&
      (reinterpret_cast<uintptr_t>(out) | target.row_pitch) % sizeof(T) == 0) {
    return for_each_row([&](int, T value) {
      StoreAligned(value, out);
      out += target.row_pitch;
    });
  }
  for_each_row([&](int r, T value) {
    WriteValue(writer, TargetOf(launch), channel, x, top + r, ToWork(value));
  });
}

template <typename T>
const void* KernelOf(int max_taps) {
  constexpr decltype(&SumDirectly<T, 1>) kKernels[kMaxDirectTaps] = {
      SumDirectly<T, 1>, SumDirectly<T, 2>, SumDirectly<T, 3>, SumDirectly<T, 4>};
  return reinterpret_cast<const void*>(kKernels[max_taps - 1]);
}

}  // namespace

const void* DirectKernel(DataType type, int max_taps) {
  if (type == DataType::kF32) return KernelOf<float>(max_taps);
  if (type == DataType::kF16) return KernelOf<Float16>(max_taps);
  return type == DataType::kU16 ? KernelOf<uint16_t>(max_taps) : KernelOf<int16_t>(max_taps);
}

}  // namespace twincv::internal::cuda
