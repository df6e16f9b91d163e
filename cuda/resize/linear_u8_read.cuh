// The read stage of a resize with two taps: what one thread takes from one source row.
//
// A reader is made for a thread's column. LoadOne and Pick give its first tap; LoadTwo and Sums
// give both taps' weighted sum, for BlendSums. Loads are separate calls, so that a kernel can
// put several rows' loads in flight.
#ifndef TWINCV_CUDA_RESIZE_LINEAR_U8_READ_CUH_
#define TWINCV_CUDA_RESIZE_LINEAR_U8_READ_CUH_

#include <cstdint>
#include <type_traits>

#include "common/math/read.h"
#include "common/math/taps.h"
#include "cuda/device/instructions.cuh"
#include "cuda/resize/linear_u8_blend.cuh"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

// Where one source row starts in each plane that is read.
template <int kPlanes>
struct SourceRow {
  const uint8_t* planes[kPlanes];
};

// How a thread loads its two taps.
enum class Access : uint8_t {
  kBytes,         // One at a time.
  kWords,         // As aligned words.
  kWordsInPhase,  // The same, where the pitch keeps every row's misalignment equal.
};

// Pixels that are read a component at a time. Component c is in plane c, or else in the last.
template <Conversion kConversion, int kInputs, int kPlaneCount>
class ConvertingReader {
 public:
  using Value = std::conditional_t<kConversion == Conversion::kTenBitsToRgb ||
                                       kConversion == Conversion::kTenBitsToGray,
                                   uint16_t, uint8_t>;
  static constexpr int kPlanes = kPlaneCount;
  static constexpr int kChannels = kConversion == Conversion::kRgbToGray ? 1 : kInputs;
  static constexpr bool kLoadsWords = false;
  static constexpr int kRowsAsBytes = kConvertedRowsAtOnce;
  using Row = SourceRow<kPlanes>;
  struct Two {
    Pixel taps[2];
  };

  // The index in a result of one of the output's channels.
  static __device__ int ResultFor(const Reader& reader, int output_channel) {
    return reader.output_channel_from[output_channel];
  }

  ConvertingReader() = default;
  __device__ ConvertingReader(const Source& /*source*/, int64_t /*source_offset*/,
                              const Reader& reader, const Taps& taps) {
#pragma unroll
    for (int t = 0; t < 2; ++t) {
      weights_[t] = taps.weight[t];
#pragma unroll
      for (int c = 0; c < kInputs; ++c)
        offsets_[t][c] = reader.components[c].Column(taps.index[t]) * sizeof(Value);
    }
  }

  __device__ Pixel LoadOne(const Row& row, int tap = 0) const {
    Pixel components{};
#pragma unroll
    for (int c = 0; c < kInputs; ++c) {
      const uint8_t* value = row.planes[Min(c, kPlanes - 1)] + offsets_[tap][c];
      components.channel[c] = sizeof(Value) == 1 ? __ldg(value) : Load<Value>(value);
    }
    return components;
  }
  __device__ Pixel Pick(const Reader& reader, const Pixel& components) const {
    return Convert(kConversion, reader.yuv, components);
  }

  template <Access>
  __device__ Two LoadTwo(const Row& row) const {
    return {{LoadOne(row, 0), LoadOne(row, 1)}};
  }
  __device__ Pixel Sums(const Reader& reader, const Two& loaded) const {
    const Pixel left = Pick(reader, loaded.taps[0]);
    const Pixel right = Pick(reader, loaded.taps[1]);
    Pixel sums{};
#pragma unroll
    for (int c = 0; c < kChannels; ++c) {
      sums.channel[c] =
          left.channel[c] * weights_[0] + (right.channel[c] * weights_[1] + kColumnSumBase);
    }
    return sums;
  }

 private:
  int32_t weights_[2];
  uint32_t offsets_[2][kInputs];
};

// Interleaved pixels of kStep bytes, unconverted. Both taps lie in one window of two pixels, which
// is cut from aligned words; each channel's sum is then one two-way dot product.
template <int kStep, int kChannelCount>
class PackedReader {
 public:
  static constexpr int kPlanes = 1;
  static constexpr int kChannels = kChannelCount;
  static constexpr bool kLoadsWords = true;
  static constexpr int kRowsAsBytes = 1;
  using Row = SourceRow<1>;
  struct Two {
    uint32_t words[3];
    uint32_t shift;
  };

  // Results are in the order of the bytes.
  static __device__ int ResultFor(const Reader& reader, int output_channel) {
    return reader.components[reader.output_channel_from[output_channel]].offset;
  }

  PackedReader() = default;
  __device__ PackedReader(const Source& source, int64_t source_offset, const Reader& /*reader*/,
                          const Taps& taps) {
    const int32_t row_bytes = source.row_bytes[0];
    first_ = taps.index[0] * kStep;
    // The last pixel's window is its left neighbour's.
    window_ = Max(Min<int32_t>(first_, row_bytes - kWindowBytes), 0);
    weights_ = taps.weight[0] | taps.weight[1] << 16;
    const uint32_t left = first_ - window_;
    const uint32_t right = taps.index[1] * kStep - window_;
    selectors_ = 0x33221100 + (left | right << 4) * 0x01010101;

    // Whole words are loaded only if they lie inside the view at every misalignment that a row has.
    const bool in_phase = source.pitches[0] % 4 == 0;
    misalignment_ = (reinterpret_cast<uintptr_t>(source.planes[0]) + source_offset + window_) % 4;
    const int32_t before = in_phase ? misalignment_ : 3;
    const int32_t after = in_phase ? (0 - misalignment_ - kWindowBytes) % 4 : 3;
    const bool inside = window_ >= before && window_ + kWindowBytes + after <= row_bytes;
    access_ = !inside ? Access::kBytes : in_phase ? Access::kWordsInPhase : Access::kWords;
    one_pixel_ = row_bytes == kStep;
  }

  __device__ Access access() const { return access_; }

  __device__ void Prefetch(const Row& row) const { PrefetchLine(row.planes[0] + first_); }

  __device__ Pixel LoadOne(const Row& row) const {
    const uint8_t* pixel = row.planes[0] + first_;
    Pixel bytes{};
#pragma unroll
    for (int c = 0; c < kChannels; ++c) bytes.channel[c] = __ldg(pixel + c);
    return bytes;
  }
  __device__ Pixel Pick(const Reader& /*reader*/, const Pixel& bytes) const { return bytes; }

  template <Access kAccess>
  __device__ Two LoadTwo(const Row& row) const {
    const uint8_t* window = row.planes[0] + static_cast<uint32_t>(window_);
    Two loaded = {};
    if constexpr (kAccess == Access::kBytes) {
#pragma unroll
      for (int i = 0; i < kWindowBytes; ++i) {
        if (i < kStep || !one_pixel_)
          loaded.words[i / 4] |= uint32_t{__ldg(window + i)} << (i % 4 * 8);
      }
    } else {
      const uint32_t misalignment = kAccess == Access::kWordsInPhase
                                        ? misalignment_
                                        : reinterpret_cast<uintptr_t>(window) % 4;
      const auto* words = reinterpret_cast<const uint32_t*>(
          row.planes[0] + (window_ - static_cast<int32_t>(misalignment)));
      loaded.shift = 8 * misalignment;
      loaded.words[0] = __ldg(words);
      if (kWindowBytes > 4 || misalignment + kWindowBytes > 4) loaded.words[1] = __ldg(words + 1);
      if (kWindowBytes > 5 && misalignment > 8 - kWindowBytes) loaded.words[2] = __ldg(words + 2);
    }
    return loaded;
  }

  __device__ Pixel Sums(const Reader& /*reader*/, const Two& loaded) const {
    const uint32_t low = __funnelshift_r(loaded.words[0], loaded.words[1], loaded.shift);
    const uint32_t high = __funnelshift_r(loaded.words[1], loaded.words[2], loaded.shift);
    Pixel sums{};
#pragma unroll
    for (int c = 0; c < kChannels; ++c) {
      const uint32_t pairs = __byte_perm(low, high, selectors_ >> (c / 2 * 16));
      sums.channel[c] = c % 2 == 0 ? __dp2a_lo(weights_, pairs, kColumnSumBase)
                                   : __dp2a_hi(weights_, pairs, kColumnSumBase);
    }
    return sums;
  }

 private:
  static constexpr int kWindowBytes = 2 * kStep;

  uint32_t first_;         // The first tap's offset in a row,
  int32_t window_;         // and the window's.
  uint32_t misalignment_;  // Of the window in the top row.
  uint32_t weights_;       // Two of 16 bits.
  uint32_t selectors_;     // A byte per channel: where in the window its two taps are.
  Access access_;
  bool one_pixel_;  // Whether a row is only half a window.
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_LINEAR_U8_READ_CUH_
