// A thread keeps to four neighbouring values of one column of patches, and goes down the grid's
// rows. Neighbouring threads follow the order of the output, so a warp's stores are contiguous, and
// its short reads from the resized image mostly hit the L2 cache.

#include "cuda/write/patches.h"

#include "cuda/launch.h"
#include "cuda/write/write.cuh"

namespace twincv::internal::cuda {
namespace {

struct PatchLaunch {
  Grid grid;
  Writer writer;
  DataType source_type;
  PatchJob jobs[kJobsPerLaunch];
};

struct MaskLaunch {
  Grid grid;
  MaskJob jobs[kJobsPerLaunch];
};

// Of one plane of a patch.
__host__ __device__ int32_t QuadsOf(const Writer& writer, const PatchJob& job) {
  return DivideRoundingUp(job.first.size.width * job.first.size.height * writer.step, 4);
}

// Whether every four values of a patch are one aligned store.
__device__ bool TakesQuads(const Writer& writer, const PatchJob& job) {
  const Target& first = job.first;
  const int32_t row_values = first.size.width * writer.step;
  const bool is_one_run = first.row_pitch == first.size.width * writer.PixelBytes();
  const int64_t run_bytes = is_one_run ? first.row_pitch * first.size.height : first.row_pitch;
  const auto low_bits =
      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(first.data) | run_bytes |
                            first.plane_pitch | job.patch_pitch | job.repeat_pitch);
  return low_bits % (4 * BytesOf(writer.type)) == 0 && (is_one_run || row_values % 4 == 0) &&
         (writer.method == WriteMethod::kCopy ||
          (writer.method == WriteMethod::kFma && IsFloat(writer.type)));
}

// Where a thread's values lie in their patch.
struct Quad {
  int32_t column;  // Of the grid.
  int32_t x[4];
  int32_t y[4];
  int channel[4];
};

template <typename T>
__device__ __forceinline__ void WriteQuadsDown(const Writer& writer, const PatchJob& job,
                                               const Quad& quad, int32_t begin, int32_t end) {
  const Size patch = job.first.size;
  const int32_t left = quad.column * patch.width;
  const int32_t top = begin * patch.height;
  const uint8_t* from[4];
  int32_t rows_left[4];  // Of the source, from the value's row in the next patch on.
  ChannelNormalizer normalizers[4];
  float padding[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    from[i] = writer.At(job.source, 1, quad.channel[i], left + quad.x[i], top + quad.y[i]);
    rows_left[i] =
        left + quad.x[i] < job.source.size.width ? job.source.size.height - top - quad.y[i] : 0;
    normalizers[i] = writer.normalizers[quad.channel[i]];
    padding[i] = writer.padding[quad.channel[i]];
  }
  // Each row's bytes are loaded while the row before it is written.
  const int64_t pitch = job.source.row_pitch * patch.height;
  int32_t bytes[4];  // Negative for padding.
  const auto load = [&] {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      bytes[i] = rows_left[i] > 0 ? __ldg(from[i]) : -1;
      from[i] += pitch;
      rows_left[i] -= patch.height;
    }
  };
  load();
  // PlaceOf divides, which takes longer than all else here, so the loop steps from place to place.
  uint8_t* place = writer.At(job.first, sizeof(T), quad.channel[0], quad.x[0], quad.y[0]) +
                   job.PlaceOf(quad.column, begin) * job.patch_pitch;
  const int32_t block = job.block;
  const int64_t step = block * job.patch_pitch;
  const int64_t step_to_next_block = (job.grid.width - block + 1) * step;
  const int32_t repeats = job.repeats;
#pragma unroll 1
  for (int32_t row = begin, in_block = begin % block; row < end; ++row) {
    float values[4];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      values[i] = bytes[i] < 0 ? padding[i] : NormalizeByFma(bytes[i], normalizers[i]);
    load();
    uint8_t* out = place;
    in_block = in_block + 1 == block ? 0 : in_block + 1;
    place += in_block == 0 ? step_to_next_block : step;
#pragma unroll 1
    for (int32_t repeat = 0; repeat < repeats; ++repeat, out += job.repeat_pitch) {
      if constexpr (sizeof(T) == 1) {
        *reinterpret_cast<uchar4*>(out) = {
            SaturateNumber<T>(values[0]), SaturateNumber<T>(values[1]),
            SaturateNumber<T>(values[2]), SaturateNumber<T>(values[3])};
      } else {
        StoreQuad<T>(values, out);
      }
    }
  }
}

__global__ void __launch_bounds__(kPatchThreads, kPatchResidentBlocks)
    WritePatches(const __grid_constant__ PatchLaunch launch) {
  const Writer& writer = launch.writer;
  const PatchJob& job = launch.jobs[blockIdx.z];
  const uint32_t quads = QuadsOf(writer, job);
  const uint32_t index = blockIdx.x * kPatchThreads + threadIdx.x;
  const uint32_t planes = index / quads;  // Before this thread's.
  const uint32_t row_values = job.first.size.width * writer.step;
  const int32_t begin = launch.grid.first_row + blockIdx.y * launch.grid.tile_rows;
  const int32_t end = Min(begin + launch.grid.tile_rows, job.grid.height);
  Quad quad;
  quad.column = writer.planar ? planes / 3 : planes;
  if (quad.column >= job.grid.width) return;
  uint32_t y = 4 * (index - planes * quads) / row_values;
  uint32_t value = 4 * (index - planes * quads) - y * row_values;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    quad.x[i] = writer.planar ? value : value / 3;
    quad.y[i] = y;
    quad.channel[i] = (writer.planar ? planes : value) % 3;
    if (++value == row_values) value = 0, ++y;
  }
  if (launch.source_type == DataType::kU8 && TakesQuads(writer, job)) {
    if (writer.type == DataType::kF32) return WriteQuadsDown<float>(writer, job, quad, begin, end);
    if (writer.type == DataType::kF16)
      return WriteQuadsDown<Float16>(writer, job, quad, begin, end);
    if (writer.type == DataType::kU8) return WriteQuadsDown<uint8_t>(writer, job, quad, begin, end);
    return WriteQuadsDown<BFloat16>(writer, job, quad, begin, end);
  }
  for (int32_t row = begin; row < end; ++row) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (quad.y[i] < job.first.size.height)
        WritePatchValue(writer, launch.source_type, job, quad.column, row, quad.channel[i],
                        quad.x[i], quad.y[i]);
    }
  }
}

__global__ void __launch_bounds__(kMaskThreads)
    WriteMasks(const __grid_constant__ MaskLaunch launch) {
  const MaskJob job = launch.jobs[blockIdx.z];
  const TileBounds tile = BoundsIn(job.size, launch.grid, kMaskThreads);
  for (int32_t y = 0; static_cast<int32_t>(threadIdx.x) < tile.columns && y < tile.rows; ++y)
    job.Write(tile.x + threadIdx.x, tile.y + y);
}

// `size_of` gives a job's threads across and its rows.
template <typename Parameters, typename Job, typename SizeOf>
cudaError_t LaunchJobs(Parameters& launch, const void* function, const Jobs<Job>& jobs,
                       Tiling tiling, const SizeOf& size_of, Queue& queue) {
  const auto alike = [](const Job&, const Job&) { return true; };
  return ForEachRun(
      jobs, launch.grid, size_of, alike, [&](const Job* run, int32_t count, Size size) {
        for (int32_t i = 0; i < count; ++i) launch.jobs[i] = run[i];
        tiling.across = DivideRoundingUp(size.width, tiling.threads);
        return LaunchTiles(queue, kPatchesName, function, launch, tiling, size.height, count);
      });
}

}  // namespace

const void* PatchFunction() { return reinterpret_cast<const void*>(WritePatches); }
const void* MaskFunction() { return reinterpret_cast<const void*>(WriteMasks); }

cudaError_t LaunchPatches(const PatchCall& call, Queue& queue) {
  PatchLaunch launch = {{}, call.writer, call.source_type, {}};
  const auto size_of = [&](const PatchJob& job) {
    return Size{job.grid.width * call.writer.Planes() * QuadsOf(call.writer, job), job.grid.height};
  };
  return LaunchJobs(launch, PatchFunction(), call.jobs,
                    {0, kPatchThreads, kPatchRows, 1, kPatchBlocksPerMultiprocessor}, size_of,
                    queue);
}

cudaError_t LaunchMasks(const Jobs<MaskJob>& jobs, Queue& queue) {
  MaskLaunch launch = {};
  return LaunchJobs(
      launch, MaskFunction(), jobs, {0, kMaskThreads, kMaskRows},
      [](const MaskJob& job) { return job.size; }, queue);
}

}  // namespace twincv::internal::cuda
