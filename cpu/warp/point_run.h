// What the vector code of warps works on: a run of neighbouring output pixels, with a lane for
// each.

#ifndef TWINCV_CPU_WARP_POINT_RUN_H_
#define TWINCV_CPU_WARP_POINT_RUN_H_

#include <cstdint>

#include "common/math/point_filter.h"
#include "cpu/tuning.h"
#include "cpu/write/write.h"

namespace twincv::internal::cpu {

// The extra vector keeps planes from sharing cache sets.
template <typename T>
struct alignas(kVectorBytes) RunPlane {
  T at[kRunPixels + kVectorBytes / 4];
};

using FloatPlane = RunPlane<float>;

// The 32-bit words that one row of a window covers.
inline int WordsOf(const PixelLayout& layout, int taps) {
  return DivideRoundingUp(taps * layout.PixelBytes(), 4);
}

// A row of a window is loaded as one word, or in blocks.
inline int LoadedBytes(const PixelLayout& layout, int taps) {
  return WordsOf(layout, taps) == 1 ? 4 : DivideRoundingUp(WordsOf(layout, taps), 4) * kBlockBytes;
}

// For a reader that IsPacked.
inline PixelLayout PackedLayout(const Reader& reader) {
  PixelLayout layout = {reader.source_type, reader.channels, reader.components[0].step, {}};
  for (int c = 0; c < reader.channels; ++c) layout.offsets[c] = reader.components[c].offset;
  return layout;
}

// Pixels from which whole windows can be loaded.
struct PackedPixels {
  PixelLayout layout;
  const uint8_t* data;  // The pixel at the corner of `firsts`.
  int32_t pitch;
  Rect firsts;  // Where in the image the first tap of such a window may be.
  // If so there is no `data`, and the windows' taps are to be fetched one by one.
  bool is_virtual = false;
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
  bool mixed;                 // Whether windows that do not are among them.
  RunPlane<int32_t> inside;   // All ones for each window that lies in the pixels.
  RunPlane<int32_t> offsets;  // From PackedPixels::data; 0 for the others.
  // What the loops prefetch for later runs: a dense map's next entries, and the source at this
  // distance from each window.
  const uint8_t* map_ahead[2];
  int32_t source_ahead;
  // The pixels whose windows lie at an edge: not in the PackedPixels, and not all background.
  int32_t edge_count;
  int32_t edges[kRunPixels + kVectorBytes / 4];

  // Word w of each window's row r is in plane r * WordsOf(layout, taps) + w.
  RunPlane<uint32_t> words[kMaxFilterTaps * kMaxRowWords];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_POINT_RUN_H_
