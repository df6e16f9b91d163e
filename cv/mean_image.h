// A plan's mean image. The plan's kernels write plain pixels into the tensor, whose floats hold
// them exactly, and a second pass normalises those in place.

#ifndef TWINCV_CV_MEAN_IMAGE_H_
#define TWINCV_CV_MEAN_IMAGE_H_

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cv/context_state.h"
#include "twincv/convert_tensor.h"
#include "twincv/preprocess.h"

namespace twincv::internal {

class MeanImage {
 public:
  // For options that have one, and are valid without it.
  static Status Check(const PreprocessOptions& options);

  explicit MeanImage(const PreprocessOptions& options);

  Span<const float> planes() const { return planes_; }

  // The options of the second pass. The first call for a GPU copies the means there.
  Result<TensorOptions> SecondPass(Backend& backend) const;

 private:
  const std::vector<float> planes_;
  const Normalization normalization_;
  const TensorShape shape_;
  std::vector<float> interleaved_;  // For NHWC.
  mutable std::mutex mutex_;
  mutable std::map<int32_t, std::shared_ptr<void>> on_devices_;
};

}  // namespace twincv::internal

#endif  // TWINCV_CV_MEAN_IMAGE_H_
