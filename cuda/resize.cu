#include <algorithm>
#include <bit>
#include <iterator>

#include "cuda/resize.cuh"
#include "cuda/resize.h"

namespace twincv::internal::cuda {
namespace {

using Kernel = void (*)(ResizeLaunch);

constexpr int32_t kMaxGridSide = 65535;  // In y and z.

// One kernel for each inner loop. Everything else is a uniform branch inside it.
Kernel KernelFor(const Reader& reader) {
  if (reader.conversion == Conversion::kYuvToRgb) {
    return ResizeKernel<ConvertingReader<Conversion::kYuvToRgb, 2>>;
  }
  if (reader.conversion == Conversion::kRgbToGray) {
    return ResizeKernel<ConvertingReader<Conversion::kRgbToGray, 1>>;
  }
  if (reader.channels == 1) return ResizeKernel<PackedReader<1, 1>>;
  if (reader.channels == 4) return ResizeKernel<PackedReader<4, 4>>;
  return reader.components[0].step == 3 ? ResizeKernel<PackedReader<3, 3>>
                                        : ResizeKernel<PackedReader<4, 3>>;
}

// `size` covers the largest of the `count` outputs.
cudaError_t Launch(ResizeLaunch& launch, Size size, int32_t count, int multiprocessors,
                   cudaStream_t stream) {
  const int32_t across = DivideRoundingUp(size.width, kTileColumns);
  const int64_t enough = int64_t{multiprocessors} * kTilesPerMultiprocessor;
  const auto pixel_bytes =
      static_cast<unsigned>(launch.writer.channels * BytesOf(launch.writer.type));
  launch.tile_rows =
      Clamp<int>(std::bit_floor(kTileBytesPerColumn / pixel_bytes), kRowsAtOnce, kMaxTileRows);
  while (launch.tile_rows > kRowsAtOnce &&
         int64_t{count} * across * DivideRoundingUp(size.height, launch.tile_rows) < enough) {
    launch.tile_rows /= 2;
  }

  const int32_t band = kMaxGridSide * launch.tile_rows;
  for (launch.first_row = 0; launch.first_row < size.height; launch.first_row += band) {
    const int32_t down =
        DivideRoundingUp(Min(size.height - launch.first_row, band), launch.tile_rows);
    void* arguments[] = {&launch};
    const cudaError_t error =
        cudaLaunchKernel(KernelFor(launch.jobs[0].reader), dim3(across, down, count),
                         dim3(kTileColumns), arguments, 0, stream);
    if (error != cudaSuccess) return error;
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t LoadResizeKernels() {
  using enum PixelFormat;
  for (const auto& [from, to] : {std::pair{kGray, kGray},
                                 {kRgb, kRgb},
                                 {kRgba, kRgb},
                                 {kRgba, kRgba},
                                 {kRgb, kGray},
                                 {kNv12, kRgb}}) {
    cudaFuncAttributes attributes;
    const cudaError_t error = cudaFuncGetAttributes(&attributes, KernelFor(MakeReader(from, to)));
    if (error != cudaSuccess) return error;
  }
  return cudaSuccess;
}

cudaError_t LaunchResize(const ResizeCall& call, int multiprocessors, cudaStream_t stream) {
  ResizeLaunch launch = {};
  launch.interpolation = call.interpolation;
  launch.strided = call.strided;
  launch.writer = call.writer;
  launch.indirect = call.indirect;
  if (call.strided) {
    launch.source_stride = call.source_stride;
    launch.target_stride = call.target_stride;
  }
  for (int32_t count = 0; launch.first_image < call.count; launch.first_image += count) {
    const auto remaining = static_cast<int32_t>(call.count - launch.first_image);
    const ResizeJob* jobs = call.strided ? call.jobs : call.jobs + launch.first_image;
    // A launch takes a run of jobs that share a kernel. Its grid covers the largest output, so an
    // image that would leave most of that idle starts another.
    Size size = jobs[0].target.size;
    int64_t pixels = int64_t{size.width} * size.height;
    launch.jobs[0] = jobs[0];
    for (count = 1; !call.strided && count < Min(remaining, kJobsPerLaunch); ++count) {
      const Size next = jobs[count].target.size;
      const Size both = {Max(size.width, next.width), Max(size.height, next.height)};
      pixels += int64_t{next.width} * next.height;
      const int64_t idle = int64_t{both.width} * both.height * (count + 1) - pixels;
      if (KernelFor(jobs[count].reader) != KernelFor(jobs[0].reader) ||
          idle > kMaxIdlePixels + pixels) {
        break;
      }
      launch.jobs[count] = jobs[count];
      size = both;
    }
    if (call.strided) count = Min(remaining, kMaxGridSide);
    if (const cudaError_t error = Launch(launch, size, count, multiprocessors, stream))
      return error;
  }
  return cudaSuccess;
}

}  // namespace twincv::internal::cuda
