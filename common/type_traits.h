// The value types of images and tensors.
#ifndef TWINCV_COMMON_TYPE_TRAITS_H_
#define TWINCV_COMMON_TYPE_TRAITS_H_

#include <cfloat>
#include <cstdint>
#include <cstring>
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

// Where every backend turns a type back into a C++ type: calls `function` with a value of it.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <typename Function>
TWINCV_HD auto VisitType(DataType type, const Function& function) {
  switch (type) {
    case DataType::kI8:
      return function(int8_t{});
    case DataType::kU16:
      return function(uint16_t{});
    case DataType::kI16:
      return function(int16_t{});
    case DataType::kI32:
      return function(int32_t{});
    case DataType::kF16:
      return function(Float16{});
    case DataType::kBF16:
      return function(BFloat16{});
    case DataType::kF32:
      return function(float{});
    default:
      return function(uint8_t{});
  }
}

TWINCV_HD constexpr bool IsFloat(DataType type) {
  return type == DataType::kF16 || type == DataType::kBF16 || type == DataType::kF32;
}

// At any alignment. A GPU would take a memcpy byte by byte even where it need not.
template <typename T>
TWINCV_HD T Load(const uint8_t* bytes) {
  T value;
#ifdef __CUDA_ARCH__
  // Not memcpy: nvcc merges that with the aligned access, and keeps either one's alignment.
  static_assert(sizeof(T) <= sizeof(uint32_t));
  if (reinterpret_cast<uintptr_t>(bytes) % sizeof(T) == 0)
    return *reinterpret_cast<const T*>(bytes);
  uint32_t bits = 0;
  for (unsigned i = 0; i < sizeof(T); ++i) bits |= uint32_t{bytes[i]} << 8 * i;
  memcpy(&value, &bits, sizeof(T));
#else
  memcpy(&value, bytes, sizeof(T));
#endif
  return value;
}

template <typename T>
TWINCV_HD void Store(T value, uint8_t* bytes) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<uintptr_t>(bytes) % sizeof(T) == 0) {
    *reinterpret_cast<T*>(bytes) = value;
    return;
  }
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof(T));
  for (unsigned i = 0; i < sizeof(T); ++i) bytes[i] = bits >> 8 * i;
#else
  memcpy(bytes, &value, sizeof(T));
#endif
}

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
