// PyTorch's resizes of floats (common/math/torch_float.h), with a thread for each output pixel.
//
// A tile's rows share the weights of its 32 columns. For 8-bit images, they also share a table of
// the floats that the normalisation makes of each value before the resize.

#include "common/math/torch_float.h"
#include "cuda/resize/indirect.cuh"

namespace twincv::internal::cuda {
namespace {

// A column's window, with its first weights in shared memory.
struct KeptWindow {
  __device__ int32_t count() const { return window.count(); }
  __device__ int32_t first_fused() const { return window.first_fused(); }
  __device__ int32_t Index(int32_t term) const { return window.Index(term); }
  __device__ float Weight(int32_t term) const {
    return term < kKeptTorchTerms ? weights[term * kWarpSize] : window.Weight(term);
  }

  const TorchWindow& window;
  const float* weights;
};

__global__ void __launch_bounds__(kWarpSize* kTorchFloatWarps)
    ResizeAsTorchDoes(const __grid_constant__ ResizeLaunch launch) {
#pragma nv_diag_suppress static_var_with_dynamic_init  // It is written before it is read.
  __shared__ ImageJob job;
  __shared__ TorchWindow windows[kWarpSize];
  __shared__ float weights[kKeptTorchTerms][kWarpSize];
  __shared__ float floats[kMaxChannels][kTableValues];
  static_assert(kWarpSize * kTorchFloatWarps == kTableValues);

  const TileBounds tile = BoundsOf(launch, kWarpSize);
  if (tile.empty()) return;
  if (threadIdx.x == 0) {
    launch.job_source == ResizeLaunch::JobSource::kListed ? CopyListedJob(launch, job)
                                                          : LowerIndirect(launch, &job);
  }
  __syncthreads();
  // An indirect batch goes to every kernel that one of its images might need.
  if (job.arithmetic != Arithmetic::kTorchFloat) return;
  const Writer& writer = launch.writer;
  const Reader& reader = launch.reader;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const int32_t x = tile.x + lane;
  const int32_t y = tile.y + warp;
  if (warp == 0 && job.columns.Samples(x)) windows[lane] = TorchWindow(job.columns, x);
  for (int c = 0; c < writer.channels; ++c) {
    floats[c][threadIdx.x] =
        Normalize(static_cast<float>(threadIdx.x),
                  StepsBefore(writer.resize_on, writer.normalizers[c]), writer.divides);
  }
  __syncthreads();
  const int32_t kept = job.columns.Samples(x) ? Min(windows[lane].count(), kKeptTorchTerms) : 0;
  for (int32_t term = warp; term < kept; term += kTorchFloatWarps)
    weights[term][lane] = windows[lane].Weight(term);
  __syncthreads();
  if (lane >= tile.columns || warp >= tile.rows) return;
  if (!job.columns.Samples(x) || !job.rows.Samples(y))
    return WritePadding(writer, job.target, x, y);

  const KeptWindow columns = {windows[lane], &weights[0][lane]};
  const TorchWindow rows(job.rows, y);
  if (reader.source_type != DataType::kU8 || reader.conversion != Conversion::kNone) {
    return ResizePixelAsTorch(job, reader.depth, writer, columns, rows, x, y,
                              [&](int32_t column, int32_t row) {
                                return ReadForTorch(job.source, reader, writer, column, row);
                              });
  }
  const uint8_t* firsts[kMaxChannels];
  int64_t pitches[kMaxChannels];
  const int step = reader.components[0].step;
#pragma unroll
  for (int c = 0; c < kMaxChannels; ++c) {
    const Component component =
        reader.components[reader.output_channel_from[c < writer.channels ? c : 0]];
    firsts[c] = job.source.Row(component, 0) + component.offset;
    pitches[c] = job.source.pitches[component.plane];
  }
  ResizePixelAsTorch(
      job, reader.depth, writer, columns, rows, x, y, [&](int32_t column, int32_t row) {
        PixelOf<float> pixel = {};
#pragma unroll
        for (int c = 0; c < kMaxChannels; ++c) {
          if (c < writer.channels)
            pixel.channel[c] = floats[c][firsts[c][row * pitches[c] + column * step]];
        }
        return pixel;
      });
}

constexpr Function<ResizeLaunch> kFunctions[] = {ResizeAsTorchDoes};

bool CanRun(const ResizeCase& which) { return which.job.arithmetic == Arithmetic::kTorchFloat; }

Tiling Prepare(ResizeLaunch& /*launch*/, const LaunchSize& batch) {
  return {DivideRoundingUp(batch.size.width, kWarpSize), kWarpSize * kTorchFloatWarps,
          kTorchFloatWarps};
}

}  // namespace

extern const ResizeKernel kTorchFloatResize = {.name = "cuda/resize/torch_float",
                                               .can_run = CanRun,
                                               .functions = kFunctions,
                                               .prepare = Prepare};

}  // namespace twincv::internal::cuda
