// The value types of images and tensors.
#ifndef TWINCV_COMMON_TYPE_TRAITS_H_
#define TWINCV_COMMON_TYPE_TRAITS_H_

#include <cfloat>
#include <cstdint>
#include <limits>

#include "common/host_device.h"
#include "twincv/types.h"

namespace twincv::internal {

// Storage only. Saturate converts to and from these.
struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

// Work is the narrowest of float and double that holds every value of T exactly.
template <typename T>
struct TypeTraits;

template <typename T, DataType kDataType, typename WorkType>
struct IntegerTraits {
  using Work = WorkType;
  static constexpr DataType kType = kDataType;
  static constexpr bool kIsFloat = false;
  static constexpr Work kLowest = std::numeric_limits<T>::lowest();
  static constexpr Work kHighest = std::numeric_limits<T>::max();
};

template <DataType kDataType>
struct FloatTraits {
  using Work = float;
  static constexpr DataType kType = kDataType;
  static constexpr bool kIsFloat = true;
  static constexpr Work kHighest = kDataType == DataType::kF16    ? 65504.0f
                                   : kDataType == DataType::kBF16 ? 0x1.fep127f
                                                                  : FLT_MAX;
  static constexpr Work kLowest = -kHighest;
};

// clang-format off
template <> struct TypeTraits<uint8_t>  : IntegerTraits<uint8_t,  DataType::kU8,  float> {};
template <> struct TypeTraits<int8_t>   : IntegerTraits<int8_t,   DataType::kI8,  float> {};
template <> struct TypeTraits<uint16_t> : IntegerTraits<uint16_t, DataType::kU16, float> {};
template <> struct TypeTraits<int16_t>  : IntegerTraits<int16_t,  DataType::kI16, float> {};
template <> struct TypeTraits<int32_t>  : IntegerTraits<int32_t,  DataType::kI32, double> {};
template <> struct TypeTraits<Float16>  : FloatTraits<DataType::kF16> {};
template <> struct TypeTraits<BFloat16> : FloatTraits<DataType::kBF16> {};
template <> struct TypeTraits<float>    : FloatTraits<DataType::kF32> {};
// clang-format on

// 0 for an invalid type.
TWINCV_HD constexpr int BytesOf(DataType type) {
  switch (type) {
    case DataType::kU8:
    case DataType::kI8:
      return 1;
    case DataType::kU16:
    case DataType::kI16:
    case DataType::kF16:
    case DataType::kBF16:
      return 2;
    case DataType::kI32:
    case DataType::kF32:
      return 4;
  }
  return 0;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_TYPE_TRAITS_H_
