// The jobs that decode and suppress.

#include <algorithm>
#include <numeric>
#include <random>

#include "bench/workloads.h"

namespace twincv::bench {
namespace {

constexpr int kObjects = 50;
constexpr int kClasses = 80;
constexpr int32_t kCapacity = 300;

}  // namespace

// Candidates are copies of a few objects' boxes, each moved and resized by up to 5%, so NMS rarely
// ends early.
void PaintHead(const Detecting& detecting, Size size, uint32_t seed, std::vector<uint8_t>& bytes) {
  std::minstd_rand random(seed + 1);
  const auto uniform = [&](float lowest, float highest) {
    return std::uniform_real_distribution(lowest, highest)(random);
  };
  const bool is_v5 = detecting.layout == HeadLayout::kYolov5;
  std::vector<float> values(static_cast<size_t>(size.width) * size.height);
  for (float& value : values) value = uniform(0, 0.1f);
  std::vector<int64_t> rows(is_v5 ? size.height : size.width);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::shuffle(rows, random);
  for (int object = 0; object < kObjects; ++object) {
    const float box[4] = {uniform(0, 640), uniform(0, 640), uniform(20, 200), uniform(20, 200)};
    const auto label = static_cast<int>(random() % kClasses);
    for (int i = object; i < detecting.candidates; i += kObjects) {
      const auto at = [&](int64_t field) -> float& {
        return values[is_v5 ? rows[i] * size.width + field : field * size.width + rows[i]];
      };
      for (int k = 0; k < 4; ++k) at(k) = box[k] + box[2 + k % 2] * uniform(-0.05f, 0.05f);
      if (is_v5) at(4) = uniform(0.6f, 1);
      at((is_v5 ? 5 : 4) + label) = uniform(0.5f, 1);
    }
  }
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  bytes.insert(bytes.end(), first, first + values.size() * sizeof(float));
}

// The output is the boxes alone. The floor reads the whole head, unless objectness rules most rows
// out.
void Job::Prepare(const Detecting& detecting) {
  const Size size = images_[0].size;
  const int64_t batch = std::ssize(images_);
  const auto* values = reinterpret_cast<const float*>(pixels_.data());
  for (int64_t i = 0; detecting.layout == HeadLayout::kYolov5 && i < batch * size.height; ++i) {
    const bool passes = values[i * size.width + 4] > DecodeOptions().score_threshold;
    Touch(i / size.height, static_cast<int32_t>(i % size.height), passes ? 0 : 4,
          passes ? size.width : 5);
  }
  const DetectionBuffer others = *DetectionBuffer::Allocate(context_, batch, kCapacity);
  output_ = Allocate(batch * kCapacity * sizeof(Box));
  const HeadView head = {
      input_.data(), {batch, size.height, size.width}, DataType::kF32, context_.memory()};
  run_ = [=, this] {
    Detections results = others;
    results.boxes = static_cast<Box*>(output_.data());
    return Detect(context_, head, results, {{detecting.layout}});
  };
}

}  // namespace twincv::bench
