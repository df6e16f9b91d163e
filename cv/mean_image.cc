#include "cv/mean_image.h"

#include <algorithm>
#include <cmath>

#include "common/pixel_format.h"
#include "common/type_traits.h"

namespace twincv::internal {
namespace {

// A graph lets go of what it holds on a thread that must not call CUDA. So that memory waits here,
// and the next upload frees it.
class Released {
 public:
  static Released& Get() {
    static auto* const released = new Released;  // Graphs may outlive every static object.
    return *released;
  }

  void Add(std::shared_ptr<void> memory) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(memory_, memory) == 0) memory_.push_back(std::move(memory));
  }

  std::vector<std::shared_ptr<void>> Take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(memory_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace

Status MeanImage::Check(const PreprocessOptions& options) {
  if (!options.canvas) return Invalid("canvas is absent; expected the size of the mean_image");
  const int channels = Describe(options.channels).channels;
  const int64_t count = int64_t{channels} * options.canvas->width * options.canvas->height;
  if (std::ssize(options.mean_image) != count || options.mean_image.data() == nullptr)
    return Invalid("mean_image has ", options.mean_image.size(), " values; expected ", count,
                   ", for ", channels, " channels of ", *options.canvas);
  if (!std::ranges::all_of(options.mean_image, [](float mean) { return std::isfinite(mean); }))
    return Invalid("mean_image holds an infinity or NaN; expected finite values");
  if (std::ranges::any_of(options.normalization.mean, [](float mean) { return mean != 0; }))
    return Invalid("both normalization.mean and mean_image are given; expected one of them");
  if (!options.table.empty())
    return Invalid("both a table and a mean_image are given; expected one of them");
  if (!IsFloat(options.type))
    return Invalid("type is ", options.type, "; expected floats for a mean_image");
  if (options.fill_mode != FillMode::kPixel)
    return Invalid("fill_mode is ", options.fill_mode, "; expected pixel for a mean_image");
  if (options.resize_on != ResizeOn::kPixels)
    return Invalid("resize_on is ", options.resize_on, "; expected pixels for a mean_image");
  return {};
}

MeanImage::MeanImage(const PreprocessOptions& options)
    : planes_(options.mean_image.begin(), options.mean_image.end()),
      normalization_(options.normalization),
      shape_{1, Describe(options.channels).channels, *options.canvas, DataType::kF32,
             options.layout} {
  if (shape_.layout == Layout::kNchw) return;
  const size_t pixels = planes_.size() / shape_.channels;
  for (size_t i = 0; i < planes_.size(); ++i)
    interleaved_.push_back(planes_[i % shape_.channels * pixels + i / shape_.channels]);
}

Result<TensorOptions> MeanImage::SecondPass(Backend& backend) const {
  const void* means = (interleaved_.empty() ? planes_ : interleaved_).data();
  if (backend.memory() != Memory::Host()) {
    const bool captures = !backend.RefuseCapture().ok();
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& copy = on_devices_[backend.memory().device];
    if (copy == nullptr) {
      if (captures)
        return Invalid(
            "the stream is capturing a graph; expected an earlier call on this GPU, "
            "which copies the plan's mean_image there");
      Released::Get().Take();
      Result<std::shared_ptr<void>> memory = backend.Allocate(shape_.bytes());
      TWINCV_RETURN_IF_ERROR(memory.status());
      TWINCV_RETURN_IF_ERROR(backend.Copy(memory->get(), means, shape_.bytes()));
      copy = *std::move(memory);
    }
    if (captures) {
      const auto release = [held = copy](void*) mutable { Released::Get().Add(std::move(held)); };
      TWINCV_RETURN_IF_ERROR(backend.Hold(std::shared_ptr<void>(copy.get(), release)));
    }
    means = copy.get();
  }
  return TensorOptions{.normalization = normalization_,
                       .mean_image = ConstTensorView{means, shape_, backend.memory()}};
}

}  // namespace twincv::internal
