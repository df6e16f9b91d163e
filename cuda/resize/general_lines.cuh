// Brings part of 32 lines of a source into shared memory, as packed pixels of the reader's depth.
// Alignment, the view's edges and colour conversion end here, so the loops that follow have none.

#ifndef TWINCV_CUDA_RESIZE_GENERAL_LINES_CUH_
#define TWINCV_CUDA_RESIZE_GENERAL_LINES_CUH_

#include <cstdint>

#include "common/math/read.h"
#include "cuda/resize/kernels.h"

namespace twincv::internal::cuda {

// Where one of the reader's channels lies in a pixel in shared memory.
__device__ inline int SharedSlot(const ResizeLaunch& launch, int channel) {
  return launch.packed ? launch.reader.components[channel].offset : channel;
}

// A line holds kWindowWords, which includes up to 3 bytes before its pixels. The spare word spreads
// the lines over the banks.
using SharedLines = uint32_t[kWarpSize][kWindowWords + 1];

// Lines are the source's rows or, with `rows_first`, its columns.
struct LinePart {
  Reach pixels;
  int32_t first_line;
  uint32_t lines;  // A bit for each that is wanted.

  __device__ bool Wants(int line) const { return (lines >> line & 1) != 0; }
};

// A warp takes four lines, and has all of their words on the way at once.
__device__ __forceinline__ void LoadWords(const ResizeLaunch& launch, const Source& source,
                                          const LinePart& part, SharedLines& shared) {
  constexpr int kLines = kWarpSize / kWindowWarps;
  constexpr int kWords = kWindowWords / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const int first_line = threadIdx.x / kWarpSize * kLines;
  const int32_t start = part.pixels.first * launch.shared_pixel_bytes;
  const int32_t bytes = part.pixels.count() * launch.shared_pixel_bytes;
  const int64_t pitch = source.pitches[0];
  const uint8_t* top = source.planes[0] + (part.first_line + first_line) * pitch + start;
  // Otherwise a line's first or last word might reach outside the view, and is taken byte by byte.
  const bool whole =
      ((reinterpret_cast<uintptr_t>(source.planes[0]) | pitch | source.row_bytes[0]) & 3) == 0;
  const int32_t first = whole || start >= 3 ? 0 : 1;
  const int32_t reach = whole || start + bytes + 3 <= source.row_bytes[0] ? bytes : bytes - 3;

  uint32_t loaded[kLines][kWords] = {};
#pragma unroll
  for (int i = 0; i < kLines; ++i) {
    const auto address = reinterpret_cast<uintptr_t>(top + i * pitch);
    const auto* words = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3}) + lane;
    const int32_t left =
        part.Wants(first_line + i) ? static_cast<int32_t>(address % 4) + reach - 4 * lane : 0;
#pragma unroll
    for (int j = 0; j < kWords; ++j) {
      if (4 * j * kWarpSize < left && (j > 0 || lane >= first))
        loaded[i][j] = __ldg(words + j * kWarpSize);
    }
  }
#pragma unroll
  for (int i = 0; i < kLines * kWords; ++i)
    shared[first_line + i / kWords][lane + i % kWords * kWarpSize] = loaded[i / kWords][i % kWords];
  if (first == 0 && reach == bytes) return;
  __syncwarp();
  // Eight lanes for each line: four for its first bytes, and four for its last.
  const int line = lane / 8;
  const int32_t at = lane % 8 < 4 ? lane % 4 : bytes - 1 - lane % 4;
  const uint8_t* from = top + line * pitch;
  if (part.Wants(first_line + line) && at < bytes && (lane % 8 < 4 || at >= 4))
    reinterpret_cast<uint8_t*>(
        shared[first_line + line])[reinterpret_cast<uintptr_t>(from) % 4 + at] = __ldg(from + at);
}

// Three 8-bit components, in any planes.
__device__ __forceinline__ void LoadComponents(const Reader& reader, const Source& source,
                                               const LinePart& part, SharedLines& shared) {
  constexpr int kAtOnce = 3;
#pragma unroll 1
  for (int32_t x = threadIdx.x % kWarpSize; x < part.pixels.count(); x += kAtOnce * kWarpSize) {
    uint32_t columns[kAtOnce][3];
#pragma unroll
    for (int i = 0; i < 3 * kAtOnce; ++i) {
      columns[i / 3][i % 3] = reader.components[i % 3].Column(
          Min(part.pixels.first + x + i / 3 * kWarpSize, part.pixels.end - 1));
    }
#pragma unroll 1
    for (int line = threadIdx.x / kWarpSize; line < kWarpSize; line += kWindowWarps) {
      if (!part.Wants(line)) continue;
      Pixel pixels[kAtOnce] = {};
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        const uint8_t* row = source.Row(reader.components[c], part.first_line + line);
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) pixels[i].channel[c] = __ldg(row + columns[i][c]);
      }
      const auto put = [&](Conversion conversion, int channels) {
#pragma unroll
        for (int i = 0; i < kAtOnce; ++i) {
          const Pixel pixel = Convert(conversion, reader.yuv, pixels[i]);
          auto* out = reinterpret_cast<uint8_t*>(shared[line]) + (x + i * kWarpSize) * channels;
          for (int c = 0; c < channels && x + i * kWarpSize < part.pixels.count(); ++c)
            out[c] = pixel.channel[c];
        }
      };
      if (reader.conversion == Conversion::kYuvToRgb) put(Conversion::kYuvToRgb, 3);
      if (reader.conversion == Conversion::kMaskedYuvToRgb) put(Conversion::kMaskedYuvToRgb, 3);
      if (reader.conversion == Conversion::kRgbToGray) put(Conversion::kRgbToGray, 1);
      if (reader.conversion == Conversion::kNone) put(Conversion::kNone, 3);
    }
  }
}

// 8-bit components where the lines are columns. A lane takes a column, so a warp reads along a row.
static __device__ __noinline__ void LoadColumns(const ResizeLaunch& launch, const Source& source,
                                                LinePart part, SharedLines& shared) {
  const Reader& reader = launch.reader;
  const int line = threadIdx.x % kWarpSize;
  if (!part.Wants(line)) return;
#pragma unroll 4
  for (int32_t y = threadIdx.x / kWarpSize; y < part.pixels.count(); y += kWindowWarps) {
    Pixel pixel = {};
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c >= reader.inputs) continue;
      const Component component = reader.components[c];
      pixel.channel[c] = __ldg(source.Row(component, part.pixels.first + y) +
                               component.Column(part.first_line + line));
    }
    pixel = Convert(reader.conversion, reader.yuv, pixel);
    auto* out = reinterpret_cast<uint8_t*>(shared[line]) + y * launch.shared_step;
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c < reader.channels) out[SharedSlot(launch, c)] = pixel.channel[c];
    }
  }
}

static __device__ __noinline__ void LoadAnyPixels(const ResizeLaunch& launch, const ImageJob& job,
                                                  LinePart part, SharedLines& shared) {
  const Reader& reader = launch.reader;
  for (int line = threadIdx.x / kWarpSize; line < kWarpSize; line += kWindowWarps) {
    for (int32_t x = threadIdx.x % kWarpSize; part.Wants(line) && x < part.pixels.count();
         x += kWarpSize) {
      const int32_t along = part.pixels.first + x;
      const int32_t down = part.first_line + line;
      const bool turned = job.rows_first;
      const PixelOf<float> pixel =
          ReadPixel(job.source, reader, turned ? down : along, turned ? along : down);
      VisitType(reader.depth, [&]<typename T>(T) {
        auto* out = reinterpret_cast<T*>(shared[line]) + x * launch.shared_step;
        for (int c = 0; c < reader.channels; ++c)
          out[SharedSlot(launch, c)] = Saturate<T>(pixel.channel[c]);
      });
    }
  }
}

// Whether lines can be copied as words, which needs aligned values.
__device__ inline bool CopiesWords(const ResizeLaunch& launch, const ImageJob& job) {
  const uint32_t low_bits =
      reinterpret_cast<uintptr_t>(job.source.planes[0]) | job.source.pitches[0];
  return launch.packed && !job.rows_first && (low_bits & (launch.shared_value_bytes - 1)) == 0;
}

// Every thread calls this, and gets the first pixel of its lane's line. A line that was copied as
// words keeps the source's misalignment.
__device__ __forceinline__ const uint8_t* LoadLines(const ResizeLaunch& launch, const ImageJob& job,
                                                    const LinePart& part, SharedLines& shared) {
  const int lane = threadIdx.x % kWarpSize;
  const auto* line = reinterpret_cast<const uint8_t*>(shared[lane]);
  const Source& source = job.source;
  if (CopiesWords(launch, job)) {
    LoadWords(launch, source, part, shared);
    return line + (static_cast<uint32_t>(reinterpret_cast<uintptr_t>(source.planes[0])) +
                   (part.first_line + lane) * static_cast<uint32_t>(source.pitches[0]) +
                   part.pixels.first * launch.shared_pixel_bytes) %
                      4;
  }
  if (launch.reader.source_type != DataType::kU8) {
    LoadAnyPixels(launch, job, part, shared);
  } else if (job.rows_first) {
    LoadColumns(launch, source, part, shared);
  } else {
    LoadComponents(launch.reader, source, part, shared);
  }
  return line;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_GENERAL_LINES_CUH_
