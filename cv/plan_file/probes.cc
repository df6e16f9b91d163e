// The hash of a plan's results. Stored files depend on the probes, so those never change.

#include <iomanip>

#include "common/host_device.h"
#include "cv/processors/program.h"
#include "cv/refusal.h"
#include "cv/verify/trial.h"
#include "twincv/plan_file.h"

namespace twincv {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

// Pillow 12 and 13 differ on the portrait, and most plans enlarge the last.
constexpr Size kProbes[] = {{853, 487}, {173, 701}, {320, 320}, {37, 29}};
constexpr int64_t kMostBytes = int64_t{256} << 20;
constexpr int32_t kVideoFrames = 2;

ImageView Noise(Trial& trial, Size size, DataType type) {
  return ImageView::Dense(trial.Noise(ImageBytes(size, PixelFormat::kRgb, type), type), size,
                          PixelFormat::kRgb, trial.memory(), type);
}

// Each is false if the probe does not suit.

bool Try(const Preprocess& plan, Size size, DataType type, Trial& trial) {
  const Rect source = plan.options().geometry.source.value_or(Rect());
  size = {Max(size.width, source.x + source.width), Max(size.height, source.y + source.height)};
  const Result<TensorShape> shape = plan.OutputShape(ImageView{size, {}, {}, {}, {}});
  if (!shape.ok() || Max(shape->bytes(), ImageBytes(size, PixelFormat::kRgb, type)) > kMostBytes)
    return false;
  const ImageView image = Noise(trial, size, type);
  const Status status =
      plan.Run(trial.context(), image, {trial.Noise(shape->bytes()), *shape, trial.memory()});
  if (status.code() != StatusCode::kInvalidArgument) RefuseUnless(status);
  return status.ok();
}

bool Try(const Processor& processor, Size size, DataType type, Trial& trial) {
  const std::vector<Size> sizes(ProcessorState::Of(processor)->options.video ? kVideoFrames : 1,
                                size);
  const Result<FeatureBatch> batch = processor.Measure(sizes, {}, type);
  int64_t bytes = 0;
  for (const Feature& feature : batch->features()) bytes += feature.bytes();
  if (!batch.ok() && batch.status().code() != StatusCode::kInvalidArgument)
    RefuseUnless(batch.status());
  if (!batch.ok() || bytes > kMostBytes) return false;
  std::vector<ImageView> images(sizes.size());
  for (ImageView& image : images) image = Noise(trial, size, type);
  std::vector<void*> outputs;
  for (const Feature& feature : batch->features()) {
    outputs.push_back(feature.bytes() == 0 ? nullptr
                      : feature.is_written ? trial.Noise(feature.bytes())
                                           : trial.Upload(feature.PackedValues()));
  }
  RefuseUnless(batch->Run(trial.context(), images, outputs));
  return true;
}

}  // namespace

Result<std::string> PlanFile::OutputHash(Context& context) const {
  return GuardRefusals([&]() -> Result<std::string> {
    TWINCV_RETURN_IF_ERROR(context.status());
    if (has_processor() == preprocess.Check().ok())
      return Invalid("the file has ", has_processor() ? "both a plan and" : "neither a plan nor",
                     " a processor; expected one of them");
    std::vector<Size> probes(std::begin(kProbes), std::end(kProbes));
    if (const std::optional<Size> canvas = preprocess.options().canvas) probes.push_back(*canvas);
    // Floats serve a plan whose fill is no 8-bit pixel.
    for (const DataType type : {DataType::kU8, DataType::kF32}) {
      std::optional<uint64_t> hash;
      for (size_t i = 0; i < probes.size(); ++i) {
        Trial trial(context, i, false);
        if (has_processor() ? Try(processor, probes[i], type, trial)
                            : Try(preprocess, probes[i], type, trial))
          hash = Mix(hash.value_or(0) + trial.Hash());
      }
      if (hash) return Concat(std::hex, std::setfill('0'), std::setw(16), *hash);
    }
    return std::string();
  });
}

}  // namespace twincv
