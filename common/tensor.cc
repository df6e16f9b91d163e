#include "twincv/tensor.h"

#include "common/image_check.h"

namespace twincv {

int64_t TensorShape::bytes() const {
  if (batch < 0 || batch > kMaxBatch || channels < 1 || channels > kMaxTensorChannels ||
      !internal::IsValidSize(size)) {
    return 0;
  }
  const int64_t image = int64_t{size.width} * size.height * channels * SizeOf(type);
  return internal::SpanOverflows(batch, image, image) ? 0 : batch * image;
}

}  // namespace twincv
