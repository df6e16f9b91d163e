// From DLPack's tensors to the library's views. All of these throw a Failure.

#ifndef TWINCV_C_TENSORS_H_
#define TWINCV_C_TENSORS_H_

#include <string>
#include <vector>

#include "c/boundary.h"

namespace twincv::c {

inline constexpr uint8_t kSignedCode = 0;
inline constexpr uint8_t kUnsignedCode = 1;
inline constexpr uint8_t kFloatCode = 2;

// A tensor of one to four axes, whose sizes and strides are known to be in range.
struct Array {
  // `memory` is the context's, which pinned and managed memory count as.
  Array(std::string label, const twincv_tensor* tensor, Memory memory);

  DataType Type() const;
  // That its last `axes` axes have no gaps.
  void CheckDense(int axes) const;
  // That it is dense, with this type and memory and these last axes. Returns how many of those it
  // has.
  int64_t CheckList(uint8_t own_code, int bytes, std::initializer_list<int64_t> last,
                    Memory expected, std::string_view description) const;
  [[noreturn]] void RejectShape(std::string_view expected) const;
  // An axis, counted from the last, which is 1.
  int64_t Length(int from_end) const { return from_end <= rank ? shape[rank - from_end] : 1; }
  int64_t Pitch(int from_end) const { return from_end <= rank ? pitches[rank - from_end] : 0; }
  int32_t Side(int from_end) const;

  std::string name;
  void* data = nullptr;
  Memory memory;
  uint8_t code = 0;
  int value_bytes = 0;
  int rank = 0;
  int64_t shape[4] = {};
  int64_t pitches[4] = {};  // In bytes.
};

void SetType(twincv_tensor& tensor, DataType type);

TensorView TensorOf(const Array& array, Layout layout);

// `order`, kRgb or kBgr, is that of images that name no format.
template <typename Void>
std::vector<BasicImageView<Void>> ViewsOf(const char* name, const twincv_images* given,
                                          Memory memory, PixelFormat order = PixelFormat::kRgb);

Detections DetectionsOf(const std::string& name, const twincv_detections* given, Memory memory);
std::vector<Placement> PlacementsOf(const twincv_placement* placements, int64_t count);

}  // namespace twincv::c

#endif  // TWINCV_C_TENSORS_H_
