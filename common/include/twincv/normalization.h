// The last step of pre-processing.
#ifndef TWINCV_NORMALIZATION_H_
#define TWINCV_NORMALIZATION_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "twincv/types.h"

namespace twincv {

// One value for all channels, or one for each channel of the output, in the output's order.
class ChannelValues {
 public:
  static constexpr size_t kCapacity = 4;

  constexpr ChannelValues() = default;
  // Of a longer list than kCapacity only the length is kept, for the error that it will cause.
  constexpr explicit ChannelValues(Span<const float> values) : size_(values.size()) {
    for (size_t i = 0; i < size_ && i < kCapacity; ++i) values_[i] = values[i];
  }
  constexpr ChannelValues(std::initializer_list<float> values)
      : ChannelValues(Span<const float>(values.begin(), values.size())) {}

  constexpr size_t size() const { return size_; }
  constexpr const float* begin() const { return values_; }
  constexpr const float* end() const { return values_ + (size_ < kCapacity ? size_ : kCapacity); }
  // The value for a channel.
  constexpr float operator[](size_t channel) const { return values_[size_ == 1 ? 0 : channel]; }

 private:
  float values_[kCapacity] = {};
  size_t size_ = 0;
};

// Libraries differ in whether they divide or multiply by a reciprocal, and so do their bytes.
struct Scaling {
  enum class Operation : uint8_t { kMultiply, kDivide };

  Operation operation = Operation::kMultiply;
  ChannelValues values = {1};

  static constexpr Scaling Multiply(const ChannelValues& values) {
    return {Operation::kMultiply, values};
  }
  static constexpr Scaling Divide(const ChannelValues& values) {
    return {Operation::kDivide, values};
  }
};

// y = after(before(x) - mean), each of the three steps rounded to float32. The default is y = x.
struct Normalization {
  Scaling before = {};
  ChannelValues mean = {0};
  Scaling after = {};

  // (x / divisor - mean) / deviation, as torchvision's ToTensor and Normalize.
  static constexpr Normalization MeanStd(const ChannelValues& mean, const ChannelValues& deviation,
                                         float divisor = 255) {
    return {Scaling::Divide({divisor}), mean, Scaling::Divide(deviation)};
  }
};

}  // namespace twincv

#endif  // TWINCV_NORMALIZATION_H_
