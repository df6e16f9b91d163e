#include "cv/verify/trial.h"

#include <stdexcept>

namespace twincv::internal {
namespace {

// Gives each float in a word a magnitude from 2 to 32.
uint64_t Moderate(uint64_t word, DataType type) {
  if (type == DataType::kF32) return (word & 0x81FFFFFF81FFFFFF) | 0x4000000040000000;
  if (type == DataType::kF16) return (word & 0x8FFF8FFF8FFF8FFF) | 0x4000400040004000;
  if (type == DataType::kBF16) return (word & 0x81FF81FF81FF81FF) | 0x4000400040004000;
  return word;
}

}  // namespace

void Require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

Context& Trial::context() {
  kernels_.insert(context_.last_kernels().begin(), context_.last_kernels().end());
  return context_;
}

Size Trial::AnySize() {
  if (largest_.width > 0)
    return {Between(largest_.width / 3, largest_.width),
            Between(largest_.height / 3, largest_.height)};
  const Size size = {Between(1, Pick({8, 70, 300, 300})), Between(1, Pick({8, 40, 40, 150}))};
  return OneIn(2) ? size : Size{(size.width + 3) / 4 * 4, (size.height + 1) / 2 * 2};
}

MutableImageView Trial::Image(Size size, PixelFormat format, DataType type, YuvEncoding yuv) {
  // A wider image has room for padded rows.
  const Size room = {size.width + Pick({0, 0, 1, 16}), size.height};
  MutableImageView view = MutableImageView::Dense(Noise(ImageBytes(room, format, type), type), room,
                                                  format, memory(), type);
  view.size = size;
  view.yuv = yuv;
  if (OneIn(6)) {
    auto& [data, pitch] = view.planes[0];
    data = static_cast<uint8_t*>(data) + (size.height - 1) * pitch;
    pitch = -pitch;
  }
  return view;
}

TensorView Trial::Tensor(const TensorShape& shape) {
  TensorShape room = shape;
  room.size.width += Pick({0, 0, 3});
  const int64_t planes = shape.layout == Layout::kNchw ? shape.channels : 1;
  return {Noise(room.bytes(), shape.type), shape, memory(),
          room.bytes() / (shape.batch * planes * shape.size.height)};
}

void* Trial::Noise(int64_t bytes, DataType type) {
  const bool any_bits = OneIn(8);
  std::vector<uint64_t> words((bytes + 7) / 8);
  for (uint64_t& word : words) word = any_bits ? Next() : Moderate(Next(), type);
  return Upload(words.data(), bytes);
}

void* Trial::Upload(const void* data, size_t bytes) {
  const Buffer& buffer = buffers_.emplace_back(Require(context_.Allocate(bytes)));
  Require(context_.Copy(buffer.data(), data, bytes));
  return buffer.data();
}

uint64_t Trial::Hash() {
  uint64_t hash = 1;
  for (const Buffer& buffer : buffers_) {
    std::vector<uint64_t> words((buffer.size() + 7) / 8);
    Require(context_.Copy(words.data(), buffer.data(), buffer.size()));
    for (const uint64_t word : words) hash = Mix(hash + word);
  }
  return hash;
}

}  // namespace twincv::internal
