#include "tests/support/processors.h"

#include "cv/verify/small_processors.h"

namespace twincv::test {

ProcessorCase::ProcessorCase(Random& random) {
  using enum DataType;
  const internal::SmallProcessor& small =
      internal::kSmallProcessors[random.Between(0, std::ssize(internal::kSmallProcessors) - 1)];
  const ProcessorOptions options = {
      .video = small.video,
      .pipeline = small.has_pillow && random.OneIn(2) ? Pipeline::kPillow : Pipeline::kTorchvision,
      .pillow = random.Between(12, 13),
      .type = random.Pick<std::optional<DataType>>({{}, {}, kF16, kBF16, kF32}),
      .ignore_alpha = true};
  const Result<Processor> processor = Processor::FromJson(small.Json(), options);
  Require(processor.status());
  std::vector<Size> sizes(random.Pick({1, 1, 2, 3, 5}));
  description = processor->name() + " " + small.settings;
  for (Size& size : sizes) {
    size = small.video && !images.empty() ? sizes[0]
                                          : Size{random.Between(30, 150), random.Between(30, 150)};
    const PixelFormat format = random.OneIn(2) ? PixelFormat::kRgb : random.AnyFormat();
    images.push_back(
        TestImage::Noise(random, size, format, internal::HasTenBits(format) ? kU16 : kU8));
    images.back().yuv = random.AnyEncoding();
    description += internal::Concat(", ", format, ' ', size);
  }
  const std::vector<int32_t> groups = {1, static_cast<int32_t>(sizes.size()) - 1};
  const Result<FeatureBatch> measured =
      processor->Measure(sizes, sizes.size() > 2 ? groups : Span<const int32_t>());
  Require(measured.status());
  batch = *measured;
}

std::vector<void*> ProcessorCase::UploadOutputs(Device& device, uint8_t fill) const {
  std::vector<void*> outputs;
  for (const Feature& feature : batch.features())
    outputs.push_back(feature.is_written && feature.bytes() > 0
                          ? device.Upload(Bytes(feature.bytes(), fill))
                          : nullptr);
  return outputs;
}

Bytes ProcessorCase::Download(Device& device, const std::vector<void*>& outputs) const {
  Bytes all;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == nullptr) continue;
    const Bytes bytes = device.Download(outputs[i], batch.features()[i].bytes());
    all.insert(all.end(), bytes.begin(), bytes.end());
  }
  return all;
}

}  // namespace twincv::test
