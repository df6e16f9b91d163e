// Checks of views and sizes, shared by all operations.
#ifndef TWINCV_CV_VALIDATE_H_
#define TWINCV_CV_VALIDATE_H_

#include <cstdint>
#include <span>

#include "common/errors.h"
#include "common/math/write.h"
#include "twincv/image.h"
#include "twincv/status.h"
#include "twincv/tensor.h"

namespace twincv::internal {

Status CheckCount(const char* name, int64_t count);
Status CheckSize(Argument argument, Size size);
Status CheckMemory(Argument argument, Memory given, Memory expected);
Status CheckEncoding(Argument argument, YuvEncoding encoding);
Status CheckView(Argument argument, const ImageView& image, Memory memory);

// That a list which only a kernel may read is aligned, and is there if it is `required`.
template <typename T>
Status CheckList(const char* name, const T* list, bool required) {
  if (list == nullptr) return required ? Invalid(name, " is null; expected a list") : Status();
  if (reinterpret_cast<uintptr_t>(list) % alignof(T) == 0) return {};
  return Invalid(name, " is at ", static_cast<const void*>(list), "; expected a multiple of ",
                 alignof(T));
}

// The batch's count and list, without looking at its images.
template <typename Void>
Status CheckBatch(const char* name, const BasicImageBatch<Void>& batch) {
  TWINCV_RETURN_IF_ERROR(CheckCount(name, batch.size()));
  if (batch.is_list() && batch.size() > 0 && batch.list() == nullptr) {
    return Invalid(name, " is null; expected ", batch.size(), " views");
  }
  return {};
}

// How many of a batch's images need checking and lowering: a strided one is its first, repeated.
template <typename Void>
int64_t DistinctImages(const BasicImageBatch<Void>& batch) {
  return batch.is_list() ? batch.size() : Min<int64_t>(batch.size(), 1);
}

// Rows of bytes, repeated at up to three levels of pitch, innermost first.
struct Region {
  struct Level {
    int64_t count = 1;
    int64_t pitch = 0;
  };

  const void* data;
  int64_t row_bytes;
  Level levels[3];
};

// One plane of a valid view, or of `count` of them.
Region RegionOf(const ImageView& image, int plane, int64_t count = 1, int64_t image_pitch = 0);

// That an input's bytes can be counted in 63 bits.
Status CheckInput(Argument argument, const Region& region);
// That, and that no two of an output's values share a byte.
Status CheckOutput(Argument argument, const Region& region);
// For regions that passed those. Views side by side in one image, or one batch, are apart.
Status CheckApart(Argument input_name, const Region& input, Argument output_name,
                  const Region& output);

// A region of one of a batch's views.
struct ViewRegion {
  Argument argument;
  Region region;
  bool written;
  uintptr_t begin;  // CheckAllApart sets these.
  uintptr_t end;
};

// That no written region overlaps another, for regions that passed the checks above. Reorders them.
// Where more than 64 interleave, each is compared with only that many.
Status CheckAllApart(std::span<ViewRegion> regions);

// A valid tensor's first image, with the pitches that it left out filled in.
struct CheckedTensor {
  Target first;
  int64_t image_pitch;
  Region region;

  Target operator[](int64_t index) const {
    return {first.data + index * image_pitch, first.row_pitch, first.plane_pitch, first.size};
  }
};

// Checks where the values are, for a valid shape with a batch of 1 or more. An input's may overlap.
Result<CheckedTensor> CheckTensor(const char* name, const ConstTensorView& tensor, Memory memory,
                                  bool written);

Status CheckShape(const char* name, const TensorShape& shape);
Status CheckShape(const char* name, const TensorShape& shape, const TensorShape& expected);

}  // namespace twincv::internal

#endif  // TWINCV_CV_VALIDATE_H_
