// The write stage: from 8-bit channels to an output's values, and where they go.
#ifndef TWINCV_COMMON_WRITE_H_
#define TWINCV_COMMON_WRITE_H_

#include <cstdint>
#include <type_traits>

#include "common/host_device.h"
#include "common/normalize.h"
#include "common/pixel_format.h"
#include "common/saturate.h"
#include "common/type_traits.h"
#include "twincv/types.h"

namespace twincv::internal {

// The cheapest way that gives the definition's bytes.
enum class WriteMethod : uint8_t { kCopy, kFma, kDefinition };

// What a call's outputs have in common. Every normalised value is finite.
struct Writer {
  PixelFormat format;
  DataType type;
  WriteMethod method;
  bool planar;  // Always, for one channel.
  int32_t channels;
  Divisions divides;
  uint8_t fill[kMaxChannels];  // Padding, which is normalised like any pixel.
  ChannelNormalizer normalizers[kMaxChannels];

  TWINCV_HD int32_t Planes() const { return planar ? channels : 1; }
  // The bytes of one pixel in one plane.
  TWINCV_HD int32_t PixelBytes() const { return BytesOf(type) * (planar ? 1 : channels); }
};

// A writer that stores 8-bit pixels as they are.
TWINCV_HD constexpr Writer PlainWriter(PixelFormat format) {
  Writer writer{};
  writer.format = format;
  writer.type = DataType::kU8;
  writer.method = WriteMethod::kCopy;
  writer.channels = Describe(format).channels;
  writer.planar = writer.channels == 1;
  for (ChannelNormalizer& channel : writer.normalizers) channel = {{1, 1, 0}, 0, {1, 1, 0}};
  return writer;
}

// One output image.
struct Target {
  uint8_t* data;
  int64_t row_pitch;
  int64_t plane_pitch;
  Size size;

  TWINCV_HD uint8_t* Row(int32_t plane, int32_t y) const {
    return data + plane * plane_pitch + y * row_pitch;
  }
};

TWINCV_HD constexpr bool IsOutputType(DataType type) {
  return type == DataType::kU8 || type == DataType::kF16 || type == DataType::kBF16 ||
         type == DataType::kF32;
}

// Where every backend turns an output type back into a C++ type: calls `function` with a value of
// it.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <typename Function>
TWINCV_HD void VisitOutputType(DataType type, const Function& function) {
  switch (type) {
    case DataType::kF32:
      return function(float{});
    case DataType::kF16:
      return function(Float16{});
    case DataType::kBF16:
      return function(BFloat16{});
    default:
      return function(uint8_t{});
  }
}

template <typename T>
TWINCV_HD T OutputValue(const Writer& writer, int channel, int32_t value) {
  return Saturate<T>(
      Normalize(static_cast<float>(value), writer.normalizers[channel], writer.divides));
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_WRITE_H_
