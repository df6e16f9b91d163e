// Copies an area of packed 8-bit pixels to shared memory, with the border and a word for each
// pixel.

#ifndef TWINCV_CUDA_WARP_SHARED_AREA_CUH_
#define TWINCV_CUDA_WARP_SHARED_AREA_CUH_

#include <cstdint>

#include "cuda/device/instructions.cuh"
#include "cuda/warp/kernels.h"

namespace twincv::internal::cuda {

static_assert(kSharedColumns % 8 == 4);

// Each pixel has a word. The bytes of it that the pixel does not fill are undefined.
struct alignas(16) SharedArea {
  uint32_t pixels[kSharedRows * kSharedColumns];
};

// What to copy. It is worked out once for the block.
struct alignas(16) AreaPlan {
  enum class Way : uint8_t { kWords, kShiftedWords, kWithBorder };

  AreaPlan() = default;
  // The area must fit, and start at a multiple of four.
  __device__ AreaPlan(const WarpJob& job, int step, const Rect& wanted)
      : area(wanted),
        first(RowAt(job.source.planes[0] + wanted.x * step, wanted.y,
                    static_cast<int32_t>(job.source.pitches[0]))),
        pitch(static_cast<int32_t>(job.source.pitches[0])) {
    const bool aligned = (reinterpret_cast<uintptr_t>(job.source.planes[0]) | pitch) % 4 == 0;
    // Whole words are loaded only where they lie inside the view.
    const int32_t margin = aligned ? 0 : DivideRoundingUp(3, step);
    const bool inside = area.x >= margin &&
                        area.x + (area.width + 3 & -4) + margin <= job.size.width && area.y >= 0 &&
                        area.y + area.height <= job.size.height;
    way = !inside ? Way::kWithBorder : aligned ? Way::kWords : Way::kShiftedWords;
  }

  Rect area;
  const uint8_t* first;  // Its corner, which may lie outside the source.
  int32_t pitch;
  Way way;
};

// A thread has four neighbouring pixels of every few rows.
template <int kStep>
class AreaLoader {
 public:
  __device__ explicit AreaLoader(SharedArea& shared)
      : x_(4 * (threadIdx.x % kQuads)),
        y_(threadIdx.x < kQuads * kRows ? threadIdx.x / kQuads : kSharedRows),
        out_(reinterpret_cast<uint4*>(shared.pixels) + threadIdx.x) {}

  // Every thread calls this. The block may still be reading the area before.
  __device__ __forceinline__ void Run(const AreaPlan& plan, const WarpJob& job,
                                      const Pixel& background) const {
    const int32_t rows = x_ < plan.area.width ? plan.area.height - y_ : 0;
    if (plan.way == AreaPlan::Way::kWithBorder) {
      __syncthreads();
      if (rows > 0) CopyWithBorder(job, background, plan.area.x + x_, plan.area.y + y_, rows);
    } else if (plan.way == AreaPlan::Way::kShiftedWords) {
      CopyWords<false, kRounds>(plan, rows);
    } else if (plan.area.height > kUnturnedRounds * kRows) {
      CopyWords<true, kRounds>(plan, rows);
    } else {
      CopyWords<true, kUnturnedRounds>(plan, rows);
    }
    __syncthreads();
  }

 private:
  static constexpr int kQuads = kSharedColumns / 4;
  static constexpr int kRows = kTileColumns / kQuads;
  static constexpr int kRounds = DivideRoundingUp(kSharedRows, kRows);
  static constexpr int kUnturnedRounds = DivideRoundingUp(kSquareSide, kRows);

  template <bool kAligned, int kCount>
  __device__ __forceinline__ void CopyWords(const AreaPlan& plan, int32_t rows) const {
    // Threads beyond the area load its edge again, which costs less than a branch.
    const uint8_t* top = plan.first + Min(x_, plan.area.width - 1 & -4) * kStep;
    uint32_t words[kCount][kStep + 1];
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const auto address = reinterpret_cast<uintptr_t>(
          RowAt(top, Min(y_ + i * kRows, plan.area.height - 1), plan.pitch));
      const auto* from =
          reinterpret_cast<const uint32_t*>(kAligned ? address : address & ~uintptr_t{3});
#pragma unroll
      for (int w = 0; w < kStep; ++w) words[i][w] = __ldg(from + w);
      words[i][kStep] = !kAligned && address % 4 != 0 ? __ldg(from + kStep) : 0;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      uint32_t* own = words[i];
      const auto low_bits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(top)) +
                            (y_ + i * kRows) * static_cast<uint32_t>(plan.pitch);
#pragma unroll
      for (int w = 0; !kAligned && w < kStep; ++w)
        own[w] = __funnelshift_r(own[w], own[w + 1], 8 * low_bits);
      const auto pixel = [&](int k) {
        return __funnelshift_r(own[k * kStep / 4], own[k * kStep / 4 + 1], 8 * k * kStep);
      };
      if (i * kRows < rows) out_[i * kRows * kQuads] = {pixel(0), pixel(1), pixel(2), pixel(3)};
    }
  }

  __device__ __forceinline__ void CopyWithBorder(const WarpJob& job, const Pixel& background,
                                                 int32_t x, int32_t y, int32_t rows) const {
    const Border border = job.border;
    const int32_t height = job.size.height;
    const auto pitch = static_cast<int32_t>(job.source.pitches[0]);
    const uint8_t* tops[4];
    bool inside[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const int32_t column = Index(border, x + k, job.size.width);
      tops[k] = job.source.planes[0] + column * kStep;
      inside[k] = column != kOutside;
    }
#pragma unroll 1
    for (int r = 0; r < rows; r += 2 * kRows) {
      const int32_t sources[2] = {
          Index(border, y + r, height),
          r + kRows < rows ? Index(border, y + r + kRows, height) : kOutside};
      Pixel pixels[2][4];
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        Pixel& pixel = pixels[i / 4][i % 4] = background;
        const uint8_t* first = RowAt(tops[i % 4], sources[i / 4], pitch);
#pragma unroll
        for (int c = 0; c < kStep; ++c) {
          if (inside[i % 4] && sources[i / 4] != kOutside) pixel.channel[c] = __ldg(first + c);
        }
      }
      const auto put = [&](int i) {
        uint32_t words[4] = {};
#pragma unroll
        for (int v = 0; v < 4 * kStep; ++v)
          words[v / kStep] += static_cast<uint32_t>(pixels[i][v / kStep].channel[v % kStep])
                              << 8 * (v % kStep);
        out_[(r + i * kRows) * kQuads] = {words[0], words[1], words[2], words[3]};
      };
      put(0);
      if (r + kRows < rows) put(1);
    }
  }

  // BorderIndex, with the long part out of line.
  static __device__ __forceinline__ int32_t Index(Border border, int32_t index, int32_t length) {
    return HasBackground(border) || (index >= 0 && index < length)
               ? BorderIndex(Border::kConstant, index, length)
               : FarIndex(border, index, length);
  }

  static __device__ __noinline__ int32_t FarIndex(Border border, int32_t index, int32_t length) {
    return BorderIndex(border, index, length);
  }

  int32_t x_;  // These two count from the area's corner.
  int32_t y_;
  uint4* out_;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_SHARED_AREA_CUH_
