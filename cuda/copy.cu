// An unchanged image of any type. A thread has one value of the output in each of a few rows, so
// stores are contiguous in either layout.

#include <cstdint>

#include "cuda/instructions.cuh"
#include "cuda/route.cuh"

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
                                           const Route& route, int channel, const Column& column) {
  const int from = reader.output_channel_from[channel];
  const int32_t x = route.columns.SourceOf(column.x);
  const int32_t y = route.rows.SourceOf(column.y);
  const auto for_sampled = [&](const auto& function) {
#pragma unroll
    for (int r = 0; r < kCopyRows; ++r) {
      if (r >= column.first && r < column.end) function(r);
    }
  };
  if (reader.depth == DataType::kI32 && !writer.normalizes) {
#pragma unroll 1
    for (int r = 0; r < column.rows; ++r) {
      WriteValue(writer, route.target, channel, column.x, column.y + r,
                 route.source.At<int32_t>(reader.components[from], x, y + r));
    }
    return;
  }

  float values[kCopyRows] = {};
  if (from == kOpaque) {
    for_sampled([&](int r) { values[r] = OpaqueValue(reader.depth); });
  } else if (reader.conversion != Conversion::kNone) {
    for_sampled(
        [&](int r) { values[r] = ReadPixel(route.source, reader, x, y + r).channel[from]; });
  } else {
    const Component component = reader.components[from];
    const int64_t pitch = route.source.pitches[component.plane];
    VisitType(reader.source_type, [&]<typename T>(T) {
      const uint8_t* top = route.source.Row(component, y) + component.Column(x) * sizeof(T);
      // One test of the alignment, so that all the loads are in flight together.
      if ((reinterpret_cast<uintptr_t>(top) | pitch) % sizeof(T) == 0) {
        for_sampled([&](int r) {
          values[r] = static_cast<float>(ToWork(*reinterpret_cast<const T*>(top + r * pitch)));
        });
      } else {
        for_sampled(
            [&](int r) { values[r] = ReadPixel(route.source, reader, x, y + r).channel[from]; });
      }
    });
  }
  if (writer.normalizes) {
    for_sampled([&](int r) {
      values[r] = Normalize(values[r], writer.NormalizerAt(channel, column.x, column.y + r),
                            writer.divides);
    });
  }
  VisitType(writer.type, [&]<typename T>(T) {
    uint8_t* out = writer.At(route.target, sizeof(T), channel, column.x, column.y);
    const int64_t pitch = route.target.row_pitch;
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
  __shared__ Route route;
  ShareRoute<false>(launch, route);
  const Writer& writer = launch.writer;
  const int32_t index = blockIdx.x * kCopyThreads + threadIdx.x;
  Column column;
  column.x = writer.planar ? index : index / writer.channels;
  column.y = launch.grid.first_row + blockIdx.y * kCopyRows;
  column.rows = Min(route.target.size.height - column.y, kCopyRows);
  if (column.x >= route.target.size.width || column.rows <= 0) return;
  column.first = route.rows.begin - column.y;
  column.end = route.columns.Samples(column.x) ? route.rows.end - column.y : 0;
#pragma unroll 1
  for (int plane = 0; plane < writer.Planes(); ++plane) {
    CopyColumn(launch.reader, writer, route, writer.planar ? plane : index % writer.channels,
               column);
  }
}

// A thread has a pixel in each of a few rows, and loads all of their values before it uses any.
__global__ void __launch_bounds__(kCopyThreads)
    CopyToPlanes(const __grid_constant__ ResizeLaunch launch) {
  const Reader& reader = launch.reader;
  const Writer& writer = launch.writer;
  const Route& route = ListedRoute(launch);
  const TileBounds tile = BoundsOf(launch, kCopyThreads);
  if (static_cast<int>(threadIdx.x) >= tile.columns || tile.rows <= 0) return;
  const int32_t x = tile.x + threadIdx.x;
  const auto for_each_value = [&](const auto& function) {
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c >= writer.channels) break;
#pragma unroll
      for (int r = 0; r < kPlaneCopyRows; ++r) function(c, r);
    }
  };
  float values[kMaxChannels][kPlaneCopyRows];
  VisitType(reader.source_type, [&]<typename T>(T) {
    const int64_t pitch = route.source.pitches[0];
    const uint8_t* top = route.source.planes[0] +
                         ImageIndex(launch.grid) * launch.grid.source_stride +
                         route.rows.SourceOf(tile.y) * pitch +
                         route.columns.SourceOf(x) * reader.components[0].step * sizeof(T);
    T loaded[kMaxChannels][kPlaneCopyRows];
    for_each_value([&](int c, int r) {
      loaded[c][r] =
          LoadReadOnly<T>(top + Min(r, tile.rows - 1) * pitch +
                          reader.components[reader.output_channel_from[c]].offset * sizeof(T));
    });
    for_each_value([&](int c, int r) { values[c][r] = static_cast<float>(ToWork(loaded[c][r])); });
  });
  if (writer.normalizes)
    for_each_value([&](int c, int r) {
      values[c][r] = Normalize(values[c][r], writer.normalizers[c], writer.divides);
    });
  const Target target = TargetOf(launch);
  VisitType(writer.type, [&]<typename T>(T) {
    uint8_t* top = target.Row(0, tile.y) + x * sizeof(T);
    for_each_value([&](int c, int r) {
      if (r < tile.rows)
        StoreAligned(Saturate<T>(values[c][r]),
                     top + c * target.plane_pitch + r * target.row_pitch);
    });
  });
}

}  // namespace

const void* PlaneCopyKernel() { return reinterpret_cast<const void*>(CopyToPlanes); }

const void* CopyKernel() { return reinterpret_cast<const void*>(CopyValues); }

}  // namespace twincv::internal::cuda
