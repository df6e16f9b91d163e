// What the vector code of warps works on: a run of neighbouring output pixels, with a lane for
// each.

#ifndef TWINCV_CPU_POINT_RUN_H_
#define TWINCV_CPU_POINT_RUN_H_

#include <cstdint>

#include "common/point_sampler.h"
#include "cpu/gather.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// The extra vector keeps planes from sharing cache sets.
template <typename T>
struct alignas(kVectorBytes) RunPlane {
  T at[kRunPixels + kVectorBytes / 4];
};

using FloatPlane = RunPlane<float>;

// How the values of one row of a window follow one another.
struct WindowLayout {
  DataType type;
  int channels;
  int step;  // Values from a tap to the next.
  int offsets[kMaxChannels];

  int PixelBytes() const { return step * BytesOf(type); }
  int Words(int taps) const { return DivideRoundingUp(taps * PixelBytes(), 4); }
  // A row of a window is loaded as one word, or in blocks.
  int LoadedBytes(int taps) const {
    return Words(taps) == 1 ? 4 : DivideRoundingUp(Words(taps), 4) * kBlockBytes;
  }
};

// Channels side by side, in order.
inline WindowLayout PlainLayout(DataType type, int channels) {
  return {type, channels, channels, {0, 1, 2, 3}};
}

// Pixels from which whole windows can be loaded.
struct PackedPixels {
  WindowLayout layout;
  const uint8_t* data;  // The pixel at the corner of `firsts`.
  int32_t pitch;
  Rect firsts;  // Where in the image the first tap of such a window may be.
};

struct PointRun {
  static constexpr int kMaxRowWords = kMaxFilterTaps * kMaxChannels;

  Interpolation interpolation;
  int taps;
  FloatPlane fractions[2];  // Across, and down.
  FloatPlane weights[2][kMaxFilterTaps];

  // The windows that lie in the PackedPixels are all in [begin, end), which are whole vectors.
  int32_t begin;
  int32_t end;
  bool mixed;                 // Whether others are among them.
  RunPlane<int32_t> inside;   // All ones for those windows.
  RunPlane<int32_t> offsets;  // From PackedPixels::data; 0 for the others.
  // Memory that later runs will need, which is asked for a line at a time amid the arithmetic: a
  // dense map's next entries, and the source at this distance from each window.
  const uint8_t* map_ahead[2];
  int32_t source_ahead;
  // The others that need more than the background.
  int32_t edge_count;
  int32_t edges[kRunPixels + kVectorBytes / 4];

  // Word w of each window's row r is in plane r * WindowLayout::Words + w.
  RunPlane<uint32_t> words[kMaxFilterTaps * kMaxRowWords];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_POINT_RUN_H_
