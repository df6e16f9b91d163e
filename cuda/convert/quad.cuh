// Four neighbouring 8-bit pixels, as a QuadPlan loads and shuffles them.

#ifndef TWINCV_CUDA_CONVERT_QUAD_CUH_
#define TWINCV_CUDA_CONVERT_QUAD_CUH_

#include <cstdint>

#include "cuda/convert/quad_plan.h"
#include "cuda/device/instructions.cuh"

namespace twincv::internal::cuda {

struct Quad {
  uint32_t words[4];

  __device__ uint32_t operator[](const QuadPlan::Shuffle& shuffle) const {
    return Permute(Permute(words[0], words[1], shuffle.low),
                   Permute(words[2], words[3], shuffle.high), shuffle.both);
  }
};

__device__ inline int32_t ByteOf(uint32_t word, int index) {
  return __byte_perm(word, 0, 0x4440 + index);
}

// Saturates each to a byte.
__device__ inline uint32_t PackQuad(const int32_t* values) {
  return PackBytes(values[0], values[1], PackBytes(values[2], values[3]));
}

// Transposes the 4x4 bytes of four words.
__device__ __forceinline__ void TransposeBytes(uint32_t* words) {
  const uint32_t mixed[4] = {
      Permute(words[0], words[1], 0x5140), Permute(words[2], words[3], 0x5140),
      Permute(words[0], words[1], 0x7362), Permute(words[2], words[3], 0x7362)};
#pragma unroll
  for (int i = 0; i < 4; ++i)
    words[i] = Permute(mixed[i & 2], mixed[i | 1], i % 2 == 0 ? 0x5410 : 0x7632);
}

// Converts the colour of four pixels. `in` has a word for each component or, with kPairs, one of Y
// and one of U V U V. The result has a word for each channel.
template <Conversion kConversion, bool kPairs = true>
__device__ __forceinline__ Quad ConvertWords(const YuvToRgbMatrix& matrix, const uint32_t* in) {
  constexpr bool kMasked = kConversion == Conversion::kMaskedYuvToRgb;
  static_assert(kMasked || kConversion == Conversion::kRgbToGray ||
                kConversion == Conversion::kYuvToRgb);
  int32_t values[3][4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (kConversion == Conversion::kRgbToGray) {
      values[0][i] = RgbToGray({ByteOf(in[0], i), ByteOf(in[1], i), ByteOf(in[2], i)});
      continue;
    }
    const int32_t luma = LumaTerm<kMasked>(ByteOf(in[0], i), matrix) + kYuvBias;
    const Rgb chroma =
        kPairs ? ChromaTerms<kMasked>(ByteOf(in[1], i & 2), ByteOf(in[1], i | 1), matrix)
               : ChromaTerms<kMasked>(ByteOf(in[1], i), ByteOf(in[2], i), matrix);
    values[0][i] = (luma + chroma.r) >> kYuvBits;
    values[1][i] = (luma + chroma.g) >> kYuvBits;
    values[2][i] = (luma + chroma.b) >> kYuvBits;
  }
  if (kConversion == Conversion::kRgbToGray) return {{PackQuad(values[0])}};
  return {{PackQuad(values[0]), PackQuad(values[1]), PackQuad(values[2])}};
}

// Where a thread finds its kWords words in each row.
template <int kWords>
class QuadReader {
 public:
  __device__ QuadReader(const QuadPlan& plan, const Source& source, int64_t source_offset,
                        int32_t x) {
    uint32_t misfits = 0;
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
      const QuadPlan::Word word = plan.words[w];
      const int32_t offset = x * word.quad_bytes / 4 + word.offset;
      const int32_t size = Min<int32_t>(word.quad_bytes, 4);
      tops_[w] = source.planes[word.plane] + source_offset + offset;
      pitches_[w] = source.pitches[word.plane];
      left_[w] = Min(source.row_bytes[word.plane] - offset, size);
      misfits |= (static_cast<uint32_t>(reinterpret_cast<uintptr_t>(tops_[w]) | pitches_[w]) &
                  (size - 1)) |
                 (size - left_[w]);
    }
    whole_ = misfits == 0;
  }

  __device__ bool whole() const { return whole_; }

  template <bool kWhole>
  __device__ Quad Load(const QuadPlan& plan, int32_t y) const {
    Quad quad = {};
#pragma unroll
    for (int w = 0; w < kWords; ++w) {
      const uint8_t* at = tops_[w] + (y >> plan.words[w].shift_y) * pitches_[w];
      if constexpr (kWhole) {
        quad.words[w] = w > 0 && plan.words[w].quad_bytes == 2
                            ? __ldg(reinterpret_cast<const uint16_t*>(at))
                            : __ldg(reinterpret_cast<const uint32_t*>(at));
      } else {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          if (i < left_[w]) quad.words[w] |= uint32_t{__ldg(at + i)} << (8 * i);
        }
      }
    }
    return quad;
  }

 private:
  const uint8_t* tops_[kWords];
  int64_t pitches_[kWords];
  int32_t left_[kWords];  // How many of a word's bytes are inside the view.
  bool whole_;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CONVERT_QUAD_CUH_
