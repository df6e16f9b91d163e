// The vector code: small functions over one row, compiled once for each SIMD target.
//
// Counts are of values. An argument called `out` is written exactly, so it may be the caller's
// memory. All others are read and written in whole vectors, up to kSlackBytes past their end.
// `ahead` is the distance in bytes to a row that a later call will take. It is only prefetched, and
// so is `wanted`: memory that another step is about to stream through, with three bytes for each
// pixel.

#ifndef TWINCV_CPU_ROW_KERNELS_H_
#define TWINCV_CPU_ROW_KERNELS_H_

#include <cstdint>

#include "common/color.h"
#include "common/head.h"
#include "common/locator.h"
#include "common/read.h"
#include "common/taps.h"
#include "common/window.h"
#include "common/write.h"
#include "cpu/gather.h"
#include "cpu/point_run.h"

namespace twincv::internal::cpu {

inline constexpr int kSlackBytes = 4 * kVectorBytes;
inline constexpr int kMaxLanes = kVectorBytes / sizeof(float);

// For `ahead`. Unsigned, as an image of one row may have any pitch.
inline ptrdiff_t RowsAhead(int64_t pitch, int32_t rows) {
  return static_cast<ptrdiff_t>(static_cast<uint64_t>(pitch) * rows);
}

// Where 8-bit luma and chroma are in the rows that `decode` takes.
enum class YuvLayout : uint8_t { kPlanar, kUv, kVu, kYuyv, kUyvy };

// BlendColumns on bytes: a weight w is split as (high << kColumnShift) + low, both of 7 bits, so
// that the result is exactly pair·high + (pair·low >> kColumnShift) in 16-bit lanes.
struct ColumnBlend {
  Gather pairs;  // Each value's left and right tap.
  const int8_t* high = nullptr;
  const int8_t* low = nullptr;
};

inline void SplitWeight(int32_t weight, int8_t& high, int8_t& low) {
  static_assert((kWeightOne >> kColumnShift) <= 128 && kColumnShift <= 6);
  high = static_cast<int8_t>(Min(weight >> kColumnShift, 127));
  low = static_cast<int8_t>(weight - high * (1 << kColumnShift));
}

// The same for each two of a filter's four or eight taps.
struct TapPairs {
  int pairs = 0;
  int32_t values = 0;
  ColumnBlend blends[kMaxFilterTaps / 2];
};

// What the 32-bit lanes of a windowed resize hold.
enum class Lanes : uint8_t {
  kFloat,
  kInt,
  kNarrowInt,  // With both factors of each product inside 16 bits.
};

// Windows across a group of rows that has been transposed: a vector for each value, with a lane for
// each row. Weights are then the same in every lane, whatever the ratio and the format.
struct ColumnSums {
  Lanes lanes;
  const Reach* reaches;
  const uint32_t* weights;  // Bits of float or int32, `stride` for each column.
  int32_t stride;
  int32_t columns;
  int channels;
  int shift;     // For RoundFixedSum.
  bool resumes;  // Whether to add to the sums that are there.
  // Channel c of source column x is vector x * source_step + source_offsets[c], and likewise for
  // the sums.
  int32_t source_step;
  int32_t source_offsets[kMaxChannels];
  int32_t sum_step;
  int32_t sum_offsets[kMaxChannels];
};

// The next two kinds of sums take this many rows, which share the loads of their tables.
inline constexpr int kRowsAtOnce = 4;

// Windows across rows of packed bytes. A term is one tap in floats, or two in fixed point.
struct PixelBlocks {
  static constexpr int kLowBits = 11;

  Lanes lanes;
  int channels;
  int shift;  // For RoundFixedSum.
  int32_t columns;
  int32_t terms;
  int32_t terms_in_load;
  // Whether a load's last byte is spare, and picked as the top of each float. That saves
  // converting.
  bool is_biased;
  const int32_t* offsets;  // For each vector of pixels and each of its loads, one for each block.
  // For each vector of pixels, one for each term. Lanes::kInt has two: of the low bits, and the
  // rest.
  const uint32_t* weights;
  alignas(kBlockBytes) uint8_t shuffles[kBlockBytes / 3][kBlockBytes];  // For each term of a load.
};

// Windows across rows of 16-bit or float values.
struct Lookups {
  static constexpr uint32_t kNoTap = UINT32_MAX;  // In place of a weight, where values are floats.

  DataType type;
  int32_t values;
  int32_t taps;
  int32_t tap_bytes;                  // From one to the next.
  Gather firsts = {};                 // Each sum's first tap, as FloatsFromLanes takes it.
  const uint32_t* weights = nullptr;  // For each vector of sums, one of floats for each tap.
  // These replace `firsts` if every vector's first taps lie in a few adjoining runs, each of twice
  // as many values as it has lanes: how many, the byte at which they start, and each sum's index
  // from there. For 16-bit values the index is in both halves of its lane.
  int32_t runs = 0;
  const int32_t* starts = nullptr;
  const int32_t* indices = nullptr;
  // This replaces `firsts` if each window is whole blocks of floats: the byte at which each starts.
  // A vector's first sums of each block come first, then its second ones, and so on.
  const int32_t* blocks = nullptr;
  // Unless it is kNoByte, the windows are pairs of values, which follow one another from this byte
  // on and all have the first weight.
  int32_t pairs_start = kNoByte;

  uint32_t NoWeight() const { return IsFloat(type) ? kNoTap : 0; }
};

// One window down rows of sums.
struct RowSum {
  Lanes lanes;
  const uint32_t* const* rows;
  const uint32_t* weights;
  int32_t taps;
  const uint32_t* earlier;  // The sum of the window's earlier rows, or null.
  int shift;                // These two are for the final rounding to bytes.
  float scale;
};

// Every pixel size divides this, in vectors of any width.
inline constexpr int kPatternBytes = 3 * kVectorBytes;

// A ChannelNormalizer for each of a run of values, after which the channels repeat.
struct LaneNormalizers {
  static constexpr int kValues = 3 * kMaxLanes;
  struct Scales {
    float value[kValues];
    float high[kValues];
    float low[kValues];
  };
  Scales before;
  float mean[kValues];
  Scales after;
};

// Boxes that suppress others, as a list for each field. They may be overread.
struct Blockers {
  float* corners[4];
  int32_t* groups;
  int32_t count;
};

struct RowKernels {
  const char* name;
  int lanes;  // Of 32 bits, in a vector.

  // Read. Rows given to a gather have at least 16 bytes.
  void (*gather)(const Gather& table, const uint8_t* row, ptrdiff_t ahead, int32_t count,
                 uint8_t* out);
  // The same for `count` values of a depth, as they would be written.
  void (*pick)(const Gather& table, DataType type, const uint8_t* row, ptrdiff_t ahead,
               int32_t count, uint8_t* out);
  // For any type but int32.
  void (*widen)(DataType type, const uint8_t* values, int32_t count, uint8_t* floats);
  // From planes of components to planes of the reader's channels, which may be the same. Channels
  // are bytes at a depth of 8 bits, and otherwise floats; so are the components, but for P010's.
  // With `paired`, P010's U and V alternate in the second plane, as in a frame.
  void (*convert)(const Reader& reader, const uint8_t* const* components, bool paired,
                  int32_t count, uint8_t* const* planes);
  // The same from a frame's own rows of 8-bit YUV, which start at an even pixel.
  void (*decode)(const YuvDecoder& decoder, YuvLayout layout, const uint8_t* const* rows,
                 int32_t count, uint8_t* const* planes, const uint8_t* wanted);

  // TapsAt for `count` outputs from `first` on.
  void (*list_taps)(const Axis& axis, Direction direction, int32_t first, int32_t count,
                    Taps* taps);
  // Sample with two taps. One to three rows at once, which share the loads of the table.
  void (*blend_columns)(const ColumnBlend& blend, int row_count, const uint8_t* const* rows,
                        ptrdiff_t ahead, int16_t* const* blended);
  void (*blend_rows)(const int16_t* upper, const int16_t* lower, const Taps& taps, int32_t count,
                     uint8_t* out);

  // Sample with four or eight. The first takes two rows, and gives sums in a form that only the
  // second takes.
  void (*sum_pairs)(const TapPairs& table, const uint8_t* const* rows, uint32_t* const* sums);
  void (*sum_split_rows)(const uint32_t* const* rows, const int32_t* weights, int taps,
                         int32_t count, uint8_t* out);

  // Sample with windows. The transpositions take `lanes` rows; those going in hold bytes or floats.
  void (*transpose_in)(const uint8_t* const* rows, bool bytes, Lanes lanes, int32_t count,
                       uint32_t* vectors);
  void (*sum_columns)(const ColumnSums& windows, const uint32_t* vectors, uint32_t* sums);
  void (*transpose_out)(const uint32_t* vectors, int32_t count, uint32_t* const* rows);
  void (*sum_blocks)(const PixelBlocks& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                     uint32_t* const* sums);
  void (*sum_lookups)(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                      uint32_t* const* sums);
  // Across and down at once, to values of the rows' type, for two taps each way and a table
  // with `runs` or pairs. The second of the two weights may be its NoWeight().
  void (*blend_lookups)(const Lookups& windows, const uint8_t* const* rows, ptrdiff_t ahead,
                        const uint32_t* weights, uint8_t* out);
  void (*sum_rows)(const RowSum& window, int32_t count, uint32_t* sums);
  // The same, rounded to a reader's depth.
  void (*finish_rows)(const RowSum& window, DataType depth, int32_t count, uint8_t* out);

  // Locate: the positions of `count` pixels from (x, y) on, as planes of x and y.
  void (*locate)(const Locator& locator, int32_t x, int32_t y, int32_t count,
                 FloatPlane* positions);
  // A stretched map takes two steps. `filters` are PointFilters with the map's taps; `rows` are the
  // first step's results for x and for y, and `t` is the fraction down.
  void (*blend_map_row)(const Map& map, int axis, int32_t row, const int32_t* entries,
                        const void* filters, int32_t count, float* values);
  void (*locate_between)(const Map& map, const float* const (*rows)[kMaxMapTaps], float t,
                         int32_t x, int32_t y, int32_t count, FloatPlane* positions);
  // Sample at points. The first fills a run but for its words, and the second loads those. The
  // third gives a plane for each channel: bytes, or floats that are not yet rounded.
  void (*place)(const PackedPixels& pixels, Size size, Border border, const FloatPlane* positions,
                int32_t count, PointRun& run);
  void (*fetch)(const PackedPixels& pixels, PointRun& run);
  void (*blend)(const WindowLayout& layout, PointRun& run, const FloatPlane* background,
                int32_t count, bool to_bytes, FloatPlane* planes);
  void (*round_to_depth)(DataType depth, int32_t count, FloatPlane& plane);

  // Write. These two take two to four channels of 1 or 4 bytes, and count pixels.
  void (*deinterleave)(int value_bytes, int channels, const uint8_t* pixels, int32_t count,
                       uint8_t* const* planes);
  void (*interleave)(int value_bytes, int channels, const uint8_t* const* planes, int32_t count,
                     uint8_t* pixels);
  // For WriteMethod::kFma and a float type. Null on a target that has no fused multiply-add.
  void (*write_bytes)(const Writer& writer, const LaneNormalizers& normalizers,
                      const uint8_t* values, int32_t count, uint8_t* out);
  // The definition. `means` is null, or a float for each value.
  void (*write_floats)(const Writer& writer, const LaneNormalizers& normalizers,
                       const uint8_t* values, const uint8_t* means, int32_t count, uint8_t* out);
  // Either of those from pixels to three planes of a float type, with normalizers for each. A pixel
  // has three floats, or three or four bytes. Null where write_bytes is.
  void (*write_split)(const Writer& writer, const LaneNormalizers* normalizers,
                      const WindowLayout& layout, const uint8_t* pixels, int32_t count,
                      uint8_t* const* out);
  // Repeats a pattern of kPatternBytes.
  void (*fill)(const uint8_t* pattern, int32_t bytes, uint8_t* out);

  // From planes of R, G and B. Chroma takes two rows of them, and counts pairs of pixels.
  void (*encode_luma)(const YuvRow& luma, const uint8_t* const* planes, int32_t count, uint8_t* out,
                      const uint8_t* wanted);
  void (*encode_chroma)(const YuvEncoder& encoder, ChromaSampling sampling,
                        const uint8_t* const* planes, int32_t count, uint8_t* const* chroma);

  // Detection. The first lists an image's keys, in any order, and returns their end.
  Key* (*find_keys)(const Head& head, int64_t image, Key* keys);
  bool (*is_blocked)(const Blockers& blockers, const Box& box, int32_t group, float threshold);
};

inline constexpr size_t kMaxTargets = 4;

// Best first. Never empty.
Span<const RowKernels* const> SupportedRowKernels();

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_ROW_KERNELS_H_
