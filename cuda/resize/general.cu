// The general resize: windows of any length, for any format and type.
//
// A block makes a tile of up to 32x32 pixels. It loads the tile's source lines into shared memory
// in groups of 32, and sums them across with a lane for each line, so that a warp shares every
// weight. It then adds the group's share to the tile's pixels, which stay in registers. A line is a
// source row or, with `rows_first`, a source column, and across then means down the image.

#include <cstdint>
#include <functional>

#include "common/math/window_sum.h"
#include "cuda/device/integer_floats.cuh"
#include "cuda/device/lanes.cuh"
#include "cuda/resize/general_lines.cuh"
#include "cuda/resize/indirect.cuh"

namespace twincv::internal::cuda {
namespace {

constexpr int kSide = kWindowTileSide;
constexpr int kPerWarp = kSide / kWindowWarps;  // Outputs across, and outputs down.

template <typename Sum>
struct alignas(16) Sums : PixelOf<Sum> {};

// The odd pitches spread a warp's lines over the banks.
template <typename Sum>
struct WindowMemory {
  Sums<Sum> lines[kSide][kSide + 1];         // By line of the group, then place across.
  alignas(16) Sum across[kKeptTaps][kSide];  // By tap, then place.
  Sum down[kSide][kKeptTaps];                // By place, then tap.
  SharedLines shared;
  Window windows[2][kSide];
};

template <typename Sum, typename T>
__device__ __forceinline__ Sum ValueOf(T value) {
  if constexpr (sizeof(T) == 1) {
    return std::bit_cast<Sum>(uint32_t{value});  // See kByteWeightScale.
  } else {
    return ToWork(value);
  }
}

// Calls `function` with a value of the type in shared memory.
template <typename Sum, typename Function>
__device__ __forceinline__ void VisitDepth(DataType depth, const Function& function) {
  if constexpr (std::is_same_v<Sum, float>) {
    if (depth == DataType::kF32) return function(float{});
    if (depth == DataType::kF16) return function(Float16{});
    if (depth == DataType::kU16) return function(uint16_t{});
    if (depth == DataType::kI16) return function(int16_t{});
  }
  function(uint8_t{});
}

// Sums groups of lines across, into WindowMemory::lines. Every thread makes every call.
template <typename Sum>
class AcrossPass {
 public:
  // A lane that is not `sampled` has the window of the nearest that is.
  __device__ AcrossPass(const ResizeLaunch& launch, const ImageJob& job, bool sampled,
                        WindowMemory<Sum>& memory)
      : launch_(launch),
        job_(job),
        memory_(memory),
        sampled_(__ballot_sync(kAllLanes, sampled)),
        own_(memory.windows[0][Lane()].reach()),
        taps_(ReduceLanes(own_.count(), [](int32_t a, int32_t b) { return Max(a, b); })),
        room_((4 * kWindowWords - 3) / launch.shared_pixel_bytes),
        quad_end_(FirstOf(Lane() | (kPerWarp - 1)) + taps_) {
    in_quads_ = __all_sync(kAllLanes, taps_ <= kKeptTaps && quad_end_ - own_.first <= room_);
    for (int tap = Warp(); in_quads_ && tap < taps_; tap += kWindowWarps)
      memory.across[tap][Lane()] = tap < own_.count() ? WeightOf(Lane(), tap) : 0;
  }

  __device__ __forceinline__ void Run(int32_t first_line, uint32_t lines) const {
    int32_t end = 0;
#pragma unroll 1
    for (uint32_t open = sampled_, done = 0; open != 0; open &= ~done) {
      const int32_t first =
          in_quads_ ? FirstOf((__ffs(open) - 1) & -kPerWarp) : Max(end, FirstOf(__ffs(open) - 1));
      done = __ballot_sync(kAllLanes, (in_quads_ ? quad_end_ : own_.end) <= first + room_);
      end = Min(first + room_,
                __shfl_sync(kAllLanes, own_.end, in_quads_ ? 31 - __clz(done) : kWarpSize - 1));
      const LinePart part = {{first, end}, first_line, lines};
      __syncthreads();
      const uint8_t* line = LoadLines(launch_, job_, part, memory_.shared);
      __syncthreads();
      VisitDepth<Sum>(launch_.reader.depth, [&]<typename T>(T) {
        const auto* values = reinterpret_cast<const T*>(line);
        const int step = launch_.shared_step;
        if (!in_quads_) return SumParts(values, part.pixels, open);
        if (((open & done) >> (Warp() * kPerWarp) & ((1 << kPerWarp) - 1)) == 0) return;
        if (step == 3) return SumQuad<3>(values, first);
        if (step == 1) return SumQuad<1>(values, first);
        step == 4 ? SumQuad<4>(values, first) : SumQuad<2>(values, first);
      });
    }
    __syncthreads();
  }

 private:
  static __device__ int Lane() { return threadIdx.x % kWarpSize; }
  static __device__ int Warp() { return threadIdx.x / kWarpSize; }
  __device__ int32_t FirstOf(int place) const { return __shfl_sync(kAllLanes, own_.first, place); }

  __device__ Sum WeightOf(int place, int32_t tap) const {
    const Sum weight = memory_.windows[0][place].template Weight<Sum>(tap);
    if constexpr (std::is_same_v<Sum, float>) {
      if (launch_.reader.depth == DataType::kU8) return weight * kByteWeightScale;
    }
    return weight;
  }

  static __device__ Sums<Sum> Empty() {
    const auto empty = static_cast<Sum>(kEmptySum);
    return {{{empty, empty, empty, empty}}};
  }

  __device__ __forceinline__ void Put(int place, Sums<Sum> sums, bool whole) const {
    if constexpr (std::is_same_v<Sum, int32_t>) {
      const int shift = !whole ? 0 : job_.rows_first ? job_.row_shift : job_.column_shift;
#pragma unroll
      for (Sum& sum : sums.channel) sum = RoundFixedSum(sum, shift);
    }
    memory_.lines[Lane()][place] = sums;
  }

  // This warp's four windows, which lie wholly in shared memory. Only bytes can take the weights of
  // 0 that pad the shorter ones: other values might be infinite.
  template <int kStep, typename T>
  __device__ __forceinline__ void SumQuad(const T* values, int32_t first) const {
    const int place = Warp() * kPerWarp;
    const T* taps[kPerWarp];
    int32_t counts[kPerWarp];
    Sums<Sum> sums[kPerWarp];
#pragma unroll
    for (int i = 0; i < kPerWarp; ++i) {
      const Reach reach = memory_.windows[0][place + i].reach();
      taps[i] = values + (reach.first - first) * kStep;
      counts[i] = reach.count();
      sums[i] = Empty();
    }
#pragma unroll 2
    for (int tap = 0; tap < taps_; ++tap) {
      const auto weights = reinterpret_cast<const Sums<Sum>&>(memory_.across[tap][place]);
#pragma unroll
      for (int i = 0; i < kPerWarp * kStep; ++i) {
        if (sizeof(T) > 1 && tap >= counts[i / kStep]) continue;
        sums[i / kStep].channel[i % kStep] +=
            ValueOf<Sum>(taps[i / kStep][tap * kStep + i % kStep]) * weights.channel[i / kStep];
      }
    }
#pragma unroll
    for (int i = 0; i < kPerWarp; ++i) Put(place + i, sums[i], true);
  }

  // Whatever part of this warp's windows is in shared memory, with weights worked out afresh.
  template <typename T>
  __device__ __forceinline__ void SumParts(const T* values, Reach loaded, uint32_t open) const {
    const int step = launch_.shared_step;
#pragma unroll 1
    for (int place = Warp(); place < kSide; place += kWindowWarps) {
      const Reach reach = memory_.windows[0][place].reach();
      const int32_t end = Min(reach.end, loaded.end);
      int32_t first = Max(reach.first, loaded.first);
      if ((open >> place & 1) == 0 || first >= end) continue;
      Sums<Sum> sums = first == reach.first ? Empty() : memory_.lines[Lane()][place];
      for (; first < end; first += kWarpSize) {
        const Sum own = first + Lane() < end ? WeightOf(place, first + Lane() - reach.first) : 0;
        const T* pixel = values + (first - loaded.first) * step;
#pragma unroll 2
        for (int tap = 0; tap < Min(end - first, kWarpSize); ++tap, pixel += step) {
          const Sum weight = __shfl_sync(kAllLanes, own, tap);
#pragma unroll
          for (int c = 0; c < kMaxChannels; ++c) {
            if (c < step) sums.channel[c] += ValueOf<Sum>(pixel[c]) * weight;
          }
        }
      }
      Put(place, sums, end == reach.end);
    }
  }

  const ResizeLaunch& launch_;
  const ImageJob& job_;
  WindowMemory<Sum>& memory_;
  uint32_t sampled_;
  Reach own_;         // Of the window whose index is this lane's.
  int32_t taps_;      // Of the longest window.
  int32_t room_;      // The pixels that a shared line holds.
  int32_t quad_end_;  // Where the four padded windows of own_'s warp end.
  bool in_quads_;
};

template <typename Total>
__device__ float Finish(const ImageJob& job, DataType depth, Total sum) {
  if constexpr (std::is_same_v<Total, float>) {
    if (depth == DataType::kU8) return SaturateNumber<uint8_t>(sum * (job.scale * kByteSumScale));
  }
  return FinishSecondPass(job, depth, sum);
}

// `pixels` are floats, by place down and then across.
template <typename Sum>
__device__ __forceinline__ void WritePixels(const ResizeLaunch& launch, const ImageJob& job,
                                            const TileBounds& tile,
                                            const Sums<Sum> (*pixels)[kSide + 1]) {
  const Writer& writer = launch.writer;
  const Reader& reader = launch.reader;
  const bool turned = job.rows_first;
  const bool by_fma = reader.depth == DataType::kU8 && writer.method == WriteMethod::kFma;
  const int warp = threadIdx.x / kWarpSize;
  VisitType(writer.type, [&]<typename T>(T) {
#pragma unroll 1
    for (int segment = 0; segment < writer.channels; ++segment) {
      const unsigned index = segment * kSide + threadIdx.x % kWarpSize;
      const int x = writer.planar          ? index % kSide
                    : writer.channels == 3 ? index / 3
                                           : index / writer.channels;
      const int c = writer.planar ? segment : index - x * writer.channels;
      if (x >= tile.columns) continue;
      const int slot = SharedSlot(launch, reader.output_channel_from[c]);
      const ChannelNormalizer normalizer = writer.normalizers[c];
      const Axis rows = job.rows.Within(0, job.columns.Samples(tile.x + x) ? kMaxSide : 0);
      uint8_t* out = writer.At(job.target, sizeof(T), c, tile.x + x, tile.y + warp);
      const int64_t pitch = job.target.row_pitch;
#pragma unroll 1
      for (int y = warp; y < tile.rows; y += kWindowWarps, out += kWindowWarps * pitch) {
        float value = std::bit_cast<float>(pixels[turned ? x : y][turned ? y : x].channel[slot]);
        if (writer.normalizes)
          value = by_fma ? NormalizeByFma(value, normalizer) : writer.ValueOf(value, c, normalizer);
        Store(Saturate<T>(rows.Samples(tile.y + y) ? value : writer.padding[c]), out);
      }
    }
  });
}

// Leaves the sampled pixels in WindowMemory::lines.
template <typename Total, typename Sum>
__device__ __forceinline__ void SampleTile(const ResizeLaunch& launch, const ImageJob& job,
                                           const TileBounds& tile, WindowMemory<Sum>& memory) {
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const bool turned = job.rows_first;
  const int32_t left = turned ? tile.y : tile.x;
  const int32_t top = turned ? tile.x : tile.y;
  const Axis across =
      (turned ? job.rows : job.columns).Within(left, left + (turned ? tile.rows : tile.columns));
  const Axis down =
      (turned ? job.columns : job.rows).Within(top, top + (turned ? tile.columns : tile.rows));
  if (across.begin == across.end || down.begin == down.end) return;

  if (warp < 2) {
    memory.windows[warp][lane] = Window((warp == 0) == turned ? job.rows : job.columns,
                                        warp == 0 ? Clamp(left + lane, across.begin, across.end - 1)
                                                  : Clamp(top + lane, down.begin, down.end - 1));
  }
  __syncthreads();
  const AcrossPass<Sum> pass(launch, job, across.Samples(left + lane), memory);
  const Reach own = down.Samples(top + lane) ? memory.windows[1][lane].reach() : Reach{};
  const bool keeps_weights = __all_sync(kAllLanes, own.count() <= kKeptTaps);
  for (int tap = kWindowWarps - 1 - warp; keeps_weights && tap < own.count(); tap += kWindowWarps)
    memory.down[lane][tap] = memory.windows[1][lane].template Weight<Sum>(tap);

  PixelOf<Total> totals[kPerWarp];
#pragma unroll
  for (int i = 0; i < kPerWarp * kMaxChannels; ++i)
    totals[i / kMaxChannels].channel[i % kMaxChannels] = static_cast<Total>(kEmptySum);
#pragma unroll 1
  for (int32_t group = 0;; group += kSide) {
    // Lines that no window needs are skipped.
    const unsigned open = __ballot_sync(kAllLanes, own.end > group);
    if (open == 0) break;
    group = Max(group, __shfl_sync(kAllLanes, own.first, __ffs(open) - 1));
    const auto below = [&](int32_t line) {
      return __funnelshift_lc(kAllLanes, 0, Max(line - group, 0));
    };
    pass.Run(group, ReduceLanes(below(own.end) & ~below(own.first), std::bit_or()));

    const unsigned active = __ballot_sync(kAllLanes, own.end > group && own.first < group + kSide);
#pragma unroll
    for (int i = 0; i < kPerWarp; ++i) {
      const int place = warp + i * kWindowWarps;
      if ((active >> place & 1) == 0) continue;
      const Window& window = memory.windows[1][place];
      const int32_t first = window.reach().first - group;
      const int32_t end = Min(window.reach().end - group, kSide);
      const Sum* weights = memory.down[place] - (keeps_weights ? first : 0);
      if (!keeps_weights) {
        if (lane >= first && lane < end)
          memory.down[place][lane] = window.Weight<Sum>(lane - first);
        __syncwarp();
      }
#pragma unroll 1
      for (int32_t line = Max(first, 0); line < end; ++line) {
        const Sums<Sum> sums = memory.lines[line][lane];
#pragma unroll
        for (int c = 0; c < kMaxChannels; ++c)
          totals[i].channel[c] += static_cast<Total>(sums.channel[c]) * weights[line];
      }
    }
  }

  // Through shared memory, from which any thread can take any channel.
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kPerWarp; ++i) {
    if (!down.Samples(top + warp + i * kWindowWarps)) continue;
    Sums<Sum> pixel = {};
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c < launch.shared_step)
        pixel.channel[c] =
            std::bit_cast<Sum>(Finish(job, launch.reader.depth, totals[i].channel[c]));
    }
    memory.lines[warp + i * kWindowWarps][lane] = pixel;
  }
  __syncthreads();
}

template <Arithmetic kArithmetic>
__global__ void __launch_bounds__(kSide* kWindowWarps, kWindowBlocks)
    SumWindows(const __grid_constant__ ResizeLaunch launch) {
  using Sum = std::conditional_t<kArithmetic == Arithmetic::kFloat, float, int32_t>;
  using Total = std::conditional_t<kArithmetic == Arithmetic::kLongSum, int64_t, Sum>;
  __shared__ ImageJob job;
  __shared__ WindowMemory<Sum> memory;

  TileBounds tile = BoundsOf(launch, kSide);
  if (tile.empty() || (launch.done != nullptr && launch.done[blockIdx.z] != 0)) return;
  if (threadIdx.x == 0) {
    launch.job_source == ResizeLaunch::JobSource::kListed ? CopyListedJob(launch, job)
                                                          : LowerIndirect(launch, &job);
  }
  __syncthreads();
  // An indirect batch goes to every kernel that one of its images might need.
  if (job.arithmetic != kArithmetic) return;
#pragma unroll 1
  for (int32_t remaining = tile.rows;; tile.y += kSide) {
    tile.rows = Min(remaining, kSide);
    SampleTile<Total>(launch, job, tile, memory);
    WritePixels(launch, job, tile, memory.lines);
    if ((remaining -= kSide) <= 0) return;
    __syncthreads();
  }
}

constexpr Function<ResizeLaunch> kFunctions[] = {SumWindows<Arithmetic::kFloat>,
                                                 SumWindows<Arithmetic::kFixed>,
                                                 SumWindows<Arithmetic::kLongSum>};

int Variant(const ResizeCase& which) {
  const Arithmetic arithmetic = which.job.arithmetic;
  return arithmetic == Arithmetic::kFloat ? 0 : arithmetic == Arithmetic::kFixed ? 1 : 2;
}

bool CanRun(const ResizeCase& which) {
  return which.job.arithmetic != Arithmetic::kTwoTaps &&
         which.job.arithmetic != Arithmetic::kTorchFloat &&
         (which.indirect || !which.job.IsUnchanged());
}

Tiling Prepare(ResizeLaunch& launch, const LaunchSize& batch) {
  return {DivideRoundingUp(batch.size.width, kSide), kWindowWarps * kWarpSize,
          launch.done != nullptr ? kLeftoverRows : kSide, kWindowWarps,
          kGeneralTilesPerMultiprocessor};
}

}  // namespace

extern const ResizeKernel kGeneralResize = {.name = "cuda/resize/general",
                                            .can_run = CanRun,
                                            .functions = kFunctions,
                                            .variant = Variant,
                                            .prepare = Prepare};

}  // namespace twincv::internal::cuda
