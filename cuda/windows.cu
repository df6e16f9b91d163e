// A resize with windows of any length, for any format and type. A block goes through its tile's
// source rows in groups: it sums each across into shared memory, and then adds the group's share to
// the tile's pixels, which stay in registers.

#include <cstdint>
#include <type_traits>

#include "cuda/route.cuh"

namespace twincv::internal::cuda {
namespace {

constexpr int kSide = kWindowTileSide;
constexpr int kRowsPerWarp = kSide / kWindowWarps;

template <typename Sum>
struct alignas(16) Sums : PixelOf<Sum> {};

// Adds `count` taps from `first` on, along one line of the source: a row, or a column if `turned`.
// Weights are kSide apart.
template <typename Sum>
__device__ __forceinline__ void SumLine(const Reader& reader, const Source& source, bool turned,
                                        int32_t line, int32_t first, int32_t count,
                                        const Sum* weights, PixelOf<Sum>& sums) {
  const auto add = [&](int32_t tap, const auto& value_of) {
    const Sum weight = weights[tap * kSide];
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c) {
      if (c < reader.channels) sums.channel[c] += static_cast<Sum>(value_of(c)) * weight;
    }
  };
  const uint8_t* rows[kMaxChannels] = {};
#pragma unroll
  for (int c = 0; c < kMaxChannels; ++c) {
    if (!turned && c < reader.inputs) rows[c] = source.Row(reader.components[c], line);
  }
  const auto plain = [&]<typename T>(T) {
    const uint32_t step = reader.components[0].step * sizeof(T);
#pragma unroll
    for (int c = 0; c < kMaxChannels; ++c)
      rows[c] += reader.components[c].Column(first) * sizeof(T);
#pragma unroll 2
    for (int32_t tap = 0; tap < count; ++tap) {
      add(tap, [&](int c) {
        if constexpr (sizeof(T) == 1) {
          return __ldg(rows[c] + tap * step);
        } else {
          return ToWork(Load<T>(rows[c] + tap * step));
        }
      });
    }
  };
  if (!turned && reader.conversion == Conversion::kNone) {
    if constexpr (std::is_same_v<Sum, float>) {
      if (reader.depth == DataType::kF32) return plain(float{});
      if (reader.depth == DataType::kF16) return plain(Float16{});
      if (reader.depth == DataType::kU16) return plain(uint16_t{});
      if (reader.depth == DataType::kI16) return plain(int16_t{});
    }
    return plain(uint8_t{});
  }
  const bool from_bytes = !turned && reader.source_type == DataType::kU8;
  for (int32_t tap = 0; from_bytes && tap < count; ++tap) {
    Pixel pixel{};
#pragma unroll
    for (int c = 0; c < 3; ++c)
      pixel.channel[c] = __ldg(rows[c] + reader.components[c].Column(first + tap));
    pixel = reader.conversion == Conversion::kYuvToRgb
                ? Convert(Conversion::kYuvToRgb, reader.yuv, pixel)
                : Convert(Conversion::kRgbToGray, reader.yuv, pixel);
    add(tap, [&](int c) { return pixel.channel[c]; });
  }
  for (int32_t tap = 0; !from_bytes && tap < count; ++tap) {
    const PixelOf<float> pixel =
        ReadPixel(source, reader, turned ? line : first + tap, turned ? first + tap : line);
    add(tap, [&](int c) { return pixel.channel[c]; });
  }
}

__device__ float Finish(const Route& route, const Reader& reader, float sum) {
  return RoundToDepth(reader.depth, sum * route.scale);
}

__device__ float Finish(const Route& route, const Reader& /*reader*/, int64_t sum) {
  if (route.arithmetic == Arithmetic::kLongSum)
    return static_cast<float>(RoundLongSum(sum, route.scale));
  return static_cast<float>(RoundFixedSum(static_cast<int32_t>(sum),
                                          route.rows_first ? route.column_shift : route.row_shift));
}

// A lane has a place across the tile, and a warp kRowsPerWarp places down it. With `rows_first`,
// across means down the image.
template <typename Sum>
__global__ void __launch_bounds__(kSide* kWindowWarps, 3)
    SumWindows(const __grid_constant__ ResizeLaunch launch) {
  using Total = std::conditional_t<std::is_same_v<Sum, float>, float, int64_t>;

#pragma nv_diag_suppress static_var_with_dynamic_init  // It is written before it is read.
  __shared__ Route route;
  __shared__ Window windows[2][kSide];
  __shared__ Sum weights[kSide][kSide];      // By tap, then lane.
  __shared__ Sums<Sum> lines[kSide][kSide];  // By line of the group, then lane.

  const TileBounds tile = BoundsOf(launch, kSide);
  if (tile.empty()) return;
  ShareRoute<true>(launch, route);
  // An indirect batch goes to every kernel that one of its images might need.
  if (route.arithmetic == Arithmetic::kTwoTaps || route.arithmetic == Arithmetic::kSkipped ||
      (route.arithmetic == Arithmetic::kFloat) != std::is_same_v<Sum, float>)
    return;

  const Reader& reader = launch.reader;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const bool turned = route.rows_first;
  const Axis& across = turned ? route.rows : route.columns;
  const Axis& down = turned ? route.columns : route.rows;
  const int32_t left = turned ? tile.y : tile.x;
  const int32_t top = turned ? tile.x : tile.y;
  if (warp == 0 && across.Samples(left + lane)) windows[0][lane] = Window(across, left + lane);
  if (warp == 1 && down.Samples(top + lane)) windows[1][lane] = Window(down, top + lane);
  __syncthreads();
  const Reach own = across.Samples(left + lane) ? windows[0][lane].reach() : Reach{};
  const Reach lane_down = down.Samples(top + lane) ? windows[1][lane].reach() : Reach{};
  const int32_t pieces = DivideRoundingUp(MaxTaps(across), kSide);

  PixelOf<Total> totals[kRowsPerWarp];
#pragma unroll
  for (int i = 0; i < kRowsPerWarp * kMaxChannels; ++i)
    totals[i / kMaxChannels].channel[i % kMaxChannels] = static_cast<Total>(kEmptySum);

  bool weights_are_kept = false;
  for (int32_t group = 0;; group += kSide) {
    // Lines that no window needs are skipped.
    const unsigned open = __ballot_sync(kAllLanes, lane_down.end > group);
    if (open == 0) break;
    group = Max(group, __shfl_sync(kAllLanes, lane_down.first, __ffs(open) - 1));

    for (int32_t piece = 0; piece < pieces; ++piece) {
      const int32_t done = piece * kSide;
      const int32_t count = Min(own.count() - done, kSide);
      __syncthreads();
      if (!weights_are_kept) {
        for (int tap = warp; tap < count; tap += kWindowWarps)
          weights[tap][lane] = windows[0][lane].Weight<Sum>(done + tap);
        weights_are_kept = pieces == 1;
        __syncthreads();
      }
#pragma unroll 1
      for (int i = warp; i < kSide; i += kWindowWarps) {
        if (!__any_sync(kAllLanes, group + i >= lane_down.first && group + i < lane_down.end))
          continue;
        Sums<Sum> sums;
#pragma unroll
        for (Sum& sum : sums.channel) sum = static_cast<Sum>(kEmptySum);
        if (piece > 0) sums = lines[i][lane];
        SumLine(reader, route.source, turned, group + i, own.first + done, count, &weights[0][lane],
                sums);
        if constexpr (std::is_same_v<Sum, int32_t>) {
          const int shift = piece + 1 < pieces ? 0 : turned ? route.row_shift : route.column_shift;
#pragma unroll
          for (Sum& sum : sums.channel) sum = RoundFixedSum(sum, shift);
        }
        lines[i][lane] = sums;
      }
    }
    __syncthreads();

#pragma unroll
    for (int i = 0; i < kRowsPerWarp; ++i) {
      const int place = warp + i * kWindowWarps;
      const int32_t first = __shfl_sync(kAllLanes, lane_down.first, place) - group;
      const int32_t end = Min(__shfl_sync(kAllLanes, lane_down.end, place) - group, kSide);
      const Sum lane_weight =
          lane >= first && lane < end ? windows[1][place].Weight<Sum>(lane - first) : 0;
      for (int32_t line = Max(first, 0); line < end; ++line) {
        const Sum weight = __shfl_sync(kAllLanes, lane_weight, line);
        const Sums<Sum> sums = lines[line][lane];
#pragma unroll
        for (int c = 0; c < kMaxChannels; ++c)
          totals[i].channel[c] += static_cast<Total>(sums.channel[c]) * weight;
      }
    }
  }

  // Through shared memory, from which any thread can take any channel.
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kRowsPerWarp * kMaxChannels; ++i) {
    if (i % kMaxChannels >= reader.channels) continue;
    const float value = Finish(route, reader, totals[i / kMaxChannels].channel[i % kMaxChannels]);
    lines[warp + i / kMaxChannels * kWindowWarps][lane].channel[i % kMaxChannels] =
        std::bit_cast<Sum>(value);
  }
  __syncthreads();
  const Writer& writer = launch.writer;
  VisitType(writer.type, [&]<typename T>(T) {
#pragma unroll 1
    for (int segment = 0; segment < writer.channels; ++segment) {
      const int index = segment * kSide + lane;
      const int c = writer.planar ? segment : index % writer.channels;
      const int x = writer.planar ? lane : index / writer.channels;
      const ChannelNormalizer normalizer = writer.normalizers[c];
#pragma unroll 1
      for (int y = warp; x < tile.columns && y < tile.rows; y += kWindowWarps) {
        float value = std::bit_cast<float>(
            lines[turned ? x : y][turned ? y : x].channel[reader.output_channel_from[c]]);
        if (writer.normalizes) value = Normalize(value, normalizer, writer.divides);
        if (!route.columns.Samples(tile.x + x) || !route.rows.Samples(tile.y + y))
          value = writer.padding[c];
        Store(Saturate<T>(value), writer.At(route.target, sizeof(T), c, tile.x + x, tile.y + y));
      }
    }
  });
}

}  // namespace

const void* WindowKernel(Arithmetic arithmetic) {
  return reinterpret_cast<const void*>(arithmetic == Arithmetic::kFloat ? SumWindows<float>
                                                                        : SumWindows<int32_t>);
}

}  // namespace twincv::internal::cuda
