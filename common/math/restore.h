// The way from a model's maps, such as logits or depths, back to a frame's pixels.
//
// A map covers the whole tensor at a resolution of its own. Its padding is cut off, and the rest is
// resized to the frame with PyTorch's positions and weights. Where the padding ends inside a pixel
// of the map, the map is first enlarged, linearly and by the smallest whole factor that mends that,
// as Ultralytics does. Both steps together are one set of up to four taps.

#ifndef TWINCV_COMMON_MATH_RESTORE_H_
#define TWINCV_COMMON_MATH_RESTORE_H_

#include <cstdint>

#include "common/host_device.h"
#include "common/math/window.h"

namespace twincv::internal {

inline constexpr int kMaxRestoreTaps = 4;

// Tap t is the map's pixel RestoreAxis::Pixel(first + t).
struct RestoreTaps {
  // Sums the products from the first to the last. `value_of` takes a tap's number.
  template <typename ValueOf>
  TWINCV_HD float Blend(int count, const ValueOf& value_of) const {
    float sum = value_of(0) * weights[0];
    TWINCV_UNROLL
    for (int t = 1; t < kMaxRestoreTaps; ++t) {
      if (t < count) sum += value_of(t) * weights[t];
    }
    return sum;
  }

  int32_t first;  // It never falls from one output to the next.
  float weights[kMaxRestoreTaps];
};

struct RestoreAxis {
  TWINCV_HD bool Covers(int32_t output) const { return output >= begin && output < end; }
  TWINCV_HD int32_t Pixel(int32_t index) const { return Min(index, last_pixel); }

  // Where PyTorch's linear or cubic resize of `from` pixels to `to` places an output.
  static TWINCV_HD TorchPosition<float> Place(Sampling filter, int32_t from, int32_t to,
                                              int32_t output) {
    Axis axis = {};
    axis.source_length = from;
    axis.resized_length = to;
    axis.sampling = filter;
    return {axis, output};
  }

  // Where a pixel of the enlarged map lies in the map itself.
  TWINCV_HD TorchPosition<float> InMap(int32_t enlarged) const {
    return Place(Sampling::kTorchLinear, length, length * factor, enlarged);
  }

  // For any output, also one that is not covered.
  TWINCV_HD RestoreTaps TapsAt(int32_t output) const {
    const TorchPosition<float> position = Place(sampling, resized_length, outputs, output);
    const int count = sampling == Sampling::kTorchCubic ? 4 : 2;
    float weights[kMaxRestoreTaps] = {};
    TorchFloatWeights(sampling, position.t, weights);
    RestoreTaps taps = {};
    const auto add = [&](int32_t pixel, float weight) {
      TWINCV_UNROLL
      for (int t = 0; t < kMaxRestoreTaps; ++t)
        taps.weights[t] += pixel - taps.first == t ? weight : 0;
    };
    TWINCV_UNROLL
    for (int tap = 0; tap < kMaxRestoreTaps; ++tap) {
      if (tap >= count) break;
      const int32_t enlarged =
          Clamp(resized_begin + position.pixel + tap + 1 - count / 2, first_content, last_content);
      if (factor == 1) {
        if (tap == 0) taps.first = enlarged;
        add(enlarged, weights[tap]);
      } else {
        const TorchPosition<float> own = InMap(enlarged);
        if (tap == 0) taps.first = own.pixel;
        add(own.pixel, weights[tap] * (1 - own.t));
        add(Pixel(own.pixel + 1), weights[tap] * own.t);
      }
    }
    return taps;
  }

  Sampling sampling;   // kTorchLinear or kTorchCubic.
  int32_t length;      // Of the map.
  int32_t last_pixel;  // The last that has any weight.
  int32_t factor;
  // In pixels of the enlarged map: the resized frame, and the part of it that the tensor holds.
  int32_t resized_begin;
  int32_t resized_length;
  int32_t first_content;
  int32_t last_content;
  int32_t outputs;
  int32_t begin;  // The model has seen the outputs in [begin, end). A crop hides the others.
  int32_t end;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_RESTORE_H_
