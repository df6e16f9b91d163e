// A thread's way down one column of a tile, on the way back to a frame.

#ifndef TWINCV_CUDA_RESTORE_COLUMN_CUH_
#define TWINCV_CUDA_RESTORE_COLUMN_CUH_

#include <cstdint>

#include "common/jobs/restore.h"
#include "cuda/device/tile.cuh"

namespace twincv::internal::cuda {

static __device__ __noinline__ RestoreTaps TapsOf(const RestoreAxis& axis, int32_t output) {
  return axis.TapsAt(output);
}

// Puts the taps of a tile's rows in shared memory, and returns those of this thread's column. Every
// thread calls it. Those beyond the tile get its last column.
__device__ inline RestoreTaps ShareTaps(const PlacedMaps& maps, const TileBounds& tile,
                                        RestoreTaps* rows) {
  const int thread = threadIdx.x;
  if (thread < tile.rows) rows[thread] = TapsOf(maps.rows, tile.y + thread);
  const RestoreTaps column = TapsOf(maps.columns, tile.x + Min(thread, tile.columns - 1));
  __syncthreads();
  return column;
}

// PlacedMaps::Sample for each row. The results of the horizontal pass stay in registers for as long
// as rows need them. `value_at` takes a column and a row of the maps, and `emit` a row of the tile
// and its value.
template <int kTaps, typename ValueAt, typename Emit>
__device__ __forceinline__ void WalkDown(const PlacedMaps& maps, const RestoreTaps& column,
                                         const RestoreTaps* rows, int count,
                                         const ValueAt& value_at, const Emit& emit) {
  int32_t pixels[kTaps];
#pragma unroll
  for (int t = 0; t < kTaps; ++t) pixels[t] = maps.columns.Pixel(column.first + t);
  float lines[kTaps] = {};
  int32_t next_line = 0;
#pragma unroll 1
  for (int r = 0; r < count; ++r) {
    const RestoreTaps row = rows[r];
#pragma unroll 1
    for (next_line = Max(next_line, row.first); next_line < row.first + kTaps; ++next_line) {
      const int32_t y = maps.rows.Pixel(next_line);
#pragma unroll
      for (int t = 1; t < kTaps; ++t) lines[t - 1] = lines[t];
      lines[kTaps - 1] =
          column.Blend(kTaps, [&](int t) { return value_at(pixels[Min(t, kTaps - 1)], y); });
    }
    emit(r, row.Blend(kTaps, [&](int t) { return lines[Min(t, kTaps - 1)]; }));
  }
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESTORE_COLUMN_CUH_
