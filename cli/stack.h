// An array seen as a stack of images.
#ifndef TWINCV_CLI_STACK_H_
#define TWINCV_CLI_STACK_H_

#include <cstdint>
#include <string>

#include "cli/npy.h"

namespace twincv::cli {

struct Index {
  int64_t image;
  int64_t channel;
  int64_t y;
  int64_t x;

  friend bool operator==(const Index&, const Index&) = default;
};

class Stack {
 public:
  // An axis of up to 4 is taken for the channels. Throws if the array is empty or has over 4 axes.
  explicit Stack(NpyArray array);

  const NpyArray& array() const { return array_; }
  const std::string& axes() const { return axes_; }  // Such as "NCHW".
  const Index& sides() const { return sides_; }

  double operator[](const Index& at) const {
    return array_.values[at.image * strides_.image + at.channel * strides_.channel +
                         at.y * strides_.y + at.x * strides_.x];
  }

  template <typename Function>
  void ForEach(const Function& function) const {
    for (int64_t image = 0; image < sides_.image; ++image) {
      for (int64_t channel = 0; channel < sides_.channel; ++channel) {
        for (int64_t y = 0; y < sides_.y; ++y) {
          for (int64_t x = 0; x < sides_.x; ++x) function(Index{image, channel, y, x});
        }
      }
    }
  }

 private:
  NpyArray array_;
  std::string axes_;
  Index sides_ = {1, 1, 1, 1};
  Index strides_ = {};
};

}  // namespace twincv::cli

#endif  // TWINCV_CLI_STACK_H_
