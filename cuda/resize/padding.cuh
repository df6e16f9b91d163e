// Pads an 8-bit resize's tile in shared memory, and writes it out.

#ifndef TWINCV_CUDA_RESIZE_PADDING_CUH_
#define TWINCV_CUDA_RESIZE_PADDING_CUH_

#include "cuda/resize/job.cuh"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {

static __device__ __noinline__ void PadColumn(const Writer& writer, Target target, TileBounds tile,
                                              int first_row, int end_row) {
  for (int r = 0; static_cast<int>(threadIdx.x) < tile.columns && r < tile.rows; ++r) {
    if (r < first_row || r >= end_row)
      WritePadding(writer, target, tile.x + threadIdx.x, tile.y + r);
  }
}

// Every thread calls this, having sampled the rows in [first_row, end_row) of its column. Where no
// 8-bit pixel normalises to the padding's value, the padding is stored again after the tile.
template <typename Row>
__device__ __forceinline__ void PadAndWriteTile(const ResizeLaunch& launch, const TileBounds& tile,
                                                int first_row, int end_row, Row* rows) {
  const Writer& writer = launch.writer;
#pragma unroll 1
  for (int c = 0; end_row - first_row < tile.rows && c < writer.channels; ++c) {
    const int slot = TileIndex(writer, threadIdx.x, c);
    const uint8_t fill = writer.fill[c];
#pragma unroll 4
    for (int r = 0; r < tile.rows; ++r) {
      if (r < first_row || r >= end_row) rows[r].values[slot] = fill;
    }
  }
  __syncthreads();
  WriteTile(writer, TargetOf(launch), tile, rows);
  if (writer.fill_pads) return;
  __syncthreads();
  PadColumn(writer, TargetOf(launch), tile, first_row, end_row);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_PADDING_CUH_
