// A resize of 16-bit or float values with up to four taps. A thread has one value of the output in
// each row of a tile, and loads all of its taps itself: the cache serves those that rows share.

#include <cstdint>

#include "cuda/route.cuh"
#include "cuda/window.cuh"

namespace twincv::internal::cuda {
namespace {

// One thread's window across, in its channel.
template <int kTaps>
struct Across {
  const uint8_t* top;
  int64_t pitch;
  int32_t step;  // In values.
  int count;
  float weights[kTaps];
};

// Taps past a window's end are skipped, not weighed by 0: they might be infinite.
template <typename T, int kTaps, int kRows>
__device__ __forceinline__ void SumRows(const Across<kTaps>& across,
                                        const RowWindow<float, kTaps>* windows, float* values) {
  T loaded[kRows][kTaps][kTaps];
#pragma unroll
  for (int i = 0; i < kRows * kTaps; ++i) {
    const Reach reach = windows[i / kTaps].reach;
    const auto* row = reinterpret_cast<const T*>(
        across.top + Min(reach.first + i % kTaps, reach.end - 1) * across.pitch);
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap)
      loaded[i / kTaps][i % kTaps][tap] = row[Min(tap, across.count - 1) * across.step];
  }
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    float total = kEmptySum;
#pragma unroll
    for (int line = 0; line < kTaps; ++line) {
      float sum = ToWork(loaded[r][line][0]) * across.weights[0];
#pragma unroll
      for (int tap = 1; tap < kTaps; ++tap) {
        if (tap < across.count) sum += ToWork(loaded[r][line][tap]) * across.weights[tap];
      }
      if (line < windows[r].reach.count()) total += sum * windows[r].weights[line];
    }
    values[r] = ToWork(Saturate<T>(total));
  }
}

template <typename T, int kTaps>
__global__ void __launch_bounds__(kTileColumns, kBlocksPerMultiprocessor)
    SumDirectly(const __grid_constant__ ResizeLaunch launch) {
  constexpr int kRows = 16 / (kTaps * kTaps);
  __shared__ RowWindow<float, kTaps> windows[kMaxTileRows + kRows];

  const Route& route = ListedRoute(launch);
  const Writer& writer = launch.writer;
  const Target target = TargetOf(launch);
  const int32_t top = launch.grid.first_row + blockIdx.y * launch.grid.tile_rows;
  const int32_t rows = Min(target.size.height - top, launch.grid.tile_rows);
  const int first_row = Clamp(route.rows.begin - top, 0, Max(rows, 0));
  const int end_row = Clamp(route.rows.end - top, first_row, Max(rows, 0));
  // Rows are taken in groups, so the last one stands in for those that a group overhangs.
  if (const int r = threadIdx.x; first_row < end_row && r >= first_row && r < end_row + kRows - 1) {
    windows[r].reach =
        FindWindow(route.rows, top + Min(r, end_row - 1), kTaps, false, windows[r].weights);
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
  const Reach reach = FindWindow(route.columns, x, kTaps, false, weights);
  const Component component = launch.reader.components[launch.reader.output_channel_from[channel]];
  Across<kTaps> across = {route.source.Row(component, 0) +
                              ImageIndex(launch.grid) * launch.grid.source_stride +
                              component.Column(reach.first) * sizeof(T),
                          route.source.pitches[component.plane],
                          component.step,
                          reach.count(),
                          {}};
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) across.weights[tap] = weights[tap];
  const bool plain = !writer.normalizes && writer.type == TypeTraits<T>::kType;
  uint8_t* out = writer.At(target, sizeof(T), channel, x, top + first_row);
#pragma unroll 1
  for (int first = first_row; first < end_row; first += kRows) {
    float values[kRows];
    SumRows<T, kTaps, kRows>(across, windows + first, values);
#pragma unroll
    for (int r = 0; r < kRows; ++r, out += target.row_pitch) {
      if (first + r >= end_row) break;
      if (plain) {
        Store(Saturate<T>(values[r]), out);
      } else {
        WriteValue(writer, TargetOf(launch), channel, x, top + first + r, values[r]);
      }
    }
  }
}

template <typename T>
const void* KernelOf(int max_taps) {
  return reinterpret_cast<const void*>(max_taps <= 2 ? SumDirectly<T, 2>
                                                     : SumDirectly<T, kMaxDirectTaps>);
}

}  // namespace

const void* DirectKernel(DataType type, int max_taps) {
  if (type == DataType::kF32) return KernelOf<float>(max_taps);
  if (type == DataType::kF16) return KernelOf<Float16>(max_taps);
  return type == DataType::kU16 ? KernelOf<uint16_t>(max_taps) : KernelOf<int16_t>(max_taps);
}

}  // namespace twincv::internal::cuda
