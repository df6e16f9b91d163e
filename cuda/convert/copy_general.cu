// Converts or pads any image or tensor that keeps its size. A thread has one value of the output in
// each of a few rows, so stores are contiguous in either layout.

#include <cstdint>

#include "cuda/resize/job.cuh"

namespace twincv::internal::cuda {
namespace {

// The rows in [first, end) are sampled, and the rest of `rows` are padding.
struct Column {
  int32_t x;
  int32_t y;
  int first;
  int end;
  int rows;
};

__device__ __forceinline__ void CopyColumn(const Reader& reader, const Writer& writer,
                                           const ImageJob& job, int channel, const Column& column) {
  const int from = reader.output_channel_from[channel];
  const int32_t x = job.columns.SourceOf(column.x);
  const int32_t y = job.rows.SourceOf(column.y);
  const auto for_sampled = [&](const auto& function) {
#pragma unroll
    for (int r = 0; r < kCopyRows; ++r) {
      if (r >= column.first && r < column.end) function(r);
    }
  };
  if (reader.depth == DataType::kI32 && !writer.normalizes) {
#pragma unroll 1
    for (int r = 0; r < column.rows; ++r) {
      WriteValue(writer, job.target, channel, column.x, column.y + r,
                 job.source.At<int32_t>(reader.components[from], x, y + r));
    }
    return;
  }

  float values[kCopyRows] = {};
  if (from == kOpaque) {
    for_sampled([&](int r) { values[r] = OpaqueValue(reader.depth); });
  } else if (reader.conversion != Conversion::kNone) {
    for_sampled([&](int r) { values[r] = ReadPixel(job.source, reader, x, y + r).channel[from]; });
  } else {
    const Component component = reader.components[from];
    const int64_t pitch = job.source.pitches[component.plane];
    VisitType(reader.source_type, [&]<typename T>(T) {
      const uint8_t* top = job.source.Row(component, y) + component.Column(x) * sizeof(T);
      // One test of the alignment, so that all the loads are in flight together.
      if ((reinterpret_cast<uintptr_t>(top) | pitch) % sizeof(T) == 0) {
        for_sampled([&](int r) {
          values[r] = static_cast<float>(ToWork(*reinterpret_cast<const T*>(top + r * pitch)));
        });
      } else {
        for_sampled(
            [&](int r) { values[r] = ReadPixel(job.source, reader, x, y + r).channel[from]; });
      }
    });
  }
  if (writer.normalizes) {
    for_sampled([&](int r) {
      values[r] =
          writer.ValueOf(values[r], channel, writer.NormalizerAt(channel, column.x, column.y + r));
    });
  }
  VisitType(writer.type, [&]<typename T>(T) {
    uint8_t* out = writer.At(job.target, sizeof(T), channel, column.x, column.y);
    const int64_t pitch = job.target.row_pitch;
#pragma unroll
    for (int r = 0; r < kCopyRows; ++r, out += pitch) {
      if (r < column.rows)
        Store(
            Saturate<T>(r >= column.first && r < column.end ? values[r] : writer.padding[channel]),
            out);
    }
  });
}

__global__ void __launch_bounds__(kCopyThreads, 4)
    CopyValues(const __grid_constant__ ResizeLaunch launch) {
  __shared__ ImageJob job;
  if (threadIdx.x == 0) CopyListedJob(launch, job);
  __syncthreads();
  const Writer& writer = launch.writer;
  const int32_t index = blockIdx.x * kCopyThreads + threadIdx.x;
  Column column;
  column.x = writer.planar ? index : index / writer.channels;
  column.y = launch.grid.first_row + blockIdx.y * kCopyRows;
  column.rows = Min(job.target.size.height - column.y, kCopyRows);
  if (column.x >= job.target.size.width || column.rows <= 0) return;
  column.first = job.rows.begin - column.y;
  column.end = job.columns.Samples(column.x) ? job.rows.end - column.y : 0;
#pragma unroll 1
  for (int plane = 0; plane < writer.Planes(); ++plane) {
    CopyColumn(launch.reader, writer, job, writer.planar ? plane : index % writer.channels, column);
  }
}

constexpr Function<ResizeLaunch> kFunctions[] = {CopyValues};

bool CanRun(const ResizeCase& which) { return !which.indirect && which.job.IsUnchanged(); }

Tiling Prepare(ResizeLaunch& launch, const LaunchSize& batch) {
  const Writer& writer = launch.writer;
  return {DivideRoundingUp(batch.size.width * (writer.planar ? 1 : writer.channels), kCopyThreads),
          kCopyThreads, kCopyRows};
}

}  // namespace

extern const ResizeKernel kGeneralCopy = {.name = "cuda/convert/copy_general",
                                          .can_run = CanRun,
                                          .functions = kFunctions,
                                          .prepare = Prepare};

}  // namespace twincv::internal::cuda
